"""Finds the quotes that may answer a message, in the manual of the product that it is about."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from botmux.release.files import Floats
from botmux.services.reader.passages import Keyed
from botmux.services.reader.products import Naming, Products
from botmux.services.reader.question import Question
from botmux.services.reader.ranker import PASSAGES, Quote, Ranker, chances, held, word_weights
from botmux.services.reader.search import Mask, Searcher

# A message is plainly not covered if no passage that it finds has this share of its words, by rarity.
_MIN_COVERAGE = 0.25
_PASSAGES_GLANCED_AT = 2
_PLAUSIBLE = 0.3
_MAX_PRODUCTS = 4
_REFERS_BACK = re.compile(r"\b(?:it|its|they|them|their|this one)\b|它|这[个款]|该")


@dataclass(frozen=True, slots=True)
class Glance:
    """The quote that has most of a message's words, and the share of them that its passage has."""

    quote: Quote
    coverage: float

    @property
    def is_promising(self) -> bool:
        return self.coverage >= _MIN_COVERAGE


def best_chance(quotes: Sequence[Quote]) -> float:
    return float(chances([quote.score for quote in quotes])[0]) if quotes else 0.0


class Finder:
    def __init__(self, searcher: Searcher, ranker: Ranker, products: Products) -> None:
        self._searcher, self._ranker, self._products = searcher, ranker, products

    def glance(self, question: Question) -> Glance:
        """A fraction of a millisecond, since most messages that reach the reader are for other bots."""
        found = [self._searcher.passages[index] for index in self._searcher.first(question.terms, _PASSAGES_GLANCED_AT)]
        found = found or [self._searcher.passages[0]]
        weights = word_weights(question, self._searcher.rarity)
        shares = held(question.words, [keyed.whole for keyed in found]) @ weights / (weights.sum() or 1)
        keyed = found[shares.argmax()]
        return Glance(
            Quote(keyed, int((held(question.words, keyed.quotes) @ weights).argmax()), 0), float(shares.max())
        )

    def _ranked(self, question: Question, allowed: Mask | None, vector: Floats | None) -> list[Quote]:
        found = self._searcher.search(question.terms, PASSAGES, allowed, vector)
        passages: list[Keyed] = [self._searcher.passages[index] for index in found]
        return self._ranker.rank(question, passages, self._searcher.rarity) if passages else []

    def _product(self, quote: Quote) -> int | None:
        return self._products.of_file.get(quote.keyed.passage.file)

    def find(
        self, question: Question, naming: Naming, discussed: int | None, vector: Floats | None
    ) -> list[list[Quote]]:
        """One ranking, or one for each product if several have an answer and nothing says which is meant."""

        def within(products: Sequence[int], with_mentions: bool = False) -> list[Quote]:
            return self._ranked(question, self._products.allowed(products, with_mentions), vector)

        named = naming.products
        if named and naming.partial and discussed in named:
            return [within([discussed])]
        if named and (len(named) == 1 or not naming.partial):
            own = within(named)
            return [own if best_chance(own) >= _PLAUSIBLE else max(own, within(named, True), key=best_chance)]
        if not named and discussed is not None:
            own = within([discussed])
            # The subject may have changed, but not if the message points back to it.
            if best_chance(own) >= _PLAUSIBLE or _REFERS_BACK.search(question.before + question.after):
                return [own]
        return self._each_product(within(named) if named else self._ranked(question, None, vector), within)

    def _each_product(self, quotes: list[Quote], within: Callable[[Sequence[int]], list[Quote]]) -> list[list[Quote]]:
        rivals = dict.fromkeys(self._product(quote) for quote in quotes if quote.score > quotes[0].score - 2)
        products = [product for product in rivals if product is not None][:_MAX_PRODUCTS]
        if len(products) < 2 or self._product(quotes[0]) is None:
            return [quotes]
        rankings = (within([product]) for product in products)
        plausible = [one for one in rankings if best_chance(one) >= _PLAUSIBLE and self._product(one[0]) is not None]
        plausible.sort(key=best_chance, reverse=True)
        if len({one[0].text for one in plausible}) == 1:
            return plausible[:1]
        return plausible or [quotes]
