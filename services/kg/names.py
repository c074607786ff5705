"""The index of entity names: sorted hashes, mapped from disk, so that its size costs neither loading nor look-up."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from zlib import adler32, crc32

import numpy as np

from botmux.release.files import Ints, read_array, read_json
from botmux.services.kg.graph import Strings
from botmux.services.kg.vocabulary import singular
from botmux.text.words import units

MAX_NAME_UNITS = 40
# Whole names; their first words; their last words; what a slip of the finger or of the ear makes of them.
TABLES = ("whole", "starts", "heads", "near")
_QUALIFIED = re.compile(r"(.+?)\s*[(（\[【]([^(（]+)[)）\]】](.*)", re.DOTALL)


def split_qualifier(name: str) -> tuple[str, str]:
    """Mercury (planet) gives Mercury and planet."""
    match = _QUALIFIED.fullmatch(name)
    return (match[1] + match[3], match[2]) if match else (name, "")


def key_units(folded: str) -> list[str]:
    """A name's key is these, joined: spaces, punctuation and plurals do not count."""
    return [singular(unit) for unit in units(folded)]


def hashed(key: str) -> int:
    data = key.encode()
    return crc32(data) << 31 ^ adler32(data)


def deletions(key: str) -> Iterator[str]:
    """Two keys that are one slip apart have one of these in common."""
    yield key
    yield from (key[:at] + key[at + 1 :] for at in range(len(key)))


class NameIndex:
    """A form is one spelling of a node: its name, that without the qualifier, or an alias."""

    def __init__(self, folder: Path) -> None:
        self.forms = Strings(folder, "forms")
        self.nodes = read_array(folder, "form_nodes")
        about = read_json(folder / "names.json")
        self.longest: int = about["longest"]
        # Each Chinese character that sounds like one in a name, and its syllable.
        self.sounds: dict[str, str] = about["sounds"]
        self._tables = {name: (read_array(folder, f"{name}_keys"), read_array(folder, name)) for name in TABLES}

    def find(self, table: str, hashes: Sequence[int] | Ints) -> Iterable[tuple[int, Ints]]:
        """The place of each hash that the table has, and its forms."""
        keys, forms = self._tables[table]
        if not len(keys):
            return ()
        wanted = np.asarray(hashes, np.int64)
        firsts = keys.searchsorted(wanted)
        found = np.flatnonzero(keys.take(firsts, mode="clip") == wanted)
        lasts = keys.searchsorted(wanted[found], "right")
        return [(at, forms[firsts[at] : last]) for at, last in zip(found.tolist(), lasts.tolist(), strict=True)]
