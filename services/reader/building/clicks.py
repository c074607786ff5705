"""Reads clicks.csv: questions, and the answers in the documents that people chose for them."""

from collections.abc import Sequence
from dataclasses import dataclass

from botmux.content.files.folder import BotFolder
from botmux.content.files.tables import Column, read_table
from botmux.errors import ContentError
from botmux.language.folding import fold
from botmux.language.phrases import PhraseFinder
from botmux.messages import tr
from botmux.services.reader.retrieval.passages import Passage

_COLUMNS = (
    Column("question", ("问题", "query")),
    Column("answer", ("答案",)),
    Column("file", ("文件", "document"), required=False),
)
# Words that are in more passages than this do not say which was chosen.
_MAX_PASSAGES = 5


@dataclass(frozen=True, slots=True)
class Click:
    question: str
    passages: tuple[int, ...]


def read_clicks(folder: BotFolder, passages: Sequence[Passage]) -> list[Click]:
    rows = [row for path in folder.find("clicks") for row in read_table(folder, path, _COLUMNS)]
    for row in rows:
        if not fold(row["question"]) or not fold(row["answer"]):
            raise ContentError(row.place, tr("it needs both a question and an answer."))
    holding: dict[str, list[int]] = {fold(row["answer"]): [] for row in rows}
    finder, lists = PhraseFinder(list(holding)), list(holding.values())
    for index, passage in enumerate(passages if rows else ()):
        for number in {number for number, _, _ in finder.every(fold(" ".join(passage.quotes)).replace("。 ", "。"))}:
            lists[number].append(index)
    clicks = []
    for row in rows:
        file = fold(row["file"]).replace("\\", "/").removeprefix("docs/")
        found = [index for index in holding[fold(row["answer"])] if file in ("", fold(passages[index].file))]
        if 0 < len(found) <= _MAX_PASSAGES:
            clicks.append(Click(row["question"], tuple(found)))
        else:
            folder.warn(
                tr(
                    "{place} was not used: its answer is in {count} {count:passage|passages}. Quote a sentence of one.",
                    place=row.place,
                    count=len(found),
                )
            )
    return clicks
