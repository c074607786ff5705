"""Reads a sheet of questions and answers into entries."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from botmux.content.folder import BotFolder
from botmux.content.tables import Column, Record, read_table
from botmux.errors import ContentError, Place
from botmux.text.folding import fold
from botmux.text.keys import exact_key
from botmux.text.language import detect_language

MAX_QUESTIONS = 500_000
MAX_QUESTION_CHARACTERS = 2000
_MAX_WARNINGS = 20
ID = Column(
    "id", ("编号", "intent", "意图", "entry", "faq id", "question id", "问题id", "问题编号", "知识id"), required=False
)
QUESTION = Column("question", ("问题", "标准问", "标准问题", "标准问法", "questions", "问", "提问", "q", "常见问题"))
_SIMILAR_HEADERS = (
    "相似问",
    "相似问题",
    "相似问法",
    "扩展问",
    "扩展问法",
    "similar",
    "similar questions",
    "paraphrase",
    "paraphrases",
)
_ANSWER_HEADERS = ("答案", "answers", "回答", "回复", "答", "答复", "标准答案", "reply", "replies", "response", "a")
_COLUMNS = (
    ID,
    QUESTION,
    Column(
        "similar question",
        (*_SIMILAR_HEADERS, "alternative question", "alternative questions"),
        required=False,
        repeats=True,
    ),
    Column("answer", (*_ANSWER_HEADERS, "answer zh", "answer en", "中文答案", "英文答案"), repeats=True),
)
_SIMILAR_SEPARATOR = re.compile(r"[\n|｜;；]+|##")


@dataclass
class Entry:
    id: str
    place: Place
    # Each with the row that it stands in. The first is the one shown to users.
    questions: dict[str, Place] = field(default_factory=dict)
    answers: dict[str, Place] = field(default_factory=dict)


def _short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def _languages_clash(first: str, second: str) -> bool:
    return {detect_language(first), detect_language(second)} != {"zh", "en"}


class _Reader:
    def __init__(self, one_answer: bool) -> None:
        self._one_answer = one_answer
        self._with_id: dict[str, Entry] = {}
        # Entries with no id, by their first question.
        self._without: dict[str, list[Entry]] = {}
        self._last: Entry | None = None
        self._count = 0

    def _entry_of(self, row: Record, first: str, answers: list[str]) -> Entry:
        if row["id"]:
            return self._with_id.setdefault(row["id"], Entry(row["id"], row.place))
        last = self._last
        # What a merged cell becomes in CSV: the rows under the first hold only the paraphrases, or only more replies.
        continues = not row["question"] and (not answers or (not first and not self._one_answer))
        if continues and last and (last.place.file, last.place.sheet) == (row.place.file, row.place.sheet):
            return last
        if not first:
            raise ContentError(row.place, "there is an answer but no question.")
        same = self._without.setdefault(exact_key(fold(first)), [])
        for entry in same:
            if not self._one_answer or all(
                a in entry.answers or not any(_languages_clash(a, b) for b in entry.answers) for a in answers
            ):
                return entry
        same.append(Entry("", row.place))
        return same[-1]

    def add(self, row: Record) -> None:
        similar = (text.strip() for cell in row.all("similar question") for text in _SIMILAR_SEPARATOR.split(cell))
        questions, answers = list(filter(None, (row["question"], *similar))), row.all("answer")
        if not questions and not answers:
            return
        self._count += len(questions)
        if self._count > MAX_QUESTIONS or any(len(question) > MAX_QUESTION_CHARACTERS for question in questions):
            raise ContentError(
                row.place, f"over the limit of {MAX_QUESTIONS:,} questions of {MAX_QUESTION_CHARACTERS:,} characters."
            )
        self._last = entry = self._entry_of(row, "".join(questions[:1]), answers)
        for question in questions:
            entry.questions.setdefault(question, row.place)
        for answer in answers:
            clashes = (
                place for other, place in entry.answers.items() if other != answer and _languages_clash(other, answer)
            )
            if self._one_answer and (place := next(clashes, None)):
                advice = "Keep one answer for each language, or give this row an id of its own."
                raise ContentError(row.place, f"this entry already has another answer in {place}. {advice}")
            entry.answers.setdefault(answer, row.place)

    def entries(self) -> list[Entry]:
        for key, same in self._without.items():
            for entry in same:
                # From the question alone, so that it survives sorting and a new answer.
                entry.id = (
                    "q"
                    + _short_hash(key)
                    + (f"-{_short_hash(min(entry.answers, default=''))}" if len(same) > 1 else "")
                )
        entries = [*self._with_id.values(), *(entry for same in self._without.values() for entry in same)]
        for entry in entries:
            if not entry.answers:
                raise ContentError(
                    entry.place,
                    "this question has no answer. Write one, or give the row the id of the entry that it paraphrases.",
                )
            if not entry.questions:
                raise ContentError(entry.place, "there is an answer but no question.")
        return sorted(entries, key=lambda entry: entry.id)


def _repeats(entries: list[Entry]) -> Iterator[str]:
    seen: dict[str, tuple[Entry, Place]] = {}
    for entry in entries:
        for question, place in entry.questions.items():
            other, other_place = seen.setdefault(exact_key(fold(question)), (entry, place))
            if other is not entry:
                first, second = sorted((other_place, place), key=lambda where: (where.file, where.sheet, where.number))
                same = other.answers.keys() == entry.answers.keys()
                result = "in two entries with the same answer" if same else "under two answers"
                yield f'{first} and {second}: "{question}" stands {result}.'


def read_entries(folder: BotFolder, stem: str, one_answer: bool) -> list[Entry]:
    """The entries of every table called `stem`, by id. Unless `one_answer`, an entry may have several."""
    reader = _Reader(one_answer)
    paths = folder.find(stem)
    for path in paths:
        for row in read_table(folder, path, _COLUMNS):
            reader.add(row)
    entries = reader.entries()
    if paths and not entries:
        folder.warn(f"{folder.name_of(paths[0])} has no rows, so that bot is off.")
    repeats = list(_repeats(entries))
    for line in repeats[:_MAX_WARNINGS]:
        folder.warn(line)
    if len(repeats) > _MAX_WARNINGS:
        folder.warn(f"{len(repeats) - _MAX_WARNINGS} more questions of {stem} stand in two entries.")
    return entries
