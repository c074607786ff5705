"""Tells which product a source is from, and reads it into a draft."""

import os
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from botmux.content.entries import SheetEntry, filed_of, read_sheets
from botmux.content.files.archives import unpack
from botmux.content.files.folder import TABLE_SUFFIXES, BotFolder
from botmux.content.files.yaml_files import YAML_SUFFIXES
from botmux.content.importing.draft import ImportedBot
from botmux.content.importing.qna.companions import add_companions
from botmux.content.importing.qna.convert import add_pairs
from botmux.content.importing.qna.markdown import read_qna_files
from botmux.content.importing.qna.sheets import is_export, read_export
from botmux.content.importing.rasa.convert import add_project
from botmux.content.importing.rasa.project import read_project
from botmux.errors import BotmuxError
from botmux.messages import Lazy, tr

# A placeholder that never resolves. Until it is replaced, the bot says that the request did not go through.
NO_WEBHOOK = "https://example.invalid"
_WANTED = Lazy("Name a Rasa 2 or 3 project, QnA Maker's .zip, .qna, .tsv or .xlsx files, or an https:// address.")


def _with_suffix(paths: list[Path], *suffixes: str) -> list[Path]:
    return [path for path in paths if path.suffix.lower() in suffixes]


def _read_plain_sheets(draft: ImportedBot, folder: BotFolder, paths: list[Path]) -> None:
    def unanswered(entry: SheetEntry) -> None:
        draft.report.lost(tr("Questions with no answer."), f"{entry.place}: {next(iter(entry.questions), '')[:80]}")

    filed = filed_of(read_sheets(folder, paths, one_answer=True, unanswered=unanswered))
    draft.faq += filed.entries.values()
    draft.other_columns += filed.other_columns


def _read_questions(draft: ImportedBot, folder: BotFolder, paths: list[Path], limits: Collection[str] | None) -> None:
    exports = [path for path in _with_suffix(paths, *TABLE_SUFFIXES, ".txt") if is_export(folder, path)]
    pairs = list(read_qna_files(folder, _with_suffix(paths, ".qna"), draft))
    pairs += (pair for path in exports for pair in read_export(folder, path, draft.report))
    add_pairs(draft, pairs, limits)
    companions = add_companions(draft, folder, sorted(set(paths) - set(exports))) if exports else []
    sheets = [] if pairs or companions else _with_suffix(paths, *TABLE_SUFFIXES)
    _read_plain_sheets(draft, folder, sheets)
    for path in sorted(set(paths) - {*exports, *companions, *sheets, *_with_suffix(paths, ".qna", *YAML_SUFFIXES)}):
        remark = tr(
            "Files that could not be read as QnA Maker's. Import a table by itself to read it, or to see why not."
        )
        draft.report.lost(remark, folder.name_of(path))


def _read(path: Path, webhook: str, limits: Collection[str] | None) -> ImportedBot:
    draft = ImportedBot()
    root = path if path.is_dir() else path.parent
    folder = BotFolder(root, lambda line: draft.report.lost(tr("Parts of tables."), line))
    paths = folder.files if path.is_dir() else [path]
    if _with_suffix(paths, *YAML_SUFFIXES) and (project := read_project(folder, paths, draft.report)).intents:
        add_project(draft, project, webhook)
    else:
        _read_questions(draft, folder, paths, limits)
    return draft


def read_source(source: Path, webhook: str = NO_WEBHOOK, limits: Collection[str] | None = None) -> ImportedBot:
    """`webhook` is for Rasa's custom actions, and `limits` for QnA Maker's metadata."""
    if not source.exists():
        raise BotmuxError(tr("there is no {source}. {wanted}", source=source, wanted=_WANTED))
    path = Path(os.path.normpath(source.absolute()))
    with TemporaryDirectory() as scratch:
        zipped = path.is_file() and path.suffix.lower() == ".zip"
        draft = _read(unpack(path, Path(scratch)) if zipped else path, webhook, limits)
    if not (draft.faq or draft.chitchat or draft.tasks or draft.documents):
        raise BotmuxError(
            "\n".join(
                (
                    tr("{source} has no question with an answer. {wanted}", source=source, wanted=_WANTED),
                    *draft.report.lines(5),
                )
            )
        )
    return draft
