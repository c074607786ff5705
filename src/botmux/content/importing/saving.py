"""Writes an imported bot into a folder: all of it or nothing, and never over an existing file."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from botmux.content.entries import read_entries
from botmux.content.exporting import entry_table
from botmux.content.files.folder import TABLE_SUFFIXES, BotFolder
from botmux.content.files.writing import write_table
from botmux.content.files.yaml_files import YAML_SUFFIXES
from botmux.content.importing.draft import ImportedBot
from botmux.content.importing.follow_ups import fit_follow_ups
from botmux.content.out_of_scope import read_out_of_scope
from botmux.content.settings.reading import read_settings
from botmux.errors import BotmuxError, ContentError
from botmux.messages import labelled, tr
from botmux.services.task import builder as task_builder


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """A text of several lines is easier to edit as a block."""
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _write(draft: ImportedBot, root: Path) -> None:
    fit_follow_ups(draft)
    for name, entries in (("faq.csv", draft.faq), ("chitchat.csv", draft.chitchat)):
        if entries:
            write_table(root / name, *entry_table(entries, other_columns=draft.other_columns))
    for name, value in (("tasks.yaml", draft.tasks and {"tasks": draft.tasks}), ("bot.yaml", draft.settings)):
        if value:
            (root / name).write_bytes(
                yaml.dump(value, None, _Dumper, encoding="utf-8", allow_unicode=True, sort_keys=False, width=120)
            )
    for name, text in draft.documents.items():
        (root / "docs").mkdir(exist_ok=True)
        (root / "docs" / name).write_bytes(text.encode())
    if draft.out_of_scope:
        (root / "out_of_scope.txt").write_text("".join(f"{line}\n" for line in draft.out_of_scope), "utf-8")


def _read_back(draft: ImportedBot, root: Path) -> list[str]:
    """Reads the files as a build will, and says what they hold."""
    folder = BotFolder(root, lambda line: draft.report.to_do(tr("The build will warn of these."), line))
    task_builder.read(folder, read_settings(folder))
    held = []
    for stem in ("faq", "chitchat"):
        if entries := read_entries(folder, stem):
            held.append(
                tr(
                    "{stem}: {count:,} {count:entry|entries}, {questions:,} {questions:question|questions}",
                    stem=stem,
                    count=len(entries),
                    questions=sum(len(e.questions) for e in entries),
                )
            )
    declined = read_out_of_scope(folder)
    counts = (
        (tr("tasks"), len(draft.tasks)),
        (tr("documents"), len(draft.documents)),
        (tr("messages to decline"), len(declined)),
    )
    return held + [labelled(name, f"{number:,}") for name, number in counts if number]


def _refuse_clashes(staged: Path, target: Path) -> None:
    """An existing faq.xlsx also blocks faq.csv, since a build would merge the two."""
    stems = {path.stem for path in staged.glob("*.*")}
    suffixes = (*TABLE_SUFFIXES, *YAML_SUFFIXES, ".txt")
    clashes = [p.name for p in sorted(target.iterdir()) if p.stem.lower() in stems and p.suffix.lower() in suffixes]
    clashes += [f"docs/{path.name}" for path in staged.glob("docs/*") if (target / "docs" / path.name).exists()]
    if clashes:
        advice = tr("Nothing was written. Import into a new folder, and copy over what you want.")
        raise BotmuxError(tr("{target} already has {clashes}. {advice}", target=target, clashes=clashes, advice=advice))


def _copy_new(staged: Path, target: Path) -> None:
    made = []
    try:
        for path in filter(Path.is_file, sorted(staged.rglob("*"))):
            copy = target / path.relative_to(staged)
            copy.parent.mkdir(exist_ok=True)
            with copy.open("xb") as file:
                made.append(copy)
                file.write(path.read_bytes())
    except BaseException:
        for path in made:
            path.unlink()
        raise


def save(draft: ImportedBot, target: Path) -> tuple[list[str], Path]:
    """Returns a summary line for each kind of content, and the path of the full report."""
    with TemporaryDirectory() as scratch:
        staged = Path(scratch)
        _write(draft, staged)
        try:
            held = _read_back(draft, staged)
        except ContentError as error:
            raise BotmuxError(tr("nothing was written, as the bot would not build: {error}", error=error)) from None
        target.mkdir(parents=True, exist_ok=True)
        _refuse_clashes(staged, target)
        # Hidden, so that a build does not name it as unused.
        names = (f".import-report{f'-{number}' if number > 1 else ''}.txt" for number in count(1))
        report = next(name for name in names if not (target / name).exists())
        (staged / report).write_text("".join(f"{line}\n" for line in (*held, *draft.report.lines())), "utf-8")
        _copy_new(staged, target)
    return held, target / report
