"""What a question asks for, and the words by which its answer is looked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from botmux.language.detection import HAN
from botmux.language.lexicon.questions import QuestionType, question_type
from botmux.services.reader.retrieval.terms import FUNCTION_KEYS, key_of, terms_of, units_of

# A longer message is cut, which bounds the work of a turn.
MAX_CHARACTERS = 300


# The question types that a short span answers.
FACTOID = frozenset((QuestionType.WHERE, QuestionType.WHO, QuestionType.WHEN, QuestionType.NUMBER))


@dataclass(frozen=True, slots=True)
class ReaderQuery:
    # As it was typed, for a transformer.
    text: str
    asks: QuestionType
    # The query, cut at its question word.
    before: str
    question_word: str
    after: str
    # Without the question word: the key, the keys of the words that carry meaning, and the terms.
    key: str
    words: tuple[str, ...]
    terms: tuple[str, ...]
    # The key of the word that names what is asked for: the "gauge" of "what is the gauge of...".
    focus: str

    @classmethod
    def of(cls, text: str, query: str, words: Sequence[str]) -> "ReaderQuery":
        """The arguments are those of an Analysis."""
        query = query[:MAX_CHARACTERS]
        asks, (start, end) = question_type(query)
        before, after = key_of(query[:start]), key_of(query[end:])
        key = f"{before}|{after}"
        chinese = (word for word in words[:MAX_CHARACTERS] if HAN.match(word))
        keys = dict.fromkeys((*chinese, *(unit for unit in units_of(key) if " " in unit)))
        kept = tuple(word for word in keys if word not in FUNCTION_KEYS and word in key)
        following = min((word for word in kept if word in after), key=after.find, default="")
        preceding = max((word for word in kept if word in before), key=before.rfind, default="")
        terms = tuple(dict.fromkeys(terms_of(key)))
        parts = query[:start], query[start:end], query[end:]
        return cls(text[:MAX_CHARACTERS], asks, *parts, key, kept, terms, following or preceding)
