"""Pronouns, for resolving a follow-up question."""

import re

FIRST_AND_SECOND_PERSON = frozenset(("i", "me", "my", "you", "your", "我", "你", "您"))
POSSESSIVES = ("its", "his", "her", "their")
_THINGS = "it|its|they|them|their|this one"
# Refers back to a thing, such as a product.
THING_PRONOUN = re.compile(rf"\b(?:{_THINGS})\b|它|这[个款]|该")
# Refers back to a thing or a person. The match is the whole pronoun, so that a name can replace it.
PRONOUN = re.compile(rf"\b(?:{_THINGS}|that one|he|him|his|she|her)\b|(?<!其)[它他她]们?|[这那][个款家]")
# Any word that points to an earlier turn: a pronoun, or a demonstrative as in "that date".
REFERS_BACK = re.compile(rf"{PRONOUN.pattern}|\b(?:that|those)\b|[这那][些天次笔单样]")
ELLIPSIS = re.compile(
    r"^\W*(?:(?:ok|okay|so|then|and|what about|how about)\b[ ,]*)+|^\W*(?:那么|那(?![个款家些])|还有|然后)|呢\W*$"
)


def is_elliptical(folded: str) -> bool:
    """Whether it is a fragment that continues the last question: "And the price?", 那功率呢."""
    return bool(ELLIPSIS.search(folded))
