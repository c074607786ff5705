"""A reply to a list from the backend, or a later change of what was picked from it."""

import re
from collections.abc import Sequence

from botmux.language.lexicon.negation import NEGATOR
from botmux.language.lexicon.yes_no import says, whole_message, yes_or_no
from botmux.language.values.found import Found
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.flow import Flow
from botmux.services.task.dialogue.labels import LabelMatcher
from botmux.services.task.slots.choices import MAX_LISTED
from botmux.v1.bot_pb2 import ProposeRequest, ProposeResponse

_NONE = whole_message(
    r"(?:no,? )?n(?:one|either|othing)(?: of (?:these|those|them|the above))?"
    "(?: (?:works?|suits?|is (?:any )?good)(?: for)?(?: me)?)?"
    "|(?:这些|这几个|以上|上面)?(?:时间)?都不(?:是|行|要|合适|方便|可以|太行)|没有合适的"
)
_MORE = whole_message(
    "(?:show |any |see )?(?:me )?(?:more|others?)(?: options| ones| times)?|(?:any|some)thing (?:else|later)"
    "|what else|next|更多|下一页|换一批|(?:还有|有没有|有)(?:别的|其他的?)?(?:时间)?吗?"
)
# In a correction a bare number is no position, since "make it 3" may be about a quantity.
_SPELLED_POSITION = re.compile(r"第|最后|\b(?:first|second|third|\w+th|\d(?:st|nd|rd)|last)\b")


def _matcher(flow: Flow, name: str, text: str) -> LabelMatcher:
    names = (text[start:end] for start, end, slot in flow.task.mentions(text) if slot == name)
    words = {*flow.task.words, *units(" ".join(names))}
    return LabelMatcher(flow.calendar, {word for word in words if not NEGATOR.fullmatch(word)})


def _take(flow: Flow, name: str, label: str) -> ProposeResponse:
    flow.frame.failures = 0
    flow.take({name: Found(0, 0, label)})
    return flow.advance()


def _turn_page(flow: Flow, labels: list[str]) -> ProposeResponse:
    listed = flow.frame.listed
    if len(listed) == len(labels):
        flow.note("no_more")
    # After the last page, or after a list that was narrowed, comes the first.
    start = labels.index(listed[-1]) + 1 if len(listed) == MAX_LISTED else 0
    flow.frame.listed = (labels[start:] or labels)[:MAX_LISTED]
    return flow.ask()


def _answer(flow: Flow, name: str, text: str) -> ProposeResponse | None:
    frame, labels = flow.frame, list(flow.frame.options[name])
    if says(_NONE, text) or yes_or_no(text) == "no":
        return flow.advance(declined=True)
    if says(_MORE, text):
        return _turn_page(flow, labels)
    if len(frame.listed) == 1 and yes_or_no(text):
        return _take(flow, name, frame.listed[0])
    # What is shown comes first, so that "Thursday" and then "morning" narrow the list step by step.
    matcher = _matcher(flow, name, text)
    meant = matcher.meant(text, frame.listed, frame.listed)
    if len(frame.listed) < len(labels) and (not meant or len(frame.listed) == MAX_LISTED):
        meant = matcher.meant(text, frame.listed, labels)
    if meant is None:
        return None
    if len(meant) == 1:
        return _take(flow, name, meant[0])
    if not meant:
        flow.note("not_listed")
    frame.listed = (meant or labels)[:MAX_LISTED]
    return flow.ask()


def _correction(flow: Flow, picks: Sequence[str], text: str) -> ProposeResponse | None:
    """Of the one pick whose list has what the message describes."""
    frame = flow.frame
    if cues.only_steers(text) or text.isdecimal() or (frame.stage == "slot" and not cues.CORRECTING.search(text)):
        return None
    fitting = {}
    for name in picks:
        is_numbered = _SPELLED_POSITION.search(text) and frame.listed[0] in frame.options[name]
        listed = frame.listed if is_numbered else []
        if meant := _matcher(flow, name, text).meant(text, listed, list(frame.options[name])):
            fitting[name] = meant
    if len(fitting) != 1:
        return None
    [(name, meant)] = fitting.items()
    if len(meant) == 1:
        return _take(flow, name, meant[0])
    flow.ask("slot", name)
    frame.listed = meant[:MAX_LISTED]
    return flow.ask()


def pick_from_list(flow: Flow, request: ProposeRequest) -> ProposeResponse | None:
    """None if the message neither answers the open pick nor changes an earlier one."""
    frame, text = flow.frame, request.analysis.folded
    picks = [name for name in frame.reached if name in frame.options and name not in frame.locked]
    if not picks or frame.offered_person or flow.unsettled:
        return None
    if frame.stage != "slot" or frame.asked not in picks:
        return _correction(flow, picks, text)
    # A second click on a number of the last list must not pick from this one.
    if request.unprompted and text.isdecimal():
        return flow.ask()
    return _answer(flow, frame.asked, text) or _correction(flow, picks[: picks.index(frame.asked)], text)
