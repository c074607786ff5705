"""Takes what identifies a person out of a text, for the conversation log."""

from collections.abc import Collection, Mapping

from botmux.language.folding import Folded, fold
from botmux.router.log.disclosures import NAMES_CREDENTIAL, disclosures
from botmux.router.log.identifiers import identifiers
from botmux.router.log.slot_values import SlotValues

PRIVATE = "[private]"
# Bounds what one turn costs to mask.
METADATA_CHARACTERS = 2000


def masked(text: str, values: SlotValues | None = None, given: Collection[str] = ()) -> str:
    """The text with identifiers, slot values and disclosures replaced by their kinds.

    `given` are the slot values that were taken from this very text. If one cannot be found in it, as a normalised date
    cannot, the whole text is hidden.
    """
    folded = fold(text)
    spans = [*identifiers(folded), *(values.places_in(folded) if values else ())]
    for value in filter(fold, given):
        if not (places := SlotValues([value]).places_in(folded)):
            return PRIVATE
        spans += places
    if not (spans := [*spans, *disclosures(folded)]):
        return text
    offsets, parts, done = Folded.of(text), list[str](), 0
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        start, end = offsets.span(start, end)
        if start >= done:
            parts += text[done:start], f"[{kind}]"
        done = max(done, end)
    return "".join(parts) + text[done:]


def masked_metadata(metadata: Mapping[str, str], values: SlotValues) -> dict[str, str]:
    """Names are masked like values. Past the limit, the longest pairs are left out."""
    kept, room = {}, METADATA_CHARACTERS
    for size, name, value in sorted((len(fold(name + value)), name, value) for name, value in metadata.items()):
        if (room := room - size) < 0:
            break
        kept[masked(name, values)] = PRIVATE if NAMES_CREDENTIAL.search(fold(name)) else masked(value, values)
    return kept
