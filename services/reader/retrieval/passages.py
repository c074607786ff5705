"""The passages of the documents, and their file in a release."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np

from botmux.language.detection import Language
from botmux.runtime.release.files import read_array, write_arrays
from botmux.v1.answer_pb2 import Citation

Kind = Literal["text", "list", "table"]
_CACHED_PASSAGES = 1024


@dataclass(frozen=True, slots=True)
class Passage:
    """The unit of retrieval. Its quotes are the possible replies: sentences, a table's rows, or one whole list."""

    file: str
    # The document's title, or else its file's name.
    title: str
    headings: tuple[str, ...]
    kind: Kind
    quotes: tuple[str, ...]
    # The page on which each quote starts.
    pages: tuple[int, ...]
    # A table's caption and header, which say what its rows are about.
    lead: str = ""
    # The document's public address, if it gives one.
    url: str = ""

    @property
    def section(self) -> str:
        """What the passage is about, within its document."""
        return "\n".join(filter(None, (*(heading for heading in self.headings if heading != self.title), self.lead)))

    def citation(self, quote: int) -> Citation:
        return Citation(file=self.file, heading=" > ".join(self.headings), page=self.pages[quote], url=self.url)


@dataclass(frozen=True, slots=True)
class KeyedPassage:
    """A passage with the keys of its parts, as botmux.services.reader.retrieval.terms makes them."""

    passage: Passage
    language: Language
    title: str
    section: str
    quotes: tuple[str, ...]
    # Its place in the release.
    number: int = 0

    @property
    def whole(self) -> str:
        return "|".join((self.title, self.section, *self.quotes))


def write_passages(folder: Path, passages: Iterable[KeyedPassage]) -> None:
    records = [
        json.dumps(astuple(keyed)[:-1], ensure_ascii=False, separators=(",", ":")).encode() for keyed in passages
    ]
    write_arrays(folder, records=np.frombuffer(b"".join(records), np.uint8), starts=np.cumsum([0, *map(len, records)]))


class PassageFile:
    """Decodes a passage when it is asked for, so that start-up and memory do not grow with the documents."""

    def __init__(self, folder: Path) -> None:
        self._records = read_array(folder, "records")
        self._starts = read_array(folder, "starts")
        self._cached = lru_cache(_CACHED_PASSAGES)(self._decode)

    def __getitem__(self, index: int) -> KeyedPassage:
        return self._cached(index)

    def _decode(self, index: int) -> KeyedPassage:
        record = self._records[self._starts[index] : self._starts[index + 1]].tobytes()
        (file, title, headings, kind, quotes, pages, *rest), language, title_key, section_key, keys = json.loads(record)
        passage = Passage(file, title, tuple(headings), kind, tuple(quotes), tuple(pages), *rest)
        return KeyedPassage(passage, language, title_key, section_key, tuple(keys), index)
