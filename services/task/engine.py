"""The task bot."""

import time
from collections.abc import Callable
from datetime import datetime

from botmux.bots import Bot, Part, Trace
from botmux.errors import BotmuxError
from botmux.matching.matcher import Matcher
from botmux.models.workers import Result, Workers
from botmux.release.files import read_json
from botmux.services.task import cues
from botmux.services.task.dialogue.acting import carry_out
from botmux.services.task.dialogue.flow import Flow
from botmux.services.task.dialogue.reading import Reader
from botmux.services.task.dialogue.repair import Repair
from botmux.services.task.dialogue.state import State
from botmux.services.task.recognition import Guess, Recognizer
from botmux.services.task.slots.found import Calendar
from botmux.services.task.stance import KEY_SHARE, weight
from botmux.services.task.tagging.tagger import Tag, Tagger
from botmux.services.task.task import PART_FORMAT, Task, TaskRecord
from botmux.settings.base import worded
from botmux.text.analysis import folded_of
from botmux.text.numerals import find_numbers
from botmux.time_zones import time_zone
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED
from botmux.v1.bot_pb2 import CommitRequest, CommitResponse, DescribeResponse, ProposeRequest, ProposeResponse

# Leaving an open task takes more than starting one, and more again where any text would do as its answer.
_TO_SWITCH, _TO_SWITCH_FROM_TEXT = 0.5, 0.7
# A longer message takes too long to read on the event loop.
_QUICK_LENGTH = 160


class TaskBot(Bot):
    def __init__(self, part: Part) -> None:
        about = read_json(part.folder / "tasks.json")
        if about["format"] != PART_FORMAT:
            raise BotmuxError("the tasks of this release were built by another version of botmux. Build it again.")
        tasks = [Task(TaskRecord.model_validate(record)) for record in about["tasks"]]
        self._tasks = {task.name: task for task in tasks}
        self._folder, self._settings, self._handoff = part.folder, part.settings.task, part.settings.replies.handoff
        self._zone = self._settings.time_zone or ("Asia/Shanghai" if part.settings.languages[0] == "zh" else "UTC")
        self._tagger = Tagger(part.folder / "tagger", part.encoder.transformer.tokenizer) if about["tagged"] else None
        self._recognizer = Recognizer(tasks, Matcher(part.folder / "matcher", part.encoder), self._tag)
        self._workers = Workers("task", 1)
        if "zh" in part.settings.languages:
            find_numbers("十二")  # Loads cn2an.
            self._tag("你好", tasks[0].name)

    def _tag(self, text: str, task: str) -> list[Tag]:
        return self._tagger.tag(text, task) if self._tagger else []

    async def describe(self) -> DescribeResponse:
        return DescribeResponse(name="task", examples=read_json(self._folder / "examples.json"))

    async def commit(self, request: CommitRequest) -> CommitResponse:
        return await carry_out(request, self._tasks, self._settings)

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        trace = Trace("task", request.explain)
        proposal = await self._propose(request, trace)
        if trace.wanted:
            trace.step("slots", ", ".join(f"{name}={value}" for name, value in sorted(proposal.slots.items())))
            proposal.steps.extend(trace.steps)
        return proposal

    async def _propose(self, request: ProposeRequest, trace: Trace) -> ProposeResponse:
        stored = State.load(request.state)
        state = stored or State()
        now = datetime.fromtimestamp(request.now or time.time(), time_zone(request.time_zone or self._zone))
        flow = Flow(self._tasks, self._settings, state, Calendar(now, self._settings.day_first), request.known_slots)
        disturbed = state.fit(self._tasks) if stored else "task"
        if request.chosen in self._tasks:
            flow.open(self._tasks[request.chosen], request.analysis.language)
            return flow.advance()
        if disturbed == "task":
            state.frames.clear()
            text = worded(self._settings.replies.restarted, request.analysis.language)
            return ProposeResponse(outcome=OUTCOME_ANSWERED, text=text, state=state.dump(), continues=True)
        if disturbed:
            flow.note("updated")
            return flow.advance()
        if state.frames:
            return await self._go_on(flow, request, trace)
        return await self._start(flow, await self._recognizer.guesses(request, trace), request, request.min_confidence)

    def _reader(self, flow: Flow, request: ProposeRequest) -> Reader:
        return Reader(flow.task, folded_of(request.analysis), flow.calendar, self._tag)

    async def _run(self, step: Callable[[], Result], request: ProposeRequest) -> Result:
        return step() if len(request.analysis.folded) <= _QUICK_LENGTH else await self._workers.run(step)

    async def _start(self, flow: Flow, guesses: list[Guess], request: ProposeRequest, needed: float) -> ProposeResponse:
        language = request.analysis.language
        candidates = [guess.candidate(language) for guess in guesses]
        if not guesses or guesses[0].stance or guesses[0].confidence < needed:
            return ProposeResponse(outcome=OUTCOME_DECLINED, candidates=candidates)
        flow.open(guesses[0].task, language)
        proposal = await self._run(lambda: flow.advance(flow.take(self._reader(flow, request).opening())), request)
        if not proposal.HasField("action"):
            candidates[0].text = proposal.text
        del proposal.candidates[:]
        proposal.candidates.extend(candidates)
        proposal.continues = False
        return proposal

    async def _go_on(self, flow: Flow, request: ProposeRequest, trace: Trace) -> ProposeResponse:
        text, current = request.analysis.folded, flow.task
        repair = Repair(flow, self._reader(flow, request), request, self._handoff)
        if not repair.wants_free_text or cues.is_question(text):  # An address in pinyin is not a change of language.
            flow.frame.language = current.language_for(request.analysis.language)
        if proposal := await self._run(repair.plainly, request):
            return proposal
        guesses = await self._recognizer.guesses(request, trace) if request.analysis.words else []
        needed = max(request.min_confidence, _TO_SWITCH_FROM_TEXT if repair.wants_free_text else _TO_SWITCH)
        best = next((guess for guess in guesses[:1] if guess.confidence >= needed and not guess.stance), None)
        if (
            best
            and best.task is not current
            and (not repair.wants_free_text or weight(text, best.task.words) >= 2 * KEY_SHARE)
        ):
            if cues.opening_word(text)[0] == "stop":
                flow.state.frames.pop()
            return await self._start(flow, guesses, request, needed)
        restated = bool(best and best.task is current)
        proposal = await self._run(lambda: repair.loosely(restated), request)
        others = (guess for guess in guesses if guess.task is not current and guess.confidence < request.min_confidence)
        return proposal or ProposeResponse(
            outcome=OUTCOME_DECLINED, candidates=[guess.candidate(request.analysis.language) for guess in others]
        )


def load(part: Part) -> Bot:
    return TaskBot(part)
