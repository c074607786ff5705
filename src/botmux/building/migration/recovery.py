"""Writes a bot folder from a release's parts."""

from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from json import loads
from pathlib import Path
from typing import Any

import yaml

from botmux.building.migration.documents import documents
from botmux.building.migration.files import OldRelease
from botmux.building.migration.graph import graph_tables
from botmux.building.migration.tasks import tasks
from botmux.content.files.folder import BotFolder
from botmux.content.files.writing import write_table
from botmux.content.files.yaml_files import YAML_SUFFIXES
from botmux.errors import BotmuxError
from botmux.messages import Lazy, tr
from botmux.runtime.release.files import write_json

_EDITABLE = ("faq", "chitchat")
_HEADER = ("id", "question", "answer", "follow ups", "only for", "from", "until", "exported")
# By whether the bot has Chinese.
_ENCODERS = ("sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
_LOSSES = {
    "kg": Lazy("the graph's example questions and relations' aliases"),
    "task": Lazy("the marks in tasks' examples"),
    "reader": "clicks.csv",
}


def _entry_rows(stored: dict[str, Any]) -> list[list[str]]:
    """As the sheet had them, without the live edits. A row's stamp says which edits it already holds."""
    rows, edited = [], set(stored["not_filed"])
    unedited = [entry for entry in stored["built"] if entry[0] not in edited]
    for entry_id, questions, answers, *rest in unedited + stored["only_filed"]:
        follow_ups, *limits = rest or ([], "", "", "")
        # An empty cell would take the stamp of the other rows.
        stamp = stored["stamps"].get(entry_id, stored["stamp"]) or "none" * bool(stored["stamp"] or stored["stamps"])
        rows.append([entry_id, questions[0], answers[0], "\n".join(follow_ups), *limits, stamp])
        rows += [[entry_id, text] for text in questions[1:]] + [[entry_id, "", text] for text in answers[1:]]
    return rows


def _chosen(settings: dict[str, Any], defaults: dict[str, Any], written: Any) -> dict[str, Any]:
    """Format 1 stored every setting. One at its old default takes the new one, unless bot.yaml still spells it out."""
    chosen, written = {}, written if isinstance(written, dict) else {}
    for key, value in settings.items():
        default = defaults[key]
        if isinstance(default, dict) and default.keys() - {"zh", "en"}:
            chosen[key] = _chosen(value, default, written.get(key))
        elif value != default or written.get(key) == value:
            chosen[key] = value
    return chosen


def _settings(release: OldRelease, bot_folder: Path) -> dict[str, Any]:
    defaults, written = loads((files(__package__) / "data/defaults.json").read_bytes()), None
    defaults["encoder"] = _ENCODERS["zh" in release.settings["languages"]]
    with suppress(BotmuxError, yaml.YAMLError):
        folder = BotFolder(bot_folder, print)
        written = (path := folder.find_one("bot", YAML_SUFFIXES)) and yaml.safe_load(folder.read_text(path))
    settings = _chosen(release.settings, defaults, written)
    settings["kg"].pop("sheets", None)  # Their facts are in kg.csv.
    return settings


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _write_yaml(path: Path, value: object) -> None:
    path.write_text(yaml.safe_dump(_without_nulls(value), allow_unicode=True, sort_keys=False), "utf-8")


def recover_edits(root: Path) -> list[dict[str, Any]]:
    """The live edits that fed the build."""
    release = OldRelease(root)
    edits = [edit for bot in _EDITABLE if bot in release.parts for edit in release.json(f"{bot}/entries.json")["edits"]]
    return sorted(edits, key=lambda edit: edit["number"])


def recover_content(root: Path, bot_folder: Path, out: Path, warn: Callable[[str], None]) -> None:
    """All that a reply can say comes back exactly. Some of what was only trained on does not."""
    release = OldRelease(root)
    _write_yaml(out / "bot.yaml", _settings(release, bot_folder))
    editable = [bot for bot in _EDITABLE if bot in release.parts]
    for bot in editable:
        if rows := _entry_rows(release.json(f"{bot}/entries.json")):
            write_table(out / f"{bot}.csv", _HEADER, rows)
    (out / "out_of_scope.txt").write_text("\n".join(release.questions([*editable, "router/spare"][0])[-1]), "utf-8")
    for name, (header, *table) in graph_tables(release).items() if "kg" in release.parts else ():
        write_table(out / f"{name}.csv", header, table)
    if "task" in release.parts:
        _write_yaml(out / "tasks.yaml", {"tasks": tasks(release)})
    for name, blocks in documents(release).items() if "reader" in release.parts else ():
        write_json(out / "docs" / name, blocks)
    losses = "; ".join(str(loss) for part, loss in _LOSSES.items() if part in release.parts)
    note = tr(" These may be lost or inexact: {losses}.", losses=losses) * bool(losses)
    warn(
        tr(
            "the files of release {name} have changed since, so its content is recovered from its parts.{note}",
            name=root.name,
            note=note,
        )
    )
