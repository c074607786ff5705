"""Reads labelled cases, from a table or from JSON lines."""

import io
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, JsonValue, ValidationError, field_validator

from botmux.content.columns import ID, QUESTION
from botmux.content.files.folder import BotFolder
from botmux.content.files.tables import Column, read_table
from botmux.content.files.validation import validation_fault
from botmux.errors import ContentError, Place
from botmux.language.folding import fold
from botmux.messages import tr

_LINES = (".jsonl", ".json")
CASE_SUFFIXES = (*_LINES, ".csv", ".tsv", ".xlsx", ".xls")
_COLUMNS = (
    Column(QUESTION.name, (*QUESTION.headers, "text", "message")),
    ID,
    Column("answer", ("答案", "values", "expected"), required=False),
    Column("bot", required=False),
)


class LabelledCase(BaseModel, frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True):
    """A message and what should answer it. With no bot, id, values or passage, nothing should."""

    text: str
    bot: str | None = None
    id: str | None = None
    # The answer holds one of these.
    values: tuple[str, ...] = ()
    # The request's, for rules and limited entries.
    metadata: dict[str, str] = {}
    # The text of a document that answers it, and the heading above that.
    passage: str | None = None
    heading: str | None = None
    # What a task should take from the message.
    slots: dict[str, JsonValue] | None = None

    @field_validator("bot")
    @classmethod
    def _as_named(cls, bot: str | None) -> str | None:
        return bot and fold(bot).rstrip(".")

    @property
    def answerable(self) -> bool:
        return bool(self.bot or self.id or self.values or self.passage)


def _from_lines(folder: BotFolder, path: Path) -> Iterator[LabelledCase]:
    for number, line in enumerate(io.StringIO(folder.read_text(path), newline=None), 1):
        try:
            if line.strip():
                yield LabelledCase.model_validate_json(line)
        except ValidationError as failure:
            error = failure.errors()[0]
            keys = "".join(f"{key} " for key in error["loc"])
            raise ContentError(Place(path.name, number, "line"), keys + validation_fault(error)) from None


def _from_table(folder: BotFolder, path: Path, need_labels: bool) -> Iterator[LabelledCase]:
    for row in read_table(folder, path, _COLUMNS):
        if need_labels and not any(map(row.has, ("id", "answer", "bot"))):
            raise ContentError(path.name, tr("it needs a column that says what is right: id, answer or bot."))
        if not row["question"]:
            raise ContentError(row.place, tr("the question is empty."))
        values = tuple(filter(None, map(str.strip, row["answer"].split("|"))))
        yield LabelledCase(text=row["question"], bot=row["bot"], id=row["id"], values=values)


def read_cases(path: Path, need_labels: bool = True) -> list[LabelledCase]:
    folder, as_lines = BotFolder(path.parent, print), path.suffix.lower() in _LINES
    cases = list(_from_lines(folder, path) if as_lines else _from_table(folder, path, need_labels))
    if not cases:
        raise ContentError(path.name, tr("there are no cases in it."))
    return cases
