"""Splits a session's turns into conversations, and says what each came to."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from botmux.language.folding import fold
from botmux.language.lexicon.yes_no import says, whole_message
from botmux.router.handoff.requests import asks_for_person
from botmux.router.log.masking import PRIVATE
from botmux.router.log.notes import cut
from botmux.router.policy.choices import SMALL_TALK
from botmux.v1 import answer_pb2 as answer
from botmux.v1 import reports_pb2 as pb
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP

# A longer pause begins a new conversation: on some channels a user keeps one session id for good.
PAUSE_SECONDS = 1800
MOST_TURNS = 200
# What a thumb's number weighs in a conversation's checksum, beside 1 for each turn.
RATING_WEIGHT = 1000
_CHANNEL_CHARACTERS = 64
# Whatever is asked with the admin key or a staff account is a test. An earlier botmux left no other sign of one.
STAFF_CALLERS = ("admin:", "staff:")
_UNANSWERED = (answer.OUTCOME_DECLINED, answer.OUTCOME_CLARIFY, answer.OUTCOME_UNAVAILABLE)
# A bot without chit-chat declines these, and has failed nobody by that.
_COURTESY = whole_message(
    "hi|hello|hey|good (?:morning|afternoon|evening)|thanks?(?: you)?|thx|cheers|bye|goodbye|ok|okay|got it|great"
    "|你好|您好|在吗|谢谢[你您]?|多谢|感谢|再见|拜拜|好的?|(?:知道|明白)了?",
    "there|very much|so much|a lot|many|嗯|哦|啊|呀|哈|啦|了|非常",
)
_OF_TASK_RESULT = {
    answer.TASK_RESULT_ABANDONED: pb.RESOLUTION_ABANDONED,
    answer.TASK_RESULT_FAILED: pb.RESOLUTION_UNANSWERED,
}


class StoredTurn(NamedTuple):
    session_id: str
    at: float
    id: str
    caller: str
    text: str
    metadata: str
    outcome: int
    bot: str | None
    best_id: str | None
    picked: int
    # From the feedback and the note, if it has them.
    rating: int | None
    test: int | None
    progress: str | None
    # The start of the reply, if its answer has no name.
    nameless: str | None


class Transcript(NamedTuple):
    """A row of `transcripts`."""

    id: str
    session_id: str
    started: float
    ended: float
    channel: str
    test: int
    resolution: int
    # JSON, like `counts`.
    bots: str
    turns: int
    missed: int
    checksum: int
    opening: str
    counts: str
    # The folded messages, to search.
    words: str


class _Progress(NamedTuple):
    task: str
    result: answer.TaskResult.ValueType
    open: bool
    step: str


def channel_key(channel: str) -> str:
    return fold(channel)[:_CHANNEL_CHARACTERS]


def split(turns: Sequence[StoredTurn]) -> Iterator[Sequence[StoredTurn]]:
    """`turns` are in order of session and time. No pause counts while the user waits for a person."""
    start = 0
    for place in range(1, len(turns)):
        last, turn = turns[place - 1], turns[place]
        paused = turn.at - last.at > PAUSE_SECONDS and not last.outcome == turn.outcome == answer.OUTCOME_HANDOFF
        if turn.session_id != last.session_id or paused or (place - start >= MOST_TURNS and turn.at > last.at):
            yield turns[start:place]
            start = place
    if turns:
        yield turns[start:]


def _progress(turn: StoredTurn) -> list[_Progress]:
    if noted := json.loads(turn.progress) if turn.progress else None:
        return [_Progress(*one) for one in noted]
    if turn.bot != "task" or not turn.best_id or turn.outcome in _UNANSWERED:
        return []
    # An earlier botmux logged only whether the task had another question.
    is_open = turn.outcome != answer.OUTCOME_ANSWERED
    result = answer.TASK_RESULT_ABANDONED if is_open else answer.TASK_RESULT_UNSPECIFIED
    return [_Progress(cut(turn.best_id), result, is_open, "")]


def _task_runs(turns: Sequence[StoredTurn]) -> list[_Progress]:
    """How each task that was begun came out. Those still open come last."""
    ended: list[_Progress] = []
    waiting: dict[str, _Progress] = {}
    for turn in turns:
        for progress in _progress(turn):
            waiting[progress.task] = progress
            if not progress.open:
                ended.append(waiting.pop(progress.task))
        if turn.outcome == answer.OUTCOME_HANDOFF:
            for name in [name for name, one in waiting.items() if one.result != answer.TASK_RESULT_FINISHED]:
                waiting[name] = waiting[name]._replace(result=answer.TASK_RESULT_HANDED_OFF)
    return [*ended, *waiting.values()]


def _is_for_staff(turn: StoredTurn) -> bool:
    """The router answers by itself only when it takes a message for staff."""
    return turn.outcome == answer.OUTCOME_HANDOFF or (turn.outcome == answer.OUTCOME_ANSWERED and not turn.bot)


def _is_request(turn: StoredTurn, folded: str) -> bool:
    if turn.rating == RATING_DOWN or turn.bot == "task":
        return True
    return bool(folded) and turn.bot != SMALL_TALK and not (not turn.picked and says(_COURTESY, folded))


def _resolution(requests: Sequence[tuple[StoredTurn, str]], runs: Sequence[_Progress]) -> pb.Resolution.ValueType:
    if not requests:
        return pb.RESOLUTION_SMALL_TALK
    last, folded = requests[-1]
    for progress in (*(run for run in runs if run.open), *_progress(last)[-1:]):
        if progress.result in _OF_TASK_RESULT:
            return _OF_TASK_RESULT[progress.result]
    # The FAQ's entry on reaching a person resolves nothing.
    if last.outcome in _UNANSWERED or asks_for_person(folded):
        return pb.RESOLUTION_UNANSWERED
    if last.outcome == answer.OUTCOME_PROMPTED and last.bot != "task":
        return pb.RESOLUTION_ABANDONED if last.bot else pb.RESOLUTION_UNANSWERED
    return pb.RESOLUTION_DISLIKED if last.rating == RATING_DOWN else pb.RESOLUTION_RESOLVED


def _counts(turns: Sequence[StoredTurn], runs: Sequence[_Progress], resolution: int) -> list[tuple[object, ...]]:
    counted: defaultdict[tuple[str, str, str], list[int | None]] = defaultdict(list)
    counted["resolution", str(resolution), ""].append(None)
    for run in runs:
        counted["task", run.task, f"{run.result} {run.step * (run.result != answer.TASK_RESULT_FINISHED)}"].append(None)
    for turn in turns:
        if turn.outcome == answer.OUTCOME_ANSWERED and turn.bot and turn.bot != "task":
            counted["answer", turn.bot, cut(turn.best_id or "")].append(turn.rating)
    return [(*key, len(thumbs), thumbs.count(RATING_UP), thumbs.count(RATING_DOWN)) for key, thumbs in counted.items()]


def _missed(turns: Sequence[StoredTurn], folded: Sequence[str]) -> int:
    """A "did you mean" that led to a pick missed nothing."""
    picked_next = [*(turn.picked for turn in turns[1:]), 0]
    return sum(
        turn.rating == RATING_DOWN or (turn.outcome in _UNANSWERED and not picked and _is_request(turn, text))
        for turn, text, picked in zip(turns, folded, picked_next, strict=True)
    )


def summarised(turns: Sequence[StoredTurn], folded: Sequence[str]) -> Transcript:
    """`folded` are the turns' messages. A test chat counts only as one."""
    first, runs = turns[0], _task_runs(turns)
    requests = [pair for pair in zip(turns, folded, strict=True) if _is_request(*pair)]
    is_handed_off = any(map(_is_for_staff, turns))
    resolution = pb.RESOLUTION_HANDED_OFF if is_handed_off else _resolution(requests, runs)
    is_test = any(turn.test or turn.caller.startswith(STAFF_CALLERS) for turn in turns)
    counts = [("test", "", "", 1, 0, 0)] if is_test else _counts(turns, runs, resolution)
    asked = [turn.text for turn, _ in requests] or [first.text]
    return Transcript(
        id=first.id,
        session_id=first.session_id,
        started=first.at,
        ended=turns[-1].at,
        channel=channel_key(json.loads(first.metadata).get("channel", "")),
        test=int(is_test),
        resolution=resolution,
        bots=json.dumps(list(dict.fromkeys(turn.bot for turn in turns if turn.bot))),
        turns=len(turns),
        missed=_missed(turns, folded),
        checksum=sum(1 + RATING_WEIGHT * (turn.rating or 0) for turn in turns),
        opening=cut(next((text for text in asked if text != PRIVATE), PRIVATE)),
        counts=json.dumps(counts, ensure_ascii=False, separators=(",", ":")),
        words="\n".join(dict.fromkeys(folded)),
    )
