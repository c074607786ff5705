"""Reads the support corpus, whose format is in scripts/corpus/README.md."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

from botmux.language.detection import Language

FOLDER = Path(__file__).resolve().parent.parent / "corpus"
_BOTS = {"Q": "faq", "D": "reader", "S": "kg", "K": "task", "C": "chitchat"}
# One business in this many is kept from the tuning, so that the verifier is fitted on scores of unseen content.
_HELD_OUT = 4
# So that those include tiny ones, and some with many paraphrases.
_ALSO_HELD_OUT = {"coffee-en", "lottery-en", "barber-zh", "sharedbike-zh", "tea-zh"}
# And some user guides, minimal pairs and running text.
_ALSO_HELD_OUT |= {"sewingmachine-en", "cashier-zh", "wedding-en", "wedding-zh", "histories-en", "sciences-en"}
# Manuals whose sections are long and name many features, as real ones do.
MANUALS = ("infotainment-en", "piano-en", "deskphone-en", "evmanual-zh", "tenancy-zh", "meeting-zh")
_ALSO_HELD_OUT |= {*MANUALS}


@dataclass(frozen=True)
class Message:
    text: str
    # The number of the item that answers it, or of the one that it only resembles.
    item: int
    answerable: bool = True
    # Whether only a detail of the answer shows the match.
    by_answer: bool = False
    # What a quote from the section must hold, if the section is long.
    span: str = ""


@dataclass(frozen=True)
class Item:
    """An entry, a section, a cell of a sheet or a task."""

    bot: str
    # An entry's questions; a task's title and examples; a section's title and heading; a cell's row and header.
    names: list[str]
    text: str = ""
    urgent: bool = False


@dataclass
class Business:
    name: str
    language: Language
    items: list[Item] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    # The first header of its sheet, if it has one.
    row_kind: str = ""

    @property
    def held_out(self) -> bool:
        return crc32(self.name.encode()) % _HELD_OUT == 0 or self.name in _ALSO_HELD_OUT


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


def _items(lines: list[tuple[str, str]]) -> Iterator[Item]:
    def marked(*marks: str) -> list[str]:
        return [text for mark, text in lines if mark in marks]

    bot = _BOTS[lines[0][0].rstrip(":")]
    if bot == "kg":
        headers = _cells(lines[0][1])
        for name, *values in map(_cells, marked("R:")):
            yield from (Item(bot, [name, header], value) for header, value in zip(headers[1:], values, strict=True))
    else:
        yield Item(bot, [lines[0][1], *marked("H:", "=")], "\n".join(marked("A:", "T:")), bool(marked("!")))


def read_business(path: Path) -> Business:
    business = Business(path.stem, "zh" if path.stem.endswith("-zh") else "en")
    for block in filter(str.strip, path.read_text("utf-8").split("\n\n")):
        lines = [(mark, text.strip()) for mark, _, text in (line.partition(" ") for line in block.strip().splitlines())]
        first = len(business.items)
        business.items += _items(lines)
        business.row_kind = _cells(lines[0][1])[0] if lines[0][0] == "S:" else business.row_kind
        for mark, line in lines:
            if mark in ("+", "~", "-"):
                text, _, cell = line.partition(" => ")
                span, cell = ("", cell) if lines[0][0] == "S:" else (cell, "")
                place = [item.names for item in business.items[first:]].index(_cells(cell)) if cell else 0
                business.messages.append(Message(text, first + place, mark != "-", mark == "~", span))
    return business


def read_corpus(language: Language) -> list[Business]:
    return [read_business(path) for path in sorted(FOLDER.glob(f"*-{language}.txt"))]
