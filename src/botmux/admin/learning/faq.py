"""An entry of the FAQ, as the user who asked would see it."""

from collections.abc import Sequence

from botmux.admin.learning.user_questions import UserQuestion
from botmux.language.detection import detect_language
from botmux.v1.content_pb2 import Entry
from botmux.v1.learning_pb2 import EntrySummary


def shown_for(texts: Sequence[str], asked: str) -> str:
    """The first of an entry's questions or answers that is in the user's language, or else the first."""
    language = detect_language(asked)
    return next((text for text in texts if detect_language(text) in (language, None)), texts[0])


def summary(entry: Entry, asked: UserQuestion) -> EntrySummary:
    question, answer = shown_for(entry.questions, asked.bare), shown_for(entry.answers, asked.bare)
    return EntrySummary(id=entry.id, question=question, answer=answer)
