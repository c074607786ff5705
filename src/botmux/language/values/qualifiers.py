"""The words beside a number, date or time that make it something other than just that value."""

import re
from dataclasses import dataclass

from botmux.language.values.found import bounded

_REACH = 32
_LINKS = r"(?: (?:at|on|the|for|about|around))* ?|[是在要有得就]{1,2} ?"


@dataclass(frozen=True, slots=True)
class Qualifier:
    _before: re.Pattern[str]
    _after: re.Pattern[str]
    anywhere: re.Pattern[str]

    @classmethod
    def of(cls, before: str, after: str) -> "Qualifier":
        return cls(
            re.compile(rf"(?<![a-z])({before})(?:{_LINKS})$"),
            re.compile(rf"[个件天钱]?,? ?({after})(?![a-z])"),
            bounded(f"{before}|{after}"),
        )

    def beside(self, text: str, start: int, end: int) -> str:
        """The words that qualify text[start:end], if there are any."""
        match = self._before.search(text, max(0, start - _REACH), start) or self._after.match(text, end)
        return match[1] if match else ""


# The value itself may do, but the user has not said so.
APPROXIMATE = Qualifier.of(
    r"(?<!how )(?<!what )about|around|roughly|approx(?:imately|\.)?|circa|nearly|almost|close to|near|something like|~"
    r"|by|until|till|within|up to|at (?:least|most)|not? (?:more|less|later|earlier) than|max(?:imum)?|min(?:imum)?"
    r"|大概|大约|大致|差不多|将近|接近|估计|至[少多]|最[少多晚迟早]|不(?:超过|[少多低高早晚]于)",
    r"-?ish|or (?:so|thereabouts|more|less|later|earlier|after|before)|give or take|more or less|roughly|tops|onwards?"
    r"|approx(?:imately)?|at (?:the )?(?:latest|earliest|most|least)|max|左右|上下|前后|的样子|差不多|[以之]?内|为止",
)
# The value is a limit, and not the one meant.
BEYOND = Qualifier.of(
    r"before|after|past|over|under|above|below|beyond|between|[a-z]+er than|(?:more|less) than|[<>]"
    r"|不到|不止|不足|超过|[少多低高大小早晚]于",
    r"\+|-?odd|-?something|and (?:a bit|change|up|over|above)|[以之]?[前后]|以[上下]|过后|开外|出头|多(?![谢少])",
)
# Between two values, these make them the ends of a range.
RANGE = re.compile(r" ?(?:[-~—到至]|to|till|until|through) ?")

_ARITHMETIC = (
    r"[0-9]+|[%/*×+=]|plus|minus|times|twice|double|triple|half|halves|quarter|thirds?|percent|off|more|less|fewer|extra"
    r"|another|others?|additional|add|remove|each|per|every|apiece|pairs?|couples?|dozens?|hundreds?|thousands?|myself"
    r"|[再另加减各每倍半折乘除少多]|分之"
)
_CALENDAR = (
    r"before|after|ago|past|next|last|following|previous|first|second|fourth|early|earlier|late|later|eve"
    r"|(?:minute|hour|day|week|weekend|fortnight|month|year)s?|january|february|march|april|june|july|august"
    r"|september|october|november|december|utc|gmt|bst|cet|[ecmp][sd]t|[前后年月周节第推延隔]|星期|礼拜|[农阴]历"
)
# Words that turn a value near them into another one: "2 more", "the Friday after next".
CHANGES_AMOUNT = bounded(_ARITHMETIC)
CHANGES_MOMENT = bounded(f"{_ARITHMETIC}|{_CALENDAR}")
# What follows a product's name in the name of another product.
VARIANT = re.compile(r" ?(?:\+|(?:plus|pro|max|mini|lite|ultra|air|se|xl|ii+|v?[0-9]+)(?![a-z0-9])|\w{1,2}[版型])")
