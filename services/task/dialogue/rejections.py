"""Finds the values that a message names only to turn them down: "anything but Gold", 周五不行."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

from botmux.language.lexicon.negation import NEGATOR, NOT_DENYING, PROHIBITION, REJECTION, REJECTION_AFTER
from botmux.language.values.found import Span, blanked
from botmux.language.values.numbers import MEASURES
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.reading import Reading, spans

_REACH = 60
# Values that only these stand between share a negation: "not Friday at 3", 周五和周六都不行.
_JOINS = re.compile(r" ?(?:(?:or|and|nor|at|on|the|of) )*|[、/和或跟的个件台]|或者")
_TAKES_BACK = re.compile(
    r"[ ,.!。]*(?:(?:no|wait|sorry|oops|i meant?|actually|or rather|make (?:it|that)|scratch that)\b[ ,.!]*"
    r"|[哦啊]?(?:不对|不(?=,)|我?[说写打]?错了),?)+(?:it's |应该是|是|改成)?"
)
_THINGS = re.compile(rf"^(?: [a-z]+s\b|[{MEASURES}](?:\w{{1,4}}(?=,))?)")
_CHANGES_TO = re.compile(r" (?:to|with) |[给再]?[改换][成为到]?")


class Rejection(Enum):
    # "Not X", or "X, no, Y".
    OUTRIGHT = auto()
    # "I don't want X", which in "I don't want X, take it back" still says what the request is about.
    BEFORE = auto()
    # "X doesn't work", likewise.
    AFTER = auto()


def _phrases(reading: Reading) -> Iterator[list[Span]]:
    phrase: list[Span] = []
    for span in sorted(set(spans(found for _, found in reading.finds))):
        if phrase and span[0] > phrase[-1][1] and not _JOINS.fullmatch(reading.text, phrase[-1][1], span[0]):
            yield phrase
            phrase = []
        phrase.append(span)
    yield from filter(None, [phrase])


def _only_denies(words: str) -> bool:
    return bool(NEGATOR.search(words)) and not units(cues.NEUTRAL.sub(" ", cues.NEGATING_WORD.sub(" ", words)))


def _negated(reading: Reading) -> Iterator[tuple[Span, Rejection]]:
    text = blanked(reading.text, (match.span() for match in NOT_DENYING.finditer(reading.text)))
    phrases, done = list(_phrases(reading)), 0
    for phrase, following in zip(phrases, [*(p[0][0] for p in phrases[1:]), len(text)], strict=False):
        start, end = phrase[0][0], max(last for _, last in phrase)
        before = text[max(done, start - _REACH) : start]
        clause = cues.OPENING_NO.sub("", cues.CLAUSE_END.split(before)[-1])
        after, *later = cues.CLAUSE_END.split(text[end:following], maxsplit=1)
        negator = next(reversed(list(cues.NEGATING_WORD.finditer(clause))), None)
        predicate = REJECTION_AFTER.match(text, end, following)
        done = predicate.end() if predicate else end
        if REJECTION.search(before):
            yield from ((span, Rejection.OUTRIGHT) for span in phrase)
        elif negator and (_only_denies(clause[negator.start() :]) or PROHIBITION.search(clause)):
            yield from ((span, Rejection.BEFORE) for span in phrase)
        elif predicate or ((later or following == len(text)) and _only_denies(after)):
            yield from ((span, Rejection.AFTER) for span in phrase)


def _taken_back(reading: Reading) -> Iterator[Span]:
    """The first value of "Friday, no, Saturday", and of "change Friday to Saturday" if no other slot could have it."""
    text = reading.text
    for slot, own in reading.by_slot.items():
        alone = sum(bool(finds) for other, finds in reading.by_slot.items() if other.type == slot.type) == 1
        for first, second in pairwise(own):
            gap = text[first.end : second.start]
            gap = _THINGS.sub("", gap) if slot.type == "number" else gap
            changes = alone and _CHANGES_TO.fullmatch(gap) and cues.CHANGING.search(text, 0, second.start)
            if changes or _TAKES_BACK.fullmatch(gap):
                yield first.start, first.end


def rejections(reading: Reading) -> dict[Span, Rejection]:
    taken_back = dict.fromkeys(_taken_back(reading), Rejection.OUTRIGHT)
    if not taken_back:
        return dict(_negated(reading))
    # The "no" that takes one value back does not deny the next.
    last = max(taken_back)
    return {span: kind for span, kind in _negated(reading) if span <= last or kind is Rejection.OUTRIGHT} | taken_back
