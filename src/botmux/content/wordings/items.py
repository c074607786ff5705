"""The pieces of content that can have wordings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from botmux.content.editing.entries import short_hash

# In a column's wording, it stands for the name of any row.
NAME = "{name}"
# With this many questions from staff, an entry or a task has nothing to learn from a model.
WELL_KNOWN = 16


@dataclass(frozen=True)
class Item:
    """An entry, a section of a document, a column of the graph, or a task."""

    bot: str
    # As staff know it.
    id: str
    title: str
    text: str
    # As the bot knows it, in Evidence.item.
    key: str
    # What staff wrote for customers to ask: an entry's questions, a task's examples or a section's heading.
    questions: Sequence[str]
    # Some of a column's rows, and the share of all its rows that they are.
    names: Sequence[str] = ()
    named_share: float = 1

    @cached_property
    def version(self) -> str:
        """Changes with what the item says. A column is asked about in the same words whatever its values are."""
        said = [self.bot, self.id, self.title, "" if self.names else self.text]
        # The letter keeps Excel from reading it as a number.
        return f"v{short_hash(json.dumps(said))}"

    @property
    def is_well_known(self) -> bool:
        return len(self.questions) >= WELL_KNOWN

    def filled(self, wordings: Sequence[str], times: int) -> list[tuple[str, str]]:
        """The wordings as messages, each with the row that it names. One with NAME is filled in this many times."""
        names = self.names or [""]
        found = {
            wording.replace(NAME, name := names[(place * times + turn) % len(names)]): name * (NAME in wording)
            for place, wording in enumerate(wordings)
            for turn in range(times)
        }
        return list(found.items())
