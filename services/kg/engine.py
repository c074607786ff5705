"""Serves the graph."""

from contextlib import suppress
from pathlib import Path

from botmux.language.analysis import folded_of
from botmux.runtime.bots import Bot, Part, Trace
from botmux.runtime.release.files import read_array, read_json
from botmux.search.models.workers import SlowTurnError, Workers, quickly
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
from botmux.services.kg.parsing.followups import Memory
from botmux.services.kg.parsing.question import Parser
from botmux.services.kg.parsing.terms import Degrees
from botmux.services.kg.ranking.early_exit import PathEarlyExit
from botmux.services.kg.ranking.labels import RelationLabels
from botmux.services.kg.ranking.phrasing import Phrasing
from botmux.services.kg.ranking.ranker import PathRanker
from botmux.services.kg.store.embeddings import Embeddings
from botmux.services.kg.store.graph import Graph
from botmux.services.kg.store.measures import Measures
from botmux.services.kg.store.names import NameIndex
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, Candidate, Fact
from botmux.v1.bot_pb2 import DescribeResponse, ProposeRequest, ProposeResponse

NAME = "kg"
MAX_QUESTION_CHARACTERS = 300
_QUICK_WORDS = 30


class GraphBot(Bot):
    def __init__(self, folder: Path, answerer: Answerer, suggester: Suggester) -> None:
        self._folder, self._answerer, self._suggester = folder, answerer, suggester
        self._graph = answerer.graph
        # The work holds the GIL, so more threads would gain nothing.
        self._workers = Workers(NAME, 2)

    async def describe(self) -> DescribeResponse:
        return DescribeResponse(name=NAME, **read_json(self._folder / "examples.json"))

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        if not request.analysis.words or len(request.analysis.folded) > MAX_QUESTION_CHARACTERS:
            return ProposeResponse(outcome=OUTCOME_DECLINED)
        if len(request.analysis.words) <= _QUICK_WORDS:
            with suppress(SlowTurnError), quickly():
                return self._propose(request)
        return await self._workers.run(self._propose, request)

    def _propose(self, request: ProposeRequest) -> ProposeResponse:
        analysis, trace = request.analysis, Trace(NAME, request.explain)
        memory = Memory.load(request.state if request.spoke_last else b"")
        memory = Memory(request.subject or memory.subject, memory.steps, memory.counted)
        result, follows = self._answerer.answer(
            GraphTurn(folded_of(analysis), analysis.query, analysis.language, memory, trace)
        )
        response = ProposeResponse(outcome=OUTCOME_DECLINED, candidates=map(self._candidate, result.answers))
        if result.answers and result.confidence >= request.min_confidence:
            best = result.answers[0]
            remembered = Memory.of(best, self._graph)
            response.continues = follows and request.spoke_last
            if result.ambiguous:
                response.outcome, response.state = OUTCOME_CLARIFY, Memory("", remembered.steps, best.counted).dump()
            else:
                response.outcome, response.text = OUTCOME_ANSWERED, best.text
                response.state, response.subject = remembered.dump(), remembered.subject
                response.suggestions.extend(self._suggester.suggest(best, analysis.language))
        response.steps.extend(trace.steps)
        return response

    def _candidate(self, answer: Answer) -> Candidate:
        names, relations = self._graph.names, self._graph.relations
        relation_path = "/".join("^" * (step & 1) + relations[step >> 1].name for step in answer.path)
        return Candidate(
            bot=NAME,
            id=relation_path if answer.node is None else f"{names[answer.node]}/{relation_path}",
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
