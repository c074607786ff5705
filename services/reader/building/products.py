"""Finds the documents that are manuals for products, and what each product is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from botmux.building.context import Name
from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.language.phrases import PhraseFinder
from botmux.language.words import units
from botmux.runtime.release.files import write_arrays, write_json
from botmux.services.reader.building.structure import title_of_file
from botmux.services.reader.retrieval.passages import KeyedPassage
from botmux.services.reader.retrieval.products import NO_MANUAL
from botmux.services.reader.retrieval.terms import FUNCTION_KEYS, key_of

_KIND = r"(?:(?:user|owner|instruction|product|quick[ -]?start|setup|operating)(?:['’]?s)? )"
_MANUAL = re.compile(
    rf"[\s:：,–—-]{{0,3}}(?:\b(?:{_KIND}*(?:manual|datasheet)|{_KIND}+(?:guide|handbook|instructions))\b"
    r"|(?:使用|用[户戶]|[产產]品|操作|快速|[办辦][事理]|服[务務])+(?:[说說]明[书書]?|手[册冊]|指南)|[说說]明[书書])"
    r"(?: for (?:the |your )?)?(?:[ (（]*v?\d+(?:\.\d+)*[)）]?$)?[\s:：,–—-]*",
    re.I,
)
# Documents are alike if this share of their headings or of their sentences is also in others.
_SHARED_HEADINGS, _SHARED_SENTENCES = 0.5, 0.25


def subject_of(title: str, file: str) -> str:
    """What a document is about. Where its title is only "User manual", its file's name says."""
    subjects = (" ".join(_MANUAL.sub(" ", name).split()) for name in (title, title_of_file(file)))
    return next(filter(None, subjects), title)


def _alike(passages: Sequence[KeyedPassage], subjects: dict[str, str]) -> set[str]:
    headings: dict[str, set[str]] = defaultdict(set)
    sentences: dict[str, set[str]] = defaultdict(set)
    for keyed in passages:
        subject = subjects[keyed.passage.file]
        headings[subject].update(filter(None, [keyed.section]))
        sentences[subject].update(quote.replace(subject, "") for quote in keyed.passage.quotes)
    alike = set()
    for parts, share in ((headings, _SHARED_HEADINGS), (sentences, _SHARED_SENTENCES)):
        counts = Counter(part for own in parts.values() for part in own)
        for subject, own in parts.items():
            if sum(counts[part] > 1 for part in own) >= max(2, share * len(own)):
                alike.add(subject)
    return alike


def _words(name: str) -> list[str]:
    """The parts that may stand for a name: its spelled words, and a Chinese name's first two characters."""
    parts = [name[:2]] if HAN.match(name) else []
    parts += [unit for unit in units(name) if not HAN.match(unit) and not unit.isdigit()]
    return [part for part in parts if len(part) > 1 and key_of(part) not in FUNCTION_KEYS]


def write_products(
    folder: Path, passages: Sequence[KeyedPassage], graph: Callable[[], Sequence[Name]], prepare: Callable[[str], str]
) -> list[str]:
    """A document is a manual if its title says so, or if it is laid out or worded like another."""
    titles = {keyed.passage.file: keyed.passage.title for keyed in passages}
    subjects = {file: subject_of(title, file) for file, title in titles.items()}
    alike = _alike(passages, subjects)
    manuals = {
        file: s for file, s in subjects.items() if (_MANUAL.search(titles[file]) or s in alike) and units(fold(s))
    }
    # The graph's spelling is the one that other bots know the product by.
    entities = {fold(one): name for name in (graph() if manuals else ()) for one in (*name.aliases, name.name)}
    known = {file: entities.get(fold(subject), Name(subject)) for file, subject in manuals.items()}
    products = {prepare(name.name): name for name in known.values()}
    numbers = {key: number for number, key in enumerate(products)}
    files = {file: numbers[prepare(name.name)] for file, name in known.items()}
    whole = {prepare(alias): numbers[key] for key, name in products.items() for alias in name.aliases} | numbers
    words: dict[str, set[int]] = defaultdict(set)
    for key, number in numbers.items():
        for word in _words(key):
            words[word].add(number)

    owners = [files.get(keyed.passage.file, NO_MANUAL) for keyed in passages]
    mentions: list[list[int]] = [[] for _ in products]
    names, parts, listed, common = PhraseFinder(list(numbers)), PhraseFinder(list(words)), list(words), set()
    for index, (keyed, owner) in enumerate(zip(passages, owners, strict=True)):
        if owner == NO_MANUAL:
            continue
        text = prepare(" ".join((keyed.passage.section, *keyed.passage.quotes)))
        mentioned = {number for number, _, _ in names.longest(text)}
        for number in mentioned - {owner}:
            mentions[number].append(index)
        # "Bulb" does not name the Ember Smart Bulb if the lamps' manuals speak of their bulbs.
        used = (listed[number] for number, _, _ in parts.every(text))
        common |= {word for word in used if not words[word] & {owner, *mentioned}}
    telling = {word: sorted(fitting) for word, fitting in words.items() if word not in common}
    spelled = [name.name for name in products.values()]
    about = {"names": spelled, "files": files, "mentions": mentions, "whole": whole, "words": telling}
    write_json(folder / "products.json", about)
    write_arrays(folder, owners=np.array(owners, np.int32))
    return spelled
