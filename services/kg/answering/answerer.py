"""Answers a message as a follow-up, a comparison, a selection or a plain look-up."""

from dataclasses import dataclass, replace
from functools import cached_property

from rapidfuzz.distance import Prefix

from botmux.language.folding import Folded
from botmux.language.lexicon.pronouns import PRONOUN
from botmux.language.values.found import blanked
from botmux.runtime.bots import Trace
from botmux.services.kg.answering.answers import PARSED, Answer, Answers
from botmux.services.kg.answering.checks import Checks
from botmux.services.kg.answering.lookups import Lookups
from botmux.services.kg.answering.selections import Selections
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.linking.mentions import Links, Mention
from botmux.services.kg.parsing.conditions import ConditionParser
from botmux.services.kg.parsing.followups import Memory, bare, is_elliptical, with_subject
from botmux.services.kg.parsing.terms import Remainder
from botmux.services.kg.store.graph import Graph

# Early exit: a look-up above this confidence is not compared with a selection.
_SURE = 0.8
# Discounts a follow-up that has no pronoun or ellipsis to mark it, since it may be a new topic.
_UNMARKED = 0.8
_MIN_FOLLOW_UP = 0.6


@dataclass(frozen=True, slots=True)
class GraphTurn:
    text: Folded
    query: str
    language: str
    # The session's current subject and, if this bot gave the last reply, the path that was asked.
    memory: Memory
    trace: Trace


@dataclass(frozen=True)
class Answerer:
    graph: Graph
    linker: Linker
    lookups: Lookups
    checks: Checks
    conditions: ConditionParser
    selections: Selections

    def answer(self, turn: GraphTurn) -> tuple[Answers, bool]:
        """The answers, and whether the message is explicitly a follow-up."""
        links, folded = self.linker.link(turn.text), turn.text.text
        if turn.trace.wanted:
            turn.trace.step("link", "; ".join(f"{folded[m.start : m.end]} ({m.how})" for m in links.mentions))
        if turn.memory.steps and (result := self._same_relation(links, turn)).answers:
            return result, True
        if not turn.memory.subject:
            return self._direct(links, turn.query, turn), False
        names = [m for m in links.mentions if m.rarity > 1 or m.marked]
        named = any(self.graph.is_subject(node) for m in names for node in m.nodes)
        pronoun = PRONOUN.search(blanked(folded, ((m.start, m.end) for m in names)))
        if pronoun and (result := self._same_subject(turn)).confidence >= _MIN_FOLLOW_UP:
            return result, True
        direct = self._direct(links, turn.query, turn)
        if not (named or pronoun) and direct.confidence < _MIN_FOLLOW_UP:
            result, marked = self._same_subject(turn), is_elliptical(folded)
            if result.confidence >= _MIN_FOLLOW_UP:
                share = 1 if marked else _UNMARKED
                return replace(
                    result, answers=[replace(a, confidence=share * a.confidence) for a in result.answers]
                ), marked
        return direct, False

    def _direct(self, links: Links, query: str, turn: GraphTurn) -> Answers:
        if answer := self.checks.answer(links, turn.language) or self._select(links, turn, plain=False):
            turn.trace.step("operate", answer.text)
            return Answers([answer])
        result = self.lookups.answer(links, query, turn.language) if links.mentions else Answers()
        if turn.trace.wanted:
            turn.trace.step("rank", "; ".join(f"{answer.text} {answer.confidence:.2f}" for answer in result.answers))
        # In "which lamps does Lumen Works make", the path leaves out that they must be lamps.
        whole = result.confidence >= _SURE and not result.ambiguous and not result.answers[0].narrowed
        if not whole and (answer := self._select(links, turn, plain=True)):
            turn.trace.step("operate", answer.text)
            return Answers([answer])
        return result

    def _select(self, links: Links, turn: GraphTurn, plain: bool) -> Answer | None:
        conditions = self.conditions.read(links, plain)
        return self.selections.answer(conditions, turn.language) if conditions else None

    def _same_subject(self, turn: GraphTurn) -> Answers:
        """Resolves 那功率呢 ("and its power?") by inserting the previous subject into the message."""
        subject = turn.memory.subject
        links = self.linker.link(with_subject(turn.text.text, subject))
        result = self._direct(links, with_subject(turn.query, subject).text, turn)
        turn.trace.step("follow up", subject)
        if not result.answers or result.confidence == PARSED:
            return result
        # With no entity in the message, a word that is left over may be the name of something else.
        rest = Remainder(self.lookups.ranker, with_subject(turn.query, "").text)
        return result if rest.is_consumed_by(result.answers[0].path) else Answers()

    def _same_relation(self, links: Links, turn: GraphTurn) -> Answers:
        """Resolves 落地灯呢 ("and the floor lamp?") by asking the previous path of the named entity."""
        path = turn.memory.path(self._relations)
        for mention in sorted(links.mentions, key=lambda m: m.start - m.end)[:3] if path else ():
            nodes = self._most_similar(mention, turn.memory.subject, path[0])
            text = bare(links.text.text[: mention.start] + "_" + links.text.text[mention.end :])
            if not nodes or not Remainder(self.lookups.ranker, text).is_blank:
                continue
            answers = (self.lookups.follow(node, path, turn.memory.counted, PARSED, turn.language) for node in nodes)
            if first := next(filter(None, answers), None):
                turn.trace.step("follow up", " > ".join(name for name, _ in turn.memory.steps))
                probabilities = dict.fromkeys(nodes, PARSED / len(nodes))
                result = self.lookups.of_namesakes(first, probabilities, mention, links.text, turn.language)
                return self._asked_in_full(result, turn.language)
        return Answers()

    def _asked_in_full(self, result: Answers, language: str) -> Answers:
        """Words each choice as a full question, because the previous turn is forgotten by the time one is picked."""
        if not result.ambiguous or len(result.answers[0].path) > 1 or result.answers[0].counted:
            return result
        ask, names = self.lookups.verbalizer.question, self.graph.names
        choices = [replace(a, question=ask(names[a.node or 0], a.path[0], language)) for a in result.answers]
        return replace(result, answers=choices)

    def _most_similar(self, mention: Mention, subject: str, step: int) -> list[int]:
        """Of several floor lamps, the one whose name starts as the last subject's does."""
        shared = {node: Prefix.similarity(self.graph.names[node], subject) for node in mention.nodes}
        most = max(shared.values())
        nodes = (
            [node for node in shared if shared[node] == most] if mention.how == "part" and most > 1 else list(shared)
        )
        return [node for node in nodes if step in self.graph.steps(node)]

    @cached_property
    def _relations(self) -> dict[str, int]:
        return {relation.name: number for number, relation in enumerate(self.graph.relations)}
