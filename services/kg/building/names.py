"""Writes the index of entity names."""

from array import array
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.runtime.release.files import write_arrays, write_json
from botmux.services.kg.building.facts import Facts
from botmux.services.kg.building.storing import write_strings
from botmux.services.kg.linking.typos import MAX_SOUND_UNITS, MAX_TYPO_LETTERS, MIN_SOUND_UNITS, MIN_TYPO_LETTERS
from botmux.services.kg.store.names import MAX_NAME_UNITS, TABLES, deletions, hashed, key_units, split_qualifier

_MAX_PART_UNITS = 8


@cache
def _sounds() -> dict[str, str]:
    """The fuzzy pinyin of each common character: zh/z, ch/c, sh/s, ing/in and eng/en are merged."""
    from pypinyin import lazy_pinyin  # Slow to import, and only for Chinese names.

    common = [char for char in map(chr, range(0x4E00, 0xA000)) if char.encode("gb2312", "ignore")]
    blurred = (("zh", "z"), ("ch", "c"), ("sh", "s"), ("ing", "in"), ("eng", "en"))
    sounds = dict(zip(common, lazy_pinyin(common), strict=True))
    for sharp, blurry in blurred:
        sounds = {char: sound.replace(sharp, blurry) for char, sound in sounds.items()}
    return {char: f"{sound}'" for char, sound in sounds.items()}


def _keys(pieces: list[str], is_subject: bool, is_short_form: bool) -> Iterator[tuple[str, str]]:
    """The table and key of each way to find one form."""
    key = "".join(pieces)
    yield "whole", key
    if HAN.search(key):
        if MIN_SOUND_UNITS <= len(pieces) <= MAX_SOUND_UNITS:
            yield "near", "".join(_sounds().get(piece, piece) for piece in pieces)
    elif MIN_TYPO_LETTERS <= len(key) <= MAX_TYPO_LETTERS and (is_subject or key.isalpha()):
        yield from (("near", variant) for variant in dict.fromkeys(deletions(key)))
    if is_subject and is_short_form:
        for size in range(1, min(len(pieces), _MAX_PART_UNITS)):
            yield "starts", "".join(pieces[:size])
            yield "heads", "".join(pieces[-size:])


def write_names(facts: Facts, out: Path) -> None:
    subjects = set(facts.triples[:, 0].tolist())
    forms: list[str] = []
    nodes, longest, has_chinese = array("i"), 1, False
    tables = {name: (array("q"), array("i")) for name in TABLES}
    for node, name in enumerate(facts.names):
        if len(name) > 8 * MAX_NAME_UNITS:
            continue
        short = split_qualifier(name)[0].strip()
        for form in dict.fromkeys((name, short, *facts.aliases.get(node, ()))):
            pieces = key_units(fold(form))
            if not 0 < len(pieces) <= MAX_NAME_UNITS:
                continue
            for table, key in _keys(pieces, node in subjects, form == short):
                tables[table][0].append(hashed(key))
                tables[table][1].append(len(forms))
            forms.append(form)
            nodes.append(node)
            longest, has_chinese = max(longest, len(pieces)), has_chinese or bool(HAN.search(form))
    for table, (keys, values) in tables.items():
        order = np.argsort(keys, kind="stable")
        write_arrays(out / table, keys=np.array(keys, np.int64)[order], forms=np.array(values, np.int32)[order])
    write_strings(out, "forms", forms)
    write_arrays(out, form_nodes=np.array(nodes, np.int32))
    write_json(out / "names.json", {"longest": longest, "sounds": _sounds() if has_chinese else {}})
