"""What makes an entry well formed, whether it comes from a sheet or from an edit."""

import hashlib
import re
from collections.abc import Iterable
from itertools import combinations

from botmux.content.editing.limits import check_order, plain_conditions
from botmux.errors import InvalidRequestError
from botmux.language.detection import detect_language
from botmux.language.folding import fold
from botmux.language.keys import exact_key
from botmux.language.values.written_dates import iso_moment
from botmux.messages import Lazy, tr
from botmux.v1.content_pb2 import Entry

EDITABLE = ("faq", "chitchat")
MAX_QUESTION_CHARACTERS = 2000
MAX_FOLLOW_UPS = 10
_MAX_ID_CHARACTERS = 200
MAX_CATEGORY_CHARACTERS = 200
# Below what a cell of a sheet may hold, so that every edit can be exported and read again.
MAX_ANSWER_CHARACTERS = 99_000
_MAX_TEXTS = 20_000
_NAME_CHARACTERS = 80
# Separates the follow-ups in a cell, unless it is escaped with a backslash.
_SEPARATOR = "[|｜;；]"
_LIKE_AN_ID = re.compile(r"(?=.*[_\d])(?=.*[a-z_])[a-z\d_.-]+")


def question_key(question: str) -> str:
    return exact_key(fold(question))


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def made_id(key: str, limits: tuple[str, str, str]) -> str:
    """An id derived from the first question, so that it survives sorting the sheet and changing the answer."""
    return f"q{short_hash(key)}" + (f"-{short_hash(limits[0])}" if limits[0] else "")


def answer_hash(entry: Entry) -> str:
    return short_hash("\0".join(sorted(map(question_key, entry.answers))))


def name_of(entry: Entry) -> str:
    """The entry's name in messages: its first question, since its id may be a hash."""
    text = entry.questions[0]
    return text if len(text) <= _NAME_CHARACTERS else f"{text[: _NAME_CHARACTERS - 1]}…"


def version_of(entry: Entry) -> str:
    return hashlib.blake2b(entry.SerializeToString(deterministic=True), digest_size=8).hexdigest()


def languages_clash(first: str, second: str) -> bool:
    """Whether two answers cannot share a FAQ entry, which takes at most one in Chinese and one in English."""
    return {detect_language(first), detect_language(second)} != {"zh", "en"}


def looks_like_id(follow_up: str) -> bool:
    """A follow-up that looks like an id is never shown as a button, even if no entry has that id."""
    return bool(_LIKE_AN_ID.fullmatch(follow_up))


def follow_ups_in(cell: str) -> list[str]:
    return [re.sub(rf"\\(?={_SEPARATOR})", "", text) for text in re.split(rf"(?<!\\){_SEPARATOR}", cell)]


def follow_ups_cell(follow_ups: Iterable[str]) -> str:
    return "\n".join(re.sub(f"(?={_SEPARATOR})", r"\\", text) for text in follow_ups)


def lines_of(texts: Iterable[str]) -> list[str]:
    return cleaned(line for text in texts for line in re.split(r"[\r\n]", text))


def checked_follow_ups(texts: Iterable[str]) -> list[str]:
    """One follow-up for each line. Raises ValueError if they are too many or too long."""
    found = lines_of(texts)
    if len(found) > MAX_FOLLOW_UPS or any(len(text) > MAX_QUESTION_CHARACTERS for text in found):
        raise ValueError(
            tr(
                "over the limit of {limit} follow-ups of {max_question_characters:,} characters.",
                limit=MAX_FOLLOW_UPS,
                max_question_characters=MAX_QUESTION_CHARACTERS,
            )
        )
    return found


def cleaned(texts: Iterable[str]) -> list[str]:
    """Normalised as a sheet's cells are, without empty texts and duplicates."""
    return list(dict.fromkeys(filter(None, (re.sub("\r\n?", "\n", text).strip() for text in texts))))


def _check_texts(entry: Entry, bot: str) -> None:
    if not entry.questions or not entry.answers:
        raise ValueError(tr("an entry needs a question and an answer."))
    for name, texts, most in (
        (Lazy("id"), [entry.id], _MAX_ID_CHARACTERS),
        (Lazy("question"), entry.questions, MAX_QUESTION_CHARACTERS),
        (Lazy("answer"), entry.answers, MAX_ANSWER_CHARACTERS),
    ):
        if len(texts) > _MAX_TEXTS:
            raise ValueError(tr("an entry has {limit:,} {name}s at most.", limit=_MAX_TEXTS, name=name))
        if any(len(text) > most for text in texts):
            raise ValueError(
                tr("the {name} is over the limit of {most:,} {most:character|characters}.", name=name, most=most)
            )
    cells = ["\n".join(entry.not_for), *entry.other_columns.values()]
    if len(entry.category) > MAX_CATEGORY_CHARACTERS or any(len(cell) > MAX_ANSWER_CHARACTERS for cell in cells):
        raise ValueError(
            tr(
                "a category has {category} characters at most, and any other cell {cell:,}.",
                category=MAX_CATEGORY_CHARACTERS,
                cell=MAX_ANSWER_CHARACTERS,
            )
        )
    if bot == "faq" and any(languages_clash(*pair) for pair in combinations(entry.answers[:3], 2)):
        raise ValueError(tr("an entry of the FAQ takes one answer, or one in Chinese and one in English."))


def checked(entry: Entry, bot: str) -> Entry:
    """Validates the entry, and normalises it to what would be read back from an exported sheet."""
    own = set(map(question_key, entry.questions if entry.not_for else ()))
    try:
        tidy = Entry(
            id="".join(cleaned([entry.id])),
            questions=cleaned(entry.questions),
            answers=cleaned(entry.answers),
            follow_ups=checked_follow_ups(entry.follow_ups),
            only_for=plain_conditions(entry.only_for),
            valid_from=iso_moment(entry.valid_from),
            valid_until=iso_moment(entry.valid_until),
            urgent=entry.urgent,
            category=" ".join(entry.category.split()),
            other_columns={name: text for name, cell in entry.other_columns.items() for text in cleaned([cell])},
            not_for=[text for text in lines_of(entry.not_for) if question_key(text) not in own],
        )
        check_order(tidy.valid_from, tidy.valid_until)
        _check_texts(tidy, bot)
    except ValueError as error:
        raise InvalidRequestError(str(error)) from None
    return tidy
