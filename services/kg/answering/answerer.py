"""Answers a message as a follow-up, a comparison, a selection or a plain look-up."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp

from rapidfuzz.distance import Prefix

from botmux.language.folding import Folded
from botmux.language.lexicon.negation import EXCLUSION
from botmux.language.lexicon.pronouns import PRONOUN, is_elliptical
from botmux.language.lexicon.questions import INTERROGATIVE, question_type
from botmux.language.values.found import blanked
from botmux.messages import Lazy, terms
from botmux.runtime.bots import Trace
from botmux.services.kg.answering.answers import Answer, Answers
from botmux.services.kg.answering.checks import Checks
from botmux.services.kg.answering.differences import MAX_COMPARED, Differences
from botmux.services.kg.answering.lookups import Lookups
from botmux.services.kg.answering.selections import Selections
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.linking.mentions import Links, Mention
from botmux.services.kg.parsing.bounds import find_bounds
from botmux.services.kg.parsing.conditions import ConditionParser
from botmux.services.kg.parsing.followups import Memory, bare, with_subject
from botmux.services.kg.parsing.remainder import Remainder
from botmux.services.kg.store.graph import Graph

_HOW = terms(Lazy("name"), Lazy("typo"), Lazy("part"), Lazy("words"), Lazy("meaning"))
# Early exit: a look-up above this confidence is not compared with a selection.
_SURE = 0.8
# Discounts a follow-up that has no pronoun or ellipsis to mark it, since it may be a new topic.
_UNMARKED = 0.8
_MIN_FOLLOW_UP = 0.6
# A parse below this confidence competes with the look-ups, and does not replace them.
_PARSED = 0.5
_CLAUSE_END = re.compile(r"[;!?。]|[.,](?!\d)")
# The doubt that each unit of word weight adds, when it stands in another clause than the question.
_OTHER_TALK = 0.07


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
    differences: Differences

    def answer(self, turn: GraphTurn) -> tuple[Answers, bool]:
        """The answers, and whether the message is explicitly a follow-up."""
        result, follows = self._in_context(turn)
        return replace(result, answers=[self._remembering(answer, turn.memory) for answer in result.answers]), follows

    def _remembering(self, answer: Answer, memory: Memory) -> Answer:
        """Notes the entities that a later "them" would mean. An answer about one is paired with the one before it."""
        nodes = [subject for subject, _, _ in answer.triples] if answer.computed else [answer.node]
        names = list(dict.fromkeys(self.graph.names[node] for node in nodes if node is not None))
        if len(names) == 1:
            names += [name for name in (memory.subject, *memory.discussed) if name and name != names[0]][:1]
        return replace(answer, discussed=tuple(names) if len(names) <= MAX_COMPARED else ())

    def _in_context(self, turn: GraphTurn) -> tuple[Answers, bool]:
        links, folded = self.linker.link(turn.text), turn.text.text
        if turn.trace.wanted:
            turn.trace.step("link", "; ".join(f"{folded[m.start : m.end]} ({_HOW[m.how]})" for m in links.mentions))
        if answer := self._difference(links, turn):
            return Answers([answer]), bool(turn.memory.discussed) and not links.mentions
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
                answers = [replace(answer, confidence=share * answer.confidence) for answer in result.answers]
                return replace(result, answers=answers), marked
        return direct, False

    def _difference(self, links: Links, turn: GraphTurn) -> Answer | None:
        names = turn.memory.discussed or filter(None, [turn.memory.subject])
        nodes = (node for node in map(self.linker.node_named, names) if node is not None)
        return self.differences.answer(links, nodes, turn.language)

    def _direct(self, links: Links, query: str, turn: GraphTurn) -> Answers:
        parsed = self.checks.answer(links, turn.language) or self._select(links, turn, plain=False)
        if not parsed and links.loose:
            parsed = self.checks.answer(links.with_loose(), turn.language)
        result = Answers()
        if not parsed or parsed.confidence < _PARSED:
            result = self.lookups.answer(links, query, turn.language) if links.mentions or links.loose else result
            if turn.trace.wanted:
                turn.trace.step("rank", "; ".join(f"{a.text} {a.confidence:.2f}" for a in result.answers))
            # In "which lamps does Lumen Works make", the path leaves out that they must be lamps.
            if result.confidence >= _SURE and not result.ambiguous and not result.answers[0].narrowed:
                return result
            found = [parsed or self._select(links, turn, plain=True), self._among_other_talk(links.text.text, turn)]
            parsed = max(filter(None, found), key=lambda answer: answer.confidence, default=None)
        if parsed is None:
            return result
        turn.trace.step("operate", parsed.text)
        if parsed.confidence >= _PARSED:
            return Answers([parsed])
        return result if result.ambiguous else Answers(sorted([parsed, *result.answers], key=lambda a: -a.confidence))

    def _among_other_talk(self, folded: str, turn: GraphTurn) -> Answer | None:
        """Parses the last clauses that are questions. The rest may hold a condition, so its words add doubt."""
        clauses = [clause for clause in _CLAUSE_END.split(folded) if clause.strip()]
        for clause in [clause for clause in clauses if len(clauses) > 1 and INTERROGATIVE.search(clause)][:-3:-1]:
            links = self.linker.link(Folded.of(clause.strip()))
            answer = self._difference(links, turn) or self.checks.answer(links, turn.language)
            if answer := answer or self._select(links, turn, plain=True):
                others = folded.replace(clause, " ")
                rest = Remainder(self.lookups.ranker, others)
                # A number, a name or a negation there is likely to be a condition.
                names = self.linker.link(Folded.of(others)).mentions
                condition = find_bounds(others) or names or EXCLUSION.search(others)
                doubt = _OTHER_TALK * float(rest.question.weights.sum()) + bool(condition)
                return replace(answer, confidence=answer.confidence * exp(-doubt))
        return None

    def _select(self, links: Links, turn: GraphTurn, plain: bool) -> Answer | None:
        conditions = self.conditions.read(links, plain)
        return self.selections.answer(conditions, turn.language) if conditions else None

    def _same_subject(self, turn: GraphTurn) -> Answers:
        """Resolves 那功率呢 ("and its power?") by inserting the previous subject into the message."""
        subject = turn.memory.subject
        links = self.linker.link(with_subject(turn.text.text, subject))
        result = self._direct(links, with_subject(turn.query, subject).text, turn)
        turn.trace.step("follow up", subject)
        if not result.answers or result.answers[0].computed:
            return result
        # With no entity in the message, a word that is left over may be the name of something else.
        asked = with_subject(turn.query, "").text
        rest = Remainder(self.lookups.ranker, blanked(asked, [question_type(asked)[1]]))
        return result if rest.is_consumed_by(result.answers[0].path) else Answers()

    def _same_relation(self, links: Links, turn: GraphTurn) -> Answers:
        """Resolves 落地灯呢 ("and the floor lamp?") by asking the previous path of the named entity."""
        path = turn.memory.path(self._relations)
        for mention in sorted(links.mentions, key=lambda m: m.start - m.end)[:3] if path else ():
            nodes = self._most_similar(mention, turn.memory.subject, path[0])
            text = bare(links.text.text[: mention.start] + "_" + links.text.text[mention.end :])
            if not nodes or not (rest := Remainder(self.lookups.ranker, text)).is_blank:
                continue
            answers = (self.lookups.follow(node, path, turn.memory.counted, 0, turn.language) for node in nodes)
            if first := next(filter(None, answers), None):
                turn.trace.step("follow up", " > ".join(name for name, _ in turn.memory.steps))
                probabilities = dict.fromkeys(nodes, rest.confidence / len(nodes))
                return self.lookups.of_namesakes(first, probabilities, mention, links.text, turn.language)
        return Answers()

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
