"""Writes a business as a real bot folder, and says which of a bot's candidates stands for which item."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml

from botmux.v1.answer_pb2 import Candidate
from scripts.verifier.corpus import Business, Item


def _write_rows(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def write_bot(business: Business, folder: Path, encoder: str = "") -> None:
    settings: dict[str, object] = {"languages": [business.language], "encoder": encoder}
    of = {
        bot: [(n, item) for n, item in enumerate(business.items) if item.bot == bot]
        for bot in ("faq", "chitchat", "task", "kg", "reader")
    }
    folder.mkdir(parents=True, exist_ok=True)
    for bot in filter(of.get, ("faq", "chitchat")):
        rows = [
            (f"e{n}", name, item.text or f"({n})", "yes" * item.urgent) for n, item in of[bot] for name in item.names
        ]
        _write_rows(folder / f"{bot}.csv", [("id", "question", "answer", "urgent"), *rows])
    if of["task"]:
        tasks = {
            f"e{n}": {"title": item.names[0], "examples": item.names[1:], "reply": f"({n})"} for n, item in of["task"]
        }
        (folder / "tasks.yaml").write_text(yaml.safe_dump({"tasks": tasks}, allow_unicode=True), "utf-8")
    if cells := {tuple(item.names): item.text for _, item in of["kg"]}:
        names, headers = (list(dict.fromkeys(part)) for part in zip(*cells, strict=True))
        table = ([name, *(cells.get((name, header), "") for header in headers)] for name in names)
        _write_rows(folder / "sheet.csv", [[business.row_kind, *headers], *table])
        settings["kg"] = {"sheets": [{"file": "sheet.csv", "subject": business.row_kind, "columns": headers}]}
    articles: dict[str, str] = {}
    for _, item in of["reader"]:
        heading = "".join(f"## {name}\n\n" for name in item.names[1:])
        articles[item.names[0]] = (
            f"{articles.get(item.names[0], '')}{heading}{item.text.replace(chr(10), chr(10) * 2)}\n\n"
        )
    for number, (title, text) in enumerate(articles.items()):
        (folder / "docs").mkdir(exist_ok=True)
        (folder / f"docs/{number}.md").write_text(f"# {title}\n\n{text}", "utf-8")
    (folder / "bot.yaml").write_text(yaml.safe_dump(settings, allow_unicode=True), "utf-8")


def stands_for(candidate: Candidate, number: int, item: Item, span: str = "") -> bool:
    """`span` is what a quote must hold, where the right section is not enough."""
    if candidate.bot != item.bot:
        return False
    if item.bot == "reader":
        return span in candidate.text if span else candidate.citation.heading.split(" > ")[-1] == item.names[-1]
    return candidate.id == "/".join(item.names) if item.bot == "kg" else candidate.id == f"e{number}"
