"""The pieces of content that can have wordings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from botmux.content.editing.entries import short_hash

# The placeholder for a row's name, in the wording of a graph's column.
NAME = "{name}"
# An entry or a task with this many questions from staff needs no model-written ones.
WELL_KNOWN = 16


@dataclass(frozen=True)
class Item:
    """An entry, a section of a document, a column of the graph, or a task."""

    bot: str
    # The id that staff see.
    id: str
    title: str
    text: str
    # The id that the bot reports, in Evidence.item.
    key: str
    # What staff wrote for customers to ask: an entry's questions, a task's examples or a section's heading.
    questions: Sequence[str]
    # For a column: a sample of its rows' names, and the share of its rows that the sample covers.
    names: Sequence[str] = ()
    named_share: float = 1

    @cached_property
    def version(self) -> str:
        """A hash of the item's content. A column's values are left out, since they do not affect its wordings."""
        said = [self.bot, self.id, self.title, "" if self.names else self.text]
        # The letter keeps Excel from reading it as a number.
        return f"v{short_hash(json.dumps(said))}"

    @property
    def is_well_known(self) -> bool:
        return len(self.questions) >= WELL_KNOWN

    def filled(self, wordings: Sequence[str], times: int) -> list[tuple[str, str]]:
        """Replaces NAME in each wording with `times` different rows' names. Returns each message with its name."""
        names = self.names or [""]
        found = {
            wording.replace(NAME, name := names[(place * times + turn) % len(names)]): name * (NAME in wording)
            for place, wording in enumerate(wordings)
            for turn in range(times)
        }
        return list(found.items())
