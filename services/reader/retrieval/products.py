"""Decides which product's manual a message is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.language.phrases import PhraseFinder
from botmux.runtime.release.files import read_array, read_json
from botmux.services.reader.retrieval.search import Mask

# The product id of a passage that is in no manual, or of a subject that has no manual.
NO_MANUAL = -1


@dataclass(frozen=True, slots=True)
class ProductMentions:
    """The products that a message names."""

    products: tuple[int, ...]
    # The message without whole names, and without any part of one.
    rest: str
    bare: str
    # Whether it has only a word of a name, which may fit several products.
    partial: bool = False


def _without(text: str, hits: Sequence[tuple[int, int, int]]) -> str:
    for _, start, end in reversed(hits):
        text = f"{text[:start]},{text[end:]}"
    return text


class Products:
    """Written by botmux.services.reader.building.products. Names are in the form of Analysis.query."""

    def __init__(self, folder: Path) -> None:
        about = read_json(folder / "products.json")
        self.names: list[str] = about["names"]
        self.of_file: dict[str, int] = about["files"]
        self._owners = read_array(folder, "owners")
        self._mentions: list[list[int]] = about["mentions"]
        self._whole, self._of_whole = PhraseFinder(list(about["whole"])), list(about["whole"].values())
        self._words, self._of_word = PhraseFinder(list(about["words"])), list(about["words"].values())

    def named(self, query: str) -> ProductMentions:
        """The longest name wins, so that "Nova Buds Pro" is not taken for "Nova Buds"."""
        if hits := self._whole.longest(query):
            bare = _without(query, hits)
            return ProductMentions(tuple(sorted({self._of_whole[index] for index, _, _ in hits})), bare, bare)
        hits = self._words.longest(query)
        fitting = [set(self._of_word[index]) for index, _, _ in hits] or [set()]
        products = tuple(sorted(set.intersection(*fitting) or set.union(*fitting)))
        return ProductMentions(products, query, _without(query, hits), partial=True)

    def allowed(self, products: Sequence[int], with_mentions: bool = False) -> Mask:
        """All passages but those of other products' manuals. `with_mentions` keeps any that name one of these."""
        mask = np.isin(self._owners, [NO_MANUAL, *products])
        for product in products if with_mentions else ():
            mask[self._mentions[product]] = True
        return mask
