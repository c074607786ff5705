"""Groups passages into sections, and indexes those by meaning."""

from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np

from botmux.building.context import BuildContext
from botmux.language.words import word_splitter
from botmux.runtime.release.files import write_arrays
from botmux.search.retrieval.hybrid import HybridIndex
from botmux.services.reader.retrieval.passages import KeyedPassage
from botmux.services.reader.retrieval.sections import Section

# Encoding this many takes minutes. A larger collection is searched by words alone, unless `retrieval.dense` is set.
MAX_ENCODED = 20_000


def write_sections(passages: Sequence[KeyedPassage], context: BuildContext) -> None:
    sections: list[Section] = []
    for _, group in groupby(passages, lambda keyed: (keyed.passage.file, keyed.passage.headings)):
        whole = Section(0, list(group))
        sections += [whole] if whole.is_short else (Section(0, [keyed]) for keyed in whole.passages)
    starts = np.array([0, *accumulate(len(section.passages) for section in sections)])
    write_arrays(context.out / "sections", starts_of_sections=starts)
    if len(sections) <= MAX_ENCODED or context.settings.reader.retrieval.dense:
        texts = [context.rewriter.prepare(f"{one.title} {one.passages[0].passage.lead} {one.text}") for one in sections]
        index = HybridIndex.of(texts, context.vectors(texts), word_splitter(context.settings.languages))
        index.save(context.out / "sections")
