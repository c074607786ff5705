"""Makes more questions out of an entry that has few."""

import re
from collections.abc import Callable, Collection

from botmux.language.detection import HAN
from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.language.words import units, words

_TITLE_HELPS_BELOW = 20
_CUTTING_HELPS_BELOW = 4


def title_of(entry_id: str) -> str:
    """An id such as refund_policy or LostCard in words, or nothing for one such as q017."""
    spaced = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", entry_id).strip()
    wordy = len(HAN.findall(spaced)) > 1 or max(map(len, spaced.split()), default=0) > 3
    return spaced if wordy and not re.search(r"\d", spaced) else ""


def leading_question(prepared: str) -> str:
    """The first of several questions in one cell, if it has a subject. Users ask it alone, and the rest lean on it."""
    first, *rest = prepared.split("?")
    leads = units("".join(rest)) and sum(word not in STOP_WORDS for word in words(first)) > 1
    return f"{first}?" if leads else ""


def made_questions(entry_id: str, prepared: Collection[str], prepare: Callable[[str], str]) -> list[str]:
    """An id made of words says what an entry is about, so it counts as one more question. So does a leading one."""
    made = [prepare(title_of(entry_id))] if len(prepared) < _TITLE_HELPS_BELOW else []
    made += map(leading_question, prepared) if len(prepared) < _CUTTING_HELPS_BELOW else ()
    return [text for text in dict.fromkeys(made) if text and text not in prepared]
