"""Groups passages into sections, and indexes those by meaning."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

import numpy as np

from botmux.building.context import BuildContext
from botmux.content.wordings.items import Item
from botmux.language.words import word_splitter
from botmux.runtime.release.files import write_arrays
from botmux.search.retrieval.hybrid import HybridIndex
from botmux.services.reader.retrieval.passages import KeyedPassage
from botmux.services.reader.retrieval.sections import PROSE_BYTES, SECTION_BYTES, Section

# A list stays with the paragraphs on either side of it, which are its lead-in and its notes, up to this size.
_PROCEDURE_BYTES = 4400


def _divided(passages: Sequence[KeyedPassage]) -> Iterator[Sequence[KeyedPassage]]:
    """The passages under one heading, in runs that each make one reply."""
    sizes = [sum(len(quote.encode()) + 1 for quote in keyed.passage.quotes) for keyed in passages]
    # In a long document without headings, nothing says that two paragraphs are on one subject.
    usual = SECTION_BYTES if passages[0].passage.section or sum(sizes) <= SECTION_BYTES else PROSE_BYTES
    start = 0
    for end in range(1, len(passages)):
        beside_list = "list" in (passages[end - 1].passage.kind, passages[end].passage.kind)
        if sum(sizes[start : end + 1]) > (_PROCEDURE_BYTES if beside_list else usual):
            yield passages[start:end]
            start = end
    yield passages[start:]


def _sections(passages: Sequence[KeyedPassage]) -> list[Section]:
    groups = groupby(passages, lambda keyed: (keyed.passage.file, keyed.passage.headings))
    return [Section(*pair) for pair in enumerate(run for _, group in groups for run in _divided(list(group)))]


def section_items(passages: Sequence[KeyedPassage]) -> Iterator[Item]:
    """A heading's later parts are numbered, as in "guide.md > Returns (2)"."""
    parts = Counter[str]()
    for one in _sections(passages):
        parts[name := " > ".join((one.first.file, *one.first.headings))] += 1
        name += f" ({parts[name]})" * (parts[name] > 1)
        yield Item("reader", name, one.title, " ".join(one.pieces), one.key, [" ".join(one.title.split(" > ")[-2:])])


def write_sections(passages: Sequence[KeyedPassage], context: BuildContext) -> None:
    sections = _sections(passages)
    rows = [[one.heading, *(f"{one.title} {piece}" for piece in one.pieces)] for one in sections]
    write_arrays(
        context.out / "sections",
        starts_of_sections=np.array([0, *accumulate(len(section.passages) for section in sections)]),
        starts_of_rows=np.array([0, *accumulate(map(len, rows))]),
    )
    texts = [context.rewriter.prepare(text) for own in rows for text in own]
    index = HybridIndex.of(texts, context.vectors(texts), word_splitter(context.settings.languages))
    index.save(context.out / "sections")
