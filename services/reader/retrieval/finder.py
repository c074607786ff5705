"""Finds the quotes that may answer a message, in the manual of the product that it is about."""

from collections.abc import Sequence

from botmux.language.lexicon.pronouns import THING_PRONOUN
from botmux.runtime.release.files import Floats
from botmux.services.reader.retrieval.passages import KeyedPassage
from botmux.services.reader.retrieval.products import ProductMentions, Products
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import PASSAGES, Quote, QuoteRanker, held, probabilities
from botmux.services.reader.retrieval.search import Mask, Searcher
from botmux.services.reader.retrieval.terms import LIGHT_KEYS

# Early exit: quotes are ranked only if some top passage has this IDF-weighted share of its words.
_MIN_COVERAGE = 0.3
_PASSAGES_GLANCED_AT = 2
_PLAUSIBLE = 0.3
# Another product's answer is a rival if its word coverage is at least this share of the best one's.
_RIVAL = 0.9
# The user is asked to choose only if the choice is this likely to lead to an answer.
_WORTH_ASKING = 0.5
_MAX_PRODUCTS = 8


def best_probability(quotes: Sequence[Quote]) -> float:
    return float(probabilities([quote.score for quote in quotes])[0]) if quotes else 0.0


class Finder:
    def __init__(self, searcher: Searcher, ranker: QuoteRanker, products: Products) -> None:
        self._searcher, self._ranker, self._products = searcher, ranker, products

    def is_promising(self, question: ReaderQuery) -> bool:
        """A sub-millisecond check of the words, since most messages that reach the reader are for other bots."""
        found = [self._searcher.passages[index] for index in self._searcher.first(question.terms, _PASSAGES_GLANCED_AT)]
        if not found or LIGHT_KEYS.issuperset(question.words):
            return False
        weights = self._searcher.rarity.of_words(question.words)
        shares = held(question.words, [keyed.whole for keyed in found]) @ weights / (weights.sum() or 1)
        return bool(shares.max() >= _MIN_COVERAGE)

    def _ranked(self, question: ReaderQuery, allowed: Mask | None, vector: Floats | None) -> list[Quote]:
        found = self._searcher.search(question.terms, PASSAGES, allowed, vector)
        passages: list[KeyedPassage] = [self._searcher.passages[index] for index in found]
        return self._ranker.rank(question, passages, self._searcher.rarity) if passages else []

    def _product(self, keyed: KeyedPassage) -> int | None:
        return self._products.of_file.get(keyed.passage.file)

    def find(
        self, question: ReaderQuery, mentioned: ProductMentions, discussed: int | None, vector: Floats | None
    ) -> list[list[Quote]]:
        """One ranking, or one for each product if several have an answer and nothing says which is meant."""

        def within(products: Sequence[int], with_mentions: bool = False) -> list[Quote]:
            return self._ranked(question, self._products.allowed(products, with_mentions), vector)

        named = mentioned.products
        if named and mentioned.partial and discussed in named:
            return [within([discussed])]
        if named and (len(named) == 1 or not mentioned.partial):
            own = within(named)
            return [own if best_probability(own) >= _PLAUSIBLE else max(own, within(named, True), key=best_probability)]
        if not named and discussed is not None:
            own = within([discussed])
            # The subject may have changed, but not if the message points back to it.
            if best_probability(own) >= _PLAUSIBLE or THING_PRONOUN.search(question.before + question.after):
                return [own]
        allowed = self._products.allowed(named) if named else None
        quotes = self._ranked(question, allowed, vector)
        if not quotes or self._product(quotes[0].keyed) is None:
            return [quotes]
        found = self._searcher.search(question.terms, 3 * _MAX_PRODUCTS, allowed, vector)
        owners = dict.fromkeys(self._product(self._searcher.passages[index]) for index in found)
        products = [product for product in owners if product is not None][:_MAX_PRODUCTS]
        return self._rivals(question, [within([product]) for product in products]) or [quotes]

    def _rivals(self, question: ReaderQuery, rankings: list[list[Quote]]) -> list[list[Quote]]:
        """Those whose best quote is from the product's own manual and fits as well as any, if there are several."""
        own = [
            one for one in rankings if best_probability(one) >= _PLAUSIBLE and self._product(one[0].keyed) is not None
        ]
        keys = ["|".join((best.keyed.title, best.keyed.section, best.keyed.quotes[best.index])) for best, *_ in own]
        fits = held(question.words, keys) @ self._searcher.rarity.of_words(question.words)
        rivals = [quotes for quotes, fit in zip(own, fits, strict=True) if fit >= _RIVAL * fits.max()]
        rivals.sort(key=best_probability, reverse=True)
        return rivals if len(rivals) > 1 and best_probability(rivals[0]) >= _WORTH_ASKING else []
