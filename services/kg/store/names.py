"""The index of entity names: sorted hashes, mapped from disk, so that its size costs neither loading nor look-up."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from botmux.language.folding import fold
from botmux.language.stemming import singular
from botmux.language.words import units
from botmux.runtime.release.files import Ints, read_array, read_json
from botmux.services.kg.store.graph import Strings

MAX_NAME_UNITS, MAX_NAMESAKES = 40, 50
# A large prime, which makes hash collisions very unlikely.
_MODULUS = 6_789_028_800_895_810_661
# Keyed by whole names, their prefixes, their suffixes, and their typo and homophone variants.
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
    return int.from_bytes(key.encode()) % _MODULUS


def span_hashes(keys: Sequence[str], shortest: int, longest: int) -> tuple[list[tuple[int, int]], Ints]:
    """Every run of keys of a length within these, and what `hashed` gives for it when joined."""
    encoded = [key.encode() for key in keys]
    data, cuts, number = b"".join(encoded), [0, *accumulate(map(len, encoded))], int.from_bytes
    spans = [(a, b) for a in range(len(keys)) for b in range(a + shortest, min(len(keys), a + longest) + 1)]
    return spans, np.array([number(data[cuts[a] : cuts[b]]) % _MODULUS for a, b in spans], np.int64)


def deletions(key: str) -> Iterator[str]:
    """Symmetric deletion, as in SymSpell: two keys that are one typo apart share one of these."""
    yield key
    yield from (key[:at] + key[at + 1 :] for at in range(len(key)))


@dataclass(frozen=True, slots=True)
class SurfaceForm:
    """One spelling of a node: its name, that without the qualifier, or an alias."""

    node: int
    text: str
    folded: str
    keys: list[str]
    # The key units of the qualifier that it leaves out.
    qualifier: frozenset[str]


class NameIndex:
    """Written by building.names."""

    def __init__(self, folder: Path, names: Strings) -> None:
        self._names, self._forms = names, Strings(folder, "forms")
        self.form = lru_cache(4096)(self._form)
        self.nodes = read_array(folder, "form_nodes")
        about = read_json(folder / "names.json")
        self.longest: int = about["longest"]
        # Each Chinese character that sounds like one in a name, and its syllable.
        self.sounds: dict[str, str] = about["sounds"]
        self._tables = {
            name: (read_array(folder / name, "keys"), read_array(folder / name, "forms")) for name in TABLES
        }

    def _form(self, number: int) -> SurfaceForm:
        node, text = int(self.nodes[number]), self._forms[number]
        name, folded = self._names[node], fold(text)
        qualifier = key_units(fold(split_qualifier(name)[1])) if name != text else ()
        return SurfaceForm(node, text, folded, key_units(folded), frozenset(qualifier))

    def find(self, table: str, hashes: Sequence[int] | Ints) -> Iterable[tuple[int, Ints]]:
        """The place of each hash that the table has, and its forms."""
        keys, forms = self._tables[table]
        if not len(keys):
            return ()
        wanted = np.asarray(hashes, np.int64)
        firsts = keys.searchsorted(wanted)
        found = (keys.take(firsts, mode="clip") == wanted).nonzero()[0]
        if not len(found):
            return ()
        lasts = keys.searchsorted(wanted[found], "right")
        return [(at, forms[firsts[at] : last]) for at, last in zip(found.tolist(), lasts.tolist(), strict=True)]
