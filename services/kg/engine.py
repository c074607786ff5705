"""Serves the graph."""

from dataclasses import replace
from pathlib import Path

from botmux.language.analysis import folded_of
from botmux.runtime.bots import Bot, Part, Trace
from botmux.runtime.release.files import read_array, read_json
from botmux.search.models.workers import Workers
from botmux.services.kg.answering.answerer import Answerer, GraphTurn
from botmux.services.kg.answering.answers import Answer
from botmux.services.kg.answering.checks import Checks
from botmux.services.kg.answering.differences import Differences
from botmux.services.kg.answering.lookups import Lookups
from botmux.services.kg.answering.selections import Selections
from botmux.services.kg.answering.suggestions import Suggester
from botmux.services.kg.answering.verbalizer import Verbalizer
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.linking.rows import Rows
from botmux.services.kg.parsing.conditions import ConditionParser
from botmux.services.kg.parsing.degrees import Degrees
from botmux.services.kg.parsing.followups import Memory
from botmux.services.kg.parsing.question import Parser
from botmux.services.kg.ranking.early_exit import PathEarlyExit
from botmux.services.kg.ranking.labels import RelationLabels
from botmux.services.kg.ranking.phrasing import Phrasing
from botmux.services.kg.ranking.ranker import PathRanker
from botmux.services.kg.store.embeddings import Embeddings
from botmux.services.kg.store.graph import Graph
from botmux.services.kg.store.measures import Measures
from botmux.services.kg.store.names import NameIndex
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, Candidate, Fact
from botmux.v1.bot_pb2 import DescribeResponse, Evidence, ProposeRequest, ProposeResponse

NAME = "kg"
MAX_QUESTION_CHARACTERS = 300
_QUICK_WORDS = 30
# A follow-up that is less likely than this competes with the other bots.
_FOLLOWS_FROM = 0.5
# A fact that is less likely than this may be offered but not stated: in validation, half of those that the verifier
# accepted were wrong. The verifier does not check names, so the second value is for an entity that is only loosely
# named.
_GUESS_BELOW = 0.1, 0.3


class GraphBot(Bot):
    def __init__(self, folder: Path, answerer: Answerer, suggester: Suggester) -> None:
        self._folder, self._answerer, self._suggester = folder, answerer, suggester
        # A ranker that was fitted to the operator's own examples needs no second opinion.
        self._graph, self._fitted = answerer.graph, not read_json(folder / "examples.json")["generated"]
        # The work holds the GIL, so more threads would gain nothing.
        self._workers = Workers(NAME, 2)

    async def describe(self) -> DescribeResponse:
        return DescribeResponse(name=NAME, **read_json(self._folder / "examples.json"))

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        if not request.analysis.words or len(request.analysis.folded) > MAX_QUESTION_CHARACTERS:
            return ProposeResponse(outcome=OUTCOME_DECLINED)
        return await self._workers.run(self._propose, request, brief=len(request.analysis.words) <= _QUICK_WORDS)

    def _propose(self, request: ProposeRequest) -> ProposeResponse:
        analysis, trace = request.analysis, Trace(NAME, request.explain)
        memory = Memory.load(request.state if request.spoke_last else b"")
        memory = replace(memory, subject=request.subject or memory.subject)
        result, follows = self._answerer.answer(
            GraphTurn(folded_of(analysis), analysis.query, analysis.language, memory, trace)
        )
        answers = sorted(result.answers, key=lambda one: self._id(one) != request.chosen)
        is_verified = bool(answers) and self._is_look_up(answers[0]) and not self._fitted
        if is_verified:
            # Only look-ups go to the verifier, since the others' confidences are on another scale. A path of several
            # hops goes alone, since the verifier would score its first hop just as well.
            answers = list(filter(self._is_look_up, answers if len(answers[0].path) == 1 else answers[:1]))
        response = ProposeResponse(outcome=OUTCOME_DECLINED, candidates=map(self._candidate, answers))
        if answers:
            best = answers[0]
            response.evidence.extend(map(self._evidence, answers if is_verified else ()))
            # A longer path has no question of its own, and can still be offered under the user's.
            response.candidates[0].question = best.question or analysis.text
            remembered = Memory.of(best, self._graph)
            response.continues = follows and request.spoke_last and result.confidence >= _FOLLOWS_FROM
            if result.ambiguous and self._id(best) != request.chosen:
                response.outcome, response.state = OUTCOME_CLARIFY, Memory("", remembered.steps, best.counted).dump()
            else:
                response.outcome, response.text = OUTCOME_ANSWERED, best.text
                response.state, response.subject = remembered.dump(), remembered.subject
                response.suggestions.extend(self._suggester.suggest(best, analysis.language))
        response.steps.extend(trace.steps)
        return response

    @staticmethod
    def _is_look_up(answer: Answer) -> bool:
        """Whether the verifier can judge the answer.

        A reversed path, a count or a comparison keeps its own confidence.
        """
        is_forward = answer.node is not None and bool(answer.path) and not any(step & 1 for step in answer.path)
        return is_forward and not (answer.counted or answer.computed or answer.contested)

    def _evidence(self, answer: Answer) -> Evidence:
        assert answer.node is not None
        relations = (self._graph.relations[step >> 1].name for step in answer.path)
        title = " ".join([self._graph.names[answer.node], *relations])
        guessed = answer.confidence < _GUESS_BELOW[answer.loosely_named]
        column = self._graph.relations[answer.path[0] >> 1].name * (len(answer.path) == 1)
        return Evidence(title=title, body=", ".join(answer.values[:5]), offer_only=guessed, item=column)

    def _id(self, answer: Answer) -> str:
        names, relations = self._graph.names, self._graph.relations
        relation_path = "/".join("^" * (step & 1) + relations[step >> 1].name for step in answer.path)
        return relation_path if answer.node is None else f"{names[answer.node]}/{relation_path}"

    def _candidate(self, answer: Answer) -> Candidate:
        names, relations = self._graph.names, self._graph.relations
        return Candidate(
            bot=NAME,
            id=self._id(answer),
            text=answer.text,
            values=answer.values,
            confidence=answer.confidence,
            question=answer.question,
            facts=[Fact(subject=names[s], relation=relations[r].name, object=names[o]) for s, r, o in answer.triples],
        )


def load(part: Part) -> Bot:
    folder, settings = part.folder, part.settings
    graph, parser = Graph(folder), Parser.of(settings)
    index = NameIndex(folder / "names", graph.names)
    if "zh" in settings.languages:
        parser.around("三十个问题", 0, 0)  # Loads the segmenter and the reader of numerals.
    rows = Rows(graph, index, parser.split)
    ranker = PathRanker(graph, RelationLabels(folder / "labels"), parser, Phrasing.load(folder / "phrasing"), rows)
    embeddings, measures = Embeddings.load(folder / "embeddings"), Measures(folder / "measures")
    verbalizer, degrees = Verbalizer(graph, settings.kg), Degrees(graph)
    early_exit = PathEarlyExit(ranker, read_json(folder / "early_stop.json"))
    lookups = Lookups(graph, ranker, read_array(folder, "weights"), early_exit, embeddings, verbalizer)
    answerer = Answerer(
        graph,
        Linker(graph, index, rows),
        lookups,
        Checks(graph, measures, lookups, degrees),
        ConditionParser(ranker, measures, degrees),
        Selections(graph, index, measures, verbalizer, lookups),
        Differences(graph, lookups),
    )
    related = read_array(folder / "embeddings", "related")
    return GraphBot(folder, answerer, Suggester(graph, embeddings, related, verbalizer, settings.kg.suggestions))
