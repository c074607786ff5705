"""Builds what botmux.router.policy.wordings reads: one matcher over the wordings of all bots' content."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from botmux.building.context import BuildContext
from botmux.building.training.matcher import train_matcher
from botmux.content.settings.matching import MatchingSettings
from botmux.content.wordings.items import NAME, WELL_KNOWN
from botmux.content.wordings.sheet import ItemWordings
from botmux.language.embeddings import unit_rows
from botmux.messages import tr
from botmux.runtime.release.files import Floats, write_json
from botmux.search.evidence_text import pieces_of

# Each bar is a quantile and a floor. A text belongs to an item if its cosine to the item's centroid is above that
# quantile of the item's own texts, and above the floor. The bars are high, since the texts that the encoder places
# poorly are those that there is most to learn from.
_WORDING_BAR, _NEAR_MISS_BAR = (0.4, 0.55), (0.5, 0.65)
# A wording must also be this much nearer to the other item than to its own.
_MARGIN = 0.15
_NAMES_A_WORDING, _NAMES_A_NEAR_MISS = 5, 2
# A column's wordings say which fact is wanted, and nothing of whether the graph has the right row.
_COLUMN_WEIGHT = 0.5
_EVEN_FROM = 0.8
_CHUNK = 1024


def _nearest(vectors: Floats, centres: Floats) -> Iterator[tuple[int, float]]:
    for start in range(0, len(vectors), _CHUNK):
        cosines = vectors[start : start + _CHUNK] @ centres.T
        yield from zip(cosines.argmax(1).tolist(), cosines.max(1).tolist(), strict=True)


def sifted(found: Sequence[ItemWordings], context: BuildContext) -> list[ItemWordings]:
    """Without the wordings that fit another item better, and the near misses that an item answers."""

    def vectors(groups: Sequence[Sequence[str]]) -> tuple[Floats, list[slice]]:
        ends = np.cumsum([len(texts) for texts in groups]).tolist()
        texts = [context.rewriter.prepare(text.replace(NAME, "")) for texts in groups for text in texts]
        return context.vectors(texts), list(map(slice, [0, *ends], ends))

    own, spans = vectors(
        [
            [*one.wordings, *one.item.questions[:WELL_KNOWN], f"{one.item.title} {pieces_of(one.item.text)[0]}"]
            for one in found
        ]
    )
    sums = np.array([own[span].sum(0) for span in spans])
    # Each text is compared with the centre of its item's other texts.
    fits = [(own[span] * unit_rows(total - own[span])).sum(1) for span, total in zip(spans, sums, strict=True)]
    taken_from, answered_from = (
        [max(float(np.quantile(fit, share)), least) for fit in fits] for share, least in (_WORDING_BAR, _NEAR_MISS_BAR)
    )
    misses, miss_spans = vectors([one.near_misses for one in found])
    nearest, nearest_to_misses = list(_nearest(own, unit_rows(sums))), list(_nearest(misses, unit_rows(sums)))
    kept = []
    for number, one in enumerate(found):
        wordings = zip(one.wordings, fits[number], nearest[spans[number]], strict=False)
        near_misses = zip(one.near_misses, nearest_to_misses[miss_spans[number]], strict=True)
        kept.append(
            ItemWordings(
                one.item,
                [
                    text
                    for text, fit, (best, cosine) in wordings
                    if best == number or cosine < max(fit + _MARGIN, taken_from[best])
                ],
                [text for text, (best, cosine) in near_misses if cosine < answered_from[best]],
            )
        )
    return kept


def _messages(one: ItemWordings, texts: Sequence[str], times: int = _NAMES_A_WORDING) -> list[str]:
    return [message for message, _ in one.item.filled(texts, times)]


def routing_examples(found: Sequence[ItemWordings]) -> dict[str, list[str]]:
    """The wordings by bot, for the classifier.

    Empty unless every bot has them, or it would learn that naturally worded messages are for only some of the bots.
    """
    examples: dict[str, list[str]] = {}
    known: dict[str, list[bool]] = {}
    for one in found:
        examples.setdefault(one.item.bot, []).extend(_messages(one, one.wordings, _NAMES_A_NEAR_MISS))
        known.setdefault(one.item.bot, []).append(bool(one.wordings) or one.item.is_well_known)
    return examples if all(np.mean(flags) >= _EVEN_FROM for flags in known.values()) else {}


def write_wordings(found: Sequence[ItemWordings], out_of_scope: Sequence[str], context: BuildContext) -> None:
    """An item with no wordings is in the matcher too, so that its messages are not taken for a neighbour's."""
    entries = [_messages(one, [*one.item.questions[:WELL_KNOWN], *one.wordings]) for one in found]
    rejects = [*out_of_scope, *(text for one in found for text in _messages(one, one.near_misses, _NAMES_A_NEAR_MISS))]
    matching = MatchingSettings(word_vectors=context.settings.matching.word_vectors)
    plain = replace(context, settings=context.settings.model_copy(update={"matching": matching}))
    train_matcher(entries, context.out / "wordings", plain, rejects, made=True)

    def weight(one: ItemWordings) -> float:
        if not one.wordings or one.item.is_well_known:
            return 0
        return _COLUMN_WEIGHT * one.item.named_share if one.item.names else 1

    write_json(context.out / "wordings/items.json", [(one.item.bot, one.item.key, weight(one)) for one in found])


def report_of(found: Sequence[ItemWordings], kept: Sequence[ItemWordings]) -> str:
    wordings, near_misses = sum(len(one.wordings) for one in kept), sum(len(one.near_misses) for one in kept)
    dropped = sum(len(one.wordings) + len(one.near_misses) for one in found) - wordings - near_misses
    return tr(
        "{wordings:,} {wordings:wording|wordings} for {count:,} of {kept:,} {kept:item|items}, and {near_misses:,}"
        " near misses. Dropped {dropped:,} that fit other content better",
        wordings=wordings,
        count=sum(bool(one.wordings) for one in kept),
        kept=len(kept),
        near_misses=near_misses,
        dropped=dropped,
    )
