"""Reads a sheet of questions and answers into entries."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from botmux.content.columns import COLUMNS, LIMIT_NAMES, TRANSLATION
from botmux.content.editing.entries import (
    MAX_ANSWER_CHARACTERS,
    MAX_CATEGORY_CHARACTERS,
    MAX_QUESTION_CHARACTERS,
    checked_follow_ups,
    follow_ups_in,
    languages_clash,
    lines_of,
    made_id,
    question_key,
    short_hash,
)
from botmux.content.editing.limits import check_order, plain_conditions
from botmux.content.editing.merged_entries import FileEntries
from botmux.content.files.folder import BotFolder
from botmux.content.files.tables import Record, read_table
from botmux.errors import ContentError, Place
from botmux.language.detection import detect_language
from botmux.language.values.written_dates import iso_moment
from botmux.messages import tr
from botmux.v1 import content_pb2

MAX_QUESTIONS = 500_000
_MAX_WARNINGS = 20
# An entry's only_for, valid_from and valid_until.
Limits = tuple[str, str, str]
_NO_LIMITS = ("", "", "")
_YES = {"yes", "y", "true", "t", "1", "x", "urgent", "是", "是的", "对", "真", "紧急", *"✓✔☑✅√"}
# A cross, unlike the letter x, is the opposite of a tick.
_NO = {"", "no", "n", "false", "f", "0", "-", "否", "不", "不是", "假", "不紧急", *"✗✘×❌☐—–"}
SIMILAR_SEPARATOR = re.compile(r"[\n|｜;；]+|##")


@dataclass
class SheetEntry:
    id: str
    place: Place
    # Each text maps to its row. The first question is the one shown to users.
    questions: dict[str, Place] = field(default_factory=dict)
    answers: dict[str, Place] = field(default_factory=dict)
    follow_ups: Sequence[str] = ()
    limits: Limits = _NO_LIMITS
    urgent: bool = False
    category: str = ""
    not_for: list[str] = field(default_factory=list)
    # The different texts that its rows have in each of the sheet's other columns.
    other_columns: dict[str, dict[str, None]] = field(default_factory=dict)
    # Its position in reading order, across all sheets, and the headers of its table's other columns.
    position: int = 0
    other_headers: Collection[str] = ()
    # The stamp of the last live edit that the sheet included when it was exported.
    stamp: str = ""
    rows: list[Place] = field(default_factory=list)


def similar_questions(cell: str) -> list[str]:
    return [question for text in SIMILAR_SEPARATOR.split(cell) if (question := text.strip())]


def _limits_in(row: Record) -> Limits:
    only_for = plain_conditions(";".join(row.all("only for")))
    return only_for, iso_moment(row.date("from")), iso_moment(row.date("until"))


def _is_urgent(row: Record) -> bool:
    cell, mark = row["urgent"], row.keyword("urgent")
    if mark not in _YES and mark not in _NO:
        raise ValueError(
            tr('"{cell}" under "urgent" is neither yes nor no. Write yes, or leave the cell empty.', cell=cell[:40])
        )
    return mark in _YES


def _joined(old: Limits, new: Limits) -> Limits:
    """Combines the limits of two rows, since a limit in any row applies to the whole entry."""
    for name, first, second in zip(LIMIT_NAMES, old, new, strict=True):
        if first and second and first != second:
            raise ValueError(
                tr(
                    'an earlier row of this entry has {first} under "{name}". Keep one, or give this row an id of its'
                    " own.",
                    first=first,
                    name=name,
                )
            )
    check_order(old[1] or new[1], old[2] or new[2])
    return old[0] or new[0], old[1] or new[1], old[2] or new[2]


class _WithoutId:
    """Groups rows that have no id by their first question. Rows with different limits stay separate entries."""

    def __init__(self, one_answer: bool) -> None:
        self._one_answer = one_answer
        self._by_question: dict[str, list[SheetEntry]] = {}
        self._by_limits: dict[tuple[str, Limits], list[SheetEntry]] = {}
        self._by_answer: dict[tuple[str, Limits, str], SheetEntry] = {}
        # How many of a question's entries already have an answer in these languages. Later rows skip those.
        self._full: Counter[tuple[object, ...]] = Counter()

    def _takes(self, entry: SheetEntry, answers: list[str], limits: Limits) -> bool:
        new = (answer for answer in answers if self._one_answer and answer not in entry.answers)
        return entry.limits == limits and not any(languages_clash(a, b) for a in new for b in entry.answers)

    def _find(self, key: str, answers: list[str], limits: Limits) -> SheetEntry | None:
        if not answers and limits == _NO_LIMITS:
            return self._by_question[key][0]
        for answer in answers:
            if (entry := self._by_answer.get((key, limits, answer))) and self._takes(entry, answers, limits):
                return entry
        alike, kind = self._by_limits.get((key, limits), []), (key, limits, *map(detect_language, answers))
        while self._full[kind] < len(alike):
            if self._takes(entry := alike[self._full[kind]], answers, limits):
                return entry
            self._full[kind] += 1
        return None

    def entry_of(self, question: str, answers: list[str], limits: Limits, place: Place) -> SheetEntry:
        """The entry that a row belongs to. It is a new one if all others have a different answer in its language."""
        key = question_key(question)
        entry = self._find(key, answers, limits) if key in self._by_question else None
        if not entry:
            entry = SheetEntry("", place, limits=limits)
            self._by_question.setdefault(key, []).append(entry)
            self.index_limits(key, entry)
        self._by_answer |= {(key, limits, answer): entry for answer in answers}
        return entry

    def index_limits(self, key: str, entry: SheetEntry) -> None:
        self._by_limits.setdefault((key, entry.limits), []).append(entry)

    def with_ids(self) -> Iterator[SheetEntry]:
        for key, same in self._by_question.items():
            rivals = Counter(entry.limits[0] for entry in same) if len(same) > 1 else {}
            for entry in same:
                entry.id = made_id(key, entry.limits)
                if rivals.get(entry.limits[0], 1) > 1:
                    entry.id += f"-{short_hash(min(entry.answers, default='') + entry.limits[1] + entry.limits[2])}"
                yield entry


class _Reader:
    def __init__(self, one_answer: bool) -> None:
        self._one_answer = one_answer
        self._with_id: dict[str, SheetEntry] = {}
        self._without_id = _WithoutId(one_answer)
        self._last: SheetEntry | None = None
        self._count, self._positions = 0, count()

    def _entry_of(self, row: Record, first: str, answers: list[str], limits: Limits) -> SheetEntry:
        if row["id"]:
            return self._with_id.setdefault(row["id"], SheetEntry(row["id"], row.place))
        last = self._last
        # A continuation row, as merged cells give in CSV, holds only another paraphrase or another reply.
        continues = not row["question"] and (not answers or (not first and not self._one_answer))
        if continues and last and (last.place.file, last.place.sheet) == (row.place.file, row.place.sheet):
            return last
        if not first:
            raise ContentError(row.place, tr("there is an answer but no question."))
        return self._without_id.entry_of(first, answers, limits, row.place)

    def add(self, row: Record) -> None:
        try:
            self._add(row)
        except ValueError as error:
            raise ContentError(row.place, str(error)) from None

    def _add(self, row: Record) -> None:
        similar = (text for cell in row.all("similar question") for text in similar_questions(cell))
        questions, answers = list(filter(None, (row["question"], row[TRANSLATION.name], *similar))), row.all("answer")
        limits, follow_ups = _limits_in(row) if any(map(row.has, LIMIT_NAMES)) else _NO_LIMITS, row.all("follow ups")
        urgent = _is_urgent(row)
        not_for = lines_of(row.all("not for")) if row.has("not for") else []
        if not (questions or answers or follow_ups or urgent or not_for) and limits == _NO_LIMITS:
            return
        self._count += len(questions)
        if self._count > MAX_QUESTIONS or any(len(question) > MAX_QUESTION_CHARACTERS for question in questions):
            raise ContentError(
                row.place,
                tr(
                    "over the limit of {limit:,} questions of {max_question_characters:,} characters.",
                    limit=MAX_QUESTIONS,
                    max_question_characters=MAX_QUESTION_CHARACTERS,
                ),
            )
        self._last = entry = self._entry_of(row, "".join(questions[:1]), answers, limits)
        if not entry.rows:
            entry.position, entry.other_headers = next(self._positions), row.table.others
        entry.rows.append(row.place)
        entry.category = entry.category or " ".join(row["category"].split())[:MAX_CATEGORY_CHARACTERS].strip()
        entry.not_for += not_for
        for name, text in row.others().items():
            entry.other_columns.setdefault(name, {})[text] = None
        entry.stamp = entry.stamp or row["exported"]
        entry.urgent |= urgent
        if follow_ups:
            entry.follow_ups = checked_follow_ups([*entry.follow_ups, *follow_ups_in("\n".join(follow_ups))])
        if limits != _NO_LIMITS:
            before, entry.limits = entry.limits, _joined(entry.limits, limits)
            if entry.limits != before and not entry.id:
                self._without_id.index_limits(question_key(next(iter(entry.questions))), entry)
        for question in questions:
            entry.questions.setdefault(question, row.place)
        for answer in answers:
            clashes = (
                place for other, place in entry.answers.items() if other != answer and languages_clash(other, answer)
            )
            if self._one_answer and (place := next(clashes, None)):
                advice = tr("Keep one answer for each language, or give this row an id of its own.")
                raise ContentError(
                    row.place,
                    tr("this entry already has another answer in {place}. {advice}", place=place, advice=advice),
                )
            entry.answers.setdefault(answer, row.place)

    def entries(self, unanswered: Callable[[SheetEntry], None] | None) -> list[SheetEntry]:
        entries = [*self._with_id.values(), *self._without_id.with_ids()]
        for entry in entries:
            if not entry.answers and unanswered:
                unanswered(entry)
            elif not entry.answers:
                raise ContentError(
                    entry.place,
                    tr(
                        "this question has no answer. Write one, or give the row the id of the entry that it"
                        " paraphrases."
                    ),
                )
            elif not entry.questions:
                raise ContentError(entry.place, tr("there is an answer but no question."))
        return sorted((entry for entry in entries if entry.answers), key=lambda entry: entry.id)


def _repeats(entries: list[SheetEntry]) -> Iterator[str]:
    """Warnings about questions that are in two entries with the same limits."""
    seen: dict[tuple[str, ...], tuple[SheetEntry, Place]] = {}
    for entry in entries:
        for question, place in entry.questions.items():
            other, other_place = seen.setdefault((question_key(question), *entry.limits), (entry, place))
            if other is not entry:
                first, second = sorted((other_place, place), key=lambda where: (where.file, where.sheet, where.number))
                same = other.answers.keys() == entry.answers.keys()
                result = tr("in two entries with the same answer") if same else tr("under two answers")
                yield tr(
                    '{first} and {second}: "{question}" stands {result}.',
                    first=first,
                    second=second,
                    question=question,
                    result=result,
                )


def read_sheets(
    folder: BotFolder, paths: Sequence[Path], one_answer: bool, unanswered: Callable[[SheetEntry], None] | None = None
) -> list[SheetEntry]:
    """The entries, sorted by id. One with no answer is an error, unless `unanswered` is given to collect it.

    With `one_answer`, an entry has one answer for each language, as in the FAQ.
    """
    reader = _Reader(one_answer)
    for path in paths:
        for row in read_table(folder, path, COLUMNS):
            reader.add(row)
    return reader.entries(unanswered)


def filed_of(entries: Sequence[SheetEntry]) -> FileEntries:
    """Converts the entries to protobuf messages, in the order of their rows."""
    in_order = sorted(entries, key=lambda entry: entry.position)
    counts = Counter((entry.place.file, entry.stamp) for entry in entries).most_common()
    usual, of_file = counts[0][0][1] if counts else "", dict(pair for pair, _ in reversed(counts))
    # A row that was added after an export has no stamp. It is newer than the exported edits, so it gets its file's.
    stamps = {entry.id: entry.stamp or of_file[entry.place.file] for entry in entries}
    return FileEntries(
        {
            e.id: content_pb2.Entry(
                id=e.id,
                questions=e.questions,
                answers=e.answers,
                follow_ups=e.follow_ups,
                only_for=e.limits[0],
                valid_from=e.limits[1],
                valid_until=e.limits[2],
                urgent=e.urgent,
                category=e.category,
                not_for=dict.fromkeys(e.not_for),
                other_columns={
                    name: "\n".join(texts)[:MAX_ANSWER_CHARACTERS].strip() for name, texts in e.other_columns.items()
                },
            )
            for e in in_order
        },
        usual,
        {entry_id: stamp for entry_id, stamp in stamps.items() if stamp != usual},
        list(dict.fromkeys(name for entry in in_order for name in entry.other_headers)),
    )


def read_entries(folder: BotFolder, bot: str) -> list[SheetEntry]:
    """The entries in all the sheets of the FAQ or of chit-chat, sorted by id."""
    paths = folder.find(bot)
    entries = read_sheets(folder, paths, one_answer=bot == "faq")
    if paths and not entries:
        folder.warn(tr("{file} has no rows, so that bot is off.", file=folder.name_of(paths[0])))
    repeats = list(_repeats(entries))
    for line in repeats[:_MAX_WARNINGS]:
        folder.warn(line)
    if len(repeats) > _MAX_WARNINGS:
        folder.warn(
            tr(
                "{count} more {count:question|questions} of {stem} {count:stands|stand} in two entries.",
                count=len(repeats) - _MAX_WARNINGS,
                stem=bot,
            )
        )
    return entries
