"""Gives each value found in a message to one slot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from botmux.language.values.found import Found
from botmux.services.task.slots.slot import Slot


@dataclass(frozen=True, slots=True)
class Claim:
    slot: Slot
    found: Found
    strength: float


def _clash(claim: Claim, other: Claim) -> bool:
    """One stretch of text fills one slot, but "in two hours" is both a date and a time."""
    both = {claim.slot.type, other.slot.type} == {"date", "time"} and claim.found.sure and other.found.sure
    return claim.slot is other.slot or (not both and claim.found.overlaps(other.found.start, other.found.end))


def outermost(finds: Mapping[Slot, Sequence[Found]]) -> list[tuple[Slot, Found]]:
    """Drops values nested in another slot's value, like the 3 of "3 pm"."""
    covering: dict[int, int] = {}
    for found in (found for own in finds.values() for found in own if found.sure):
        for place in range(found.start, found.end):
            covering[place] = max(covering.get(place, 0), found.end - found.start)
    return [
        (slot, found)
        for slot, own in finds.items()
        for found in own
        if (found.sure and slot.type in ("date", "time")) or covering.get(found.start, 0) <= found.end - found.start
    ]


def assign(claims: Sequence[Claim]) -> dict[str, Found]:
    """Greedy, strongest first. Tied values go to tied slots in order if their counts match, and else to none."""
    won: list[Claim] = []
    ranked = sorted((claim for claim in claims if claim.strength > 0), key=lambda claim: -claim.strength)
    for _, equals in groupby(ranked, lambda claim: claim.strength):
        level = list(equals)
        for slot in dict.fromkeys(claim.slot for claim in level):
            level = [claim for claim in level if not any(_clash(claim, other) for other in won)]
            own = list({claim.found.value: claim for claim in level if claim.slot is slot}.values())
            if own and len(own) == len({claim.slot for claim in level if _clash(claim, own[0])}):
                won.append(own[0])
    return {claim.slot.name: claim.found for claim in sorted(won, key=lambda claim: claim.found.start)}
