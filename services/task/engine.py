"""The task bot."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from botmux.content.settings.base import worded
from botmux.language.analysis import folded_of
from botmux.language.lexicon.questions import is_question
from botmux.language.values.found import Calendar
from botmux.language.values.numerals import find_numbers
from botmux.language.values.time_zones import time_zone
from botmux.language.words import units
from botmux.runtime.bots import Bot, Part, Trace
from botmux.runtime.release.files import read_json
from botmux.search.models.workers import Result, Workers
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.actions import carry_out
from botmux.services.task.dialogue.extraction import SlotExtractor
from botmux.services.task.dialogue.flow import Flow
from botmux.services.task.dialogue.picking import pick_from_list
from botmux.services.task.dialogue.repair import Repair
from botmux.services.task.dialogue.state import State
from botmux.services.task.recognition.recognizer import IntentGuess, judge
from botmux.services.task.recognition.resources import LexicalResources
from botmux.services.task.recognition.shortlist import Shortlist
from botmux.services.task.recognition.speech_act import KEY_SHARE, shown_act, speech_act, weight
from botmux.services.task.slots.choices import MAX_LISTED
from botmux.services.task.tagging.tagger import Tag, Tagger
from botmux.services.task.task import Task, TaskRecord
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED
from botmux.v1.bot_pb2 import Analysis, CommitRequest, CommitResponse, DescribeResponse, ProposeRequest, ProposeResponse

# The confidence needed to switch from an open task. It is higher while a free-text slot would accept any message.
_TO_SWITCH, _TO_SWITCH_FROM_TEXT = 0.5, 0.7
# A longer message, or a long list to pick from, takes too long to read on the event loop.
_QUICK_LENGTH = 160
_MAX_GUESSES = 3
_WORTH_OPENING = 0.3


@dataclass(frozen=True)
class _TaskTurn:
    request: ProposeRequest
    flow: Flow
    trace: Trace
    # Each task reads the message once at most.
    extractor_of: Callable[[Task], SlotExtractor]


class TaskBot(Bot):
    def __init__(self, part: Part) -> None:
        about = read_json(part.folder / "tasks.json")
        tasks = [Task(TaskRecord.model_validate(record, extra="ignore")) for record in about["tasks"]]
        self._tasks = {task.name: task for task in tasks}
        self._folder, self._settings = part.folder, part.settings
        resources = LexicalResources.load(part.folder / "knowledge", part.encoder.tokenizer)
        self._tagger = Tagger(part.folder / "tagger", resources) if about["tagged"] else None
        self._entries, self._shortlist = tasks, Shortlist(part.folder, part.encoder, resources, part.settings.languages)
        self._workers = Workers("task", 1)
        if "zh" in part.settings.languages:
            find_numbers("十二")  # Loads cn2an.
            self._tag(Analysis(folded="你好"), tasks[0].name)

    def _tag(self, analysis: Analysis, task: str) -> list[Tag]:
        words = analysis.words if analysis.query == analysis.folded else None
        return self._tagger.tag(analysis.folded, task, words) if self._tagger else []

    async def describe(self) -> DescribeResponse:
        return DescribeResponse(name="task", examples=read_json(self._folder / "examples.json"))

    async def commit(self, request: CommitRequest) -> CommitResponse:
        return await carry_out(request, self._tasks, self._settings)

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        trace, state = Trace("task", request.explain), State.load(request.state)
        zone = time_zone(request.time_zone or self._settings.zone_name)
        now = datetime.fromtimestamp(request.now or time.time(), zone)
        calendar, message = Calendar(now, self._settings.task.day_first), folded_of(request.analysis)
        flow = Flow(self._tasks, self._settings, state, calendar, dict(request.known_slots))
        flow.can_hand_off = request.can_hand_off if request.HasField("can_hand_off") else None
        tag = partial(self._tag, request.analysis)
        turn = _TaskTurn(request, flow, trace, cache(lambda task: SlotExtractor(task, message, calendar, tag)))
        proposal = await self._respond(turn, state.fit(self._tasks))
        if trace.wanted:
            trace.step("slots", ", ".join(f"{name}={value}" for name, value in sorted(proposal.slots.items())))
            proposal.steps.extend(trace.steps)
        return proposal

    async def _respond(self, turn: _TaskTurn, lost: str) -> ProposeResponse:
        """`lost` says whether a new release has removed the open task or the slot that was asked for."""
        request, flow = turn.request, turn.flow
        if request.chosen in self._tasks:
            return await self._open(turn, self._tasks[request.chosen])
        if lost == "task":
            flow.state.frames.clear()
            text = worded(self._settings.task.replies.restarted, request.analysis.language)
            return ProposeResponse(outcome=OUTCOME_ANSWERED, text=text, state=flow.state.dump(), continues=True)
        if lost:
            flow.note("updated")
            return flow.advance()
        if flow.state.frames:
            return await self._go_on(turn)
        return await self._start(turn, await self._guesses(turn))

    async def _run(self, step: Callable[[], Result], turn: _TaskTurn) -> Result:
        lists = (options for frame in turn.flow.state.frames[-1:] for options in frame.options.values())
        brief = len(turn.request.analysis.folded) <= _QUICK_LENGTH and sum(map(len, lists)) <= MAX_LISTED
        return await self._workers.run(step, brief=brief)

    async def _guesses(self, turn: _TaskTurn) -> list[IntentGuess]:
        request = turn.request
        matches = await self._shortlist.match(request.analysis, turn.trace) if request.analysis.words else []
        ranked = [IntentGuess(self._entries[match.entry], match.confidence) for match in matches]
        first = [one for place, one in enumerate(ranked) if place < _MAX_GUESSES or one.task.name in request.hints]
        guesses = await self._run(lambda: judge(first, request, turn.extractor_of), turn)
        if turn.trace.wanted:
            described = (f"{g.task.name} {g.confidence:.2f} {shown_act(g.speech_act)}".strip() for g in guesses)
            turn.trace.step("recognise", ", ".join(described))
        return guesses

    async def _open(self, turn: _TaskTurn, task: Task) -> ProposeResponse:
        """A choice that was picked comes as the message that it was offered for, or as the task's title."""
        flow, analysis = turn.flow, turn.request.analysis
        if flow.state.frames and cues.ABANDONS.search(analysis.folded):
            flow.state.frames.pop()
        flow.open(task, analysis.language)
        if turn.request.chosen and analysis.text in (task.title("zh"), task.title("en")):
            return flow.advance()
        if await self._is_new_request(turn):
            flow.start_over()
        return await self._run(lambda: flow.advance(flow.take(turn.extractor_of(task).opening)), turn)

    async def _is_new_request(self, turn: _TaskTurn) -> bool:
        """Whether the open task is asked for again, with another value than the one that it has already sent."""
        frame, task, text = turn.flow.frame, self._tasks[turn.flow.frame.task], turn.request.analysis.folded
        is_asked_for = frame.locked and weight(text, task.words) >= KEY_SHARE
        if not is_asked_for or speech_act(text, task.words) not in ("", *task.speech_acts):
            return False
        given = await self._run(lambda: turn.extractor_of(task).opening, turn)
        return any(name in frame.locked and found.value != frame.values.get(name) for name, found in given.items())

    def _offer(
        self, turn: _TaskTurn, guesses: list[IntentGuess], proposal: ProposeResponse, may_start: bool
    ) -> ProposeResponse:
        analysis = turn.request.analysis
        del proposal.candidates[:]
        for guess in guesses:
            proposal.candidates.append(candidate := guess.candidate(analysis.language))
            evidence = self._shortlist.evidence(self._entries.index(guess.task), candidate.question, analysis)
            evidence.item = guess.task.name if evidence.title else ""
            if guess.fits:  # The verifier would be misled by the values, which the slot parse has accounted for.
                evidence.ClearField("title")
            evidence.offer_only = not may_start or bool(guess.speech_act)
            evidence.features["not_a_request"] = bool(guess.speech_act)
            proposal.evidence.append(evidence)
        proposal.continues = False
        return proposal

    async def _start(self, turn: _TaskTurn, guesses: list[IntentGuess]) -> ProposeResponse:
        """An unlikely task is not opened, which costs the tagger. The router asks again if it wants that one."""
        if not guesses or guesses[0].speech_act or guesses[0].confidence < _WORTH_OPENING:
            return self._offer(turn, guesses, ProposeResponse(outcome=OUTCOME_DECLINED), may_start=True)
        proposal = self._offer(turn, guesses, await self._open(turn, guesses[0].task), may_start=True)
        if not proposal.HasField("action"):
            proposal.candidates[0].text = proposal.text
        return proposal

    async def _go_on(self, turn: _TaskTurn) -> ProposeResponse:
        request, flow, current = turn.request, turn.flow, self._tasks[turn.flow.frame.task]
        text, language = request.analysis.folded, request.analysis.language
        repair = Repair(flow, turn.extractor_of(flow.task), request)
        # An address in pinyin is not a change of language, and nor is a list's button.
        is_value = (repair.wants_free_text and not is_question(text)) or request.analysis.text in flow.frame.listed
        if not cues.is_noise(text) and not is_value:
            flow.speak(language)
        if await self._is_new_request(turn):
            return await self._open(turn, current)
        if proposal := await self._run(lambda: pick_from_list(flow, request) or repair.unambiguous(), turn):
            return proposal
        guesses = await self._guesses(turn)
        needed = _TO_SWITCH_FROM_TEXT if repair.wants_free_text else _TO_SWITCH
        sure = (guess.task for guess in guesses[:1] if guess.confidence >= needed and not guess.speech_act)
        # A mistyped code resembles whichever task has such codes, and asks for none of them.
        wanted = next((task for task in sure if weight(text, task.words) or len(units(text)) > 2), None)
        other = wanted if wanted is not current and not request.unclaimed else None
        others = [guess for guess in guesses if guess.task is not current]
        # The "send it to" before an address is no request to redirect a parcel.
        answer = text[slice(*cues.answer_span(text))]
        if other and (not repair.wants_free_text or weight(answer, other.words) >= 2 * KEY_SHARE):
            return await self._start(turn, others)
        if proposal := await self._run(lambda: repair.fallback(restated=wanted is current), turn):
            return proposal
        return self._offer(turn, others, ProposeResponse(outcome=OUTCOME_DECLINED), not repair.wants_free_text)


def load(part: Part) -> Bot:
    return TaskBot(part)
