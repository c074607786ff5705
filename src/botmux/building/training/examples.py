"""Prepares what a matcher learns from: the questions, word vectors, and the graph's names."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from botmux.building.context import BuildContext
from botmux.building.training.questions import Examples
from botmux.building.training.word_vectors import distilled_vectors, import_vectors
from botmux.language.phrases import PhraseFinder
from botmux.language.words import word_splitter
from botmux.runtime.release.store import link_tree
from botmux.search.matching.made_questions import made_questions

_MAX_NAMES = 20_000


def examples_of(entries: Sequence[Sequence[str]], context: BuildContext, ids: Sequence[str] = ()) -> Examples:
    """Prepares and encodes the questions.

    An entry with an id also gets questions that are made from its id and its own.
    """
    rows: list[tuple[str, int, bool]] = []
    for entry, (questions, entry_id) in enumerate(zip_longest(entries, ids, fillvalue="")):
        prepared = dict.fromkeys(map(context.rewriter.prepare, questions))
        rows += [(text, entry, False) for text in prepared]
        if entry_id:
            rows += [(text, entry, True) for text in made_questions(str(entry_id), prepared, context.rewriter.prepare)]
    texts, owners, made = map(list, zip(*rows, strict=True))
    split = word_splitter(context.settings.languages)
    return Examples(texts, list(map(split, texts)), context.vectors(texts), np.array(owners), np.array(made))


def add_word_vectors(folder: Path, context: BuildContext) -> Path:
    if file := context.settings.matching.word_vectors:
        import_vectors(context.bot_folder / Path(file).expanduser(), folder)
    else:
        link_tree(distilled_vectors(context.encoder, context.progress), folder)
    return folder


def graph_names(examples: Examples, context: BuildContext) -> list[tuple[str, int]]:
    """The entities that the questions name, and others of their kind, each spelling with its entity's number."""
    entities = [name for name in context.names() if name.subject_of]
    spellings = [
        (text, number)
        for number, e in enumerate(entities)
        for typed in (e.name, *e.aliases)
        if len(text := context.rewriter.prepare(typed)) > 1
    ]
    if len(entities) > _MAX_NAMES:
        # In so large a graph nearly every word is the name of something. Only long names tell.
        spellings = [(text, number) for text, number in spellings if len(text.encode()) > 11]
    if not spellings:
        return []
    finder = PhraseFinder([text for text, _ in spellings])
    named = {spellings[hit[0]][1] for text in examples.texts for hit in finder.longest(text)}
    relations = {relation for number in named for relation in entities[number].subject_of}
    alike = [number for number, entity in enumerate(entities) if not relations.isdisjoint(entity.subject_of)]
    kept = named | set(alike if len(alike) <= _MAX_NAMES // 4 else ())
    return [(text, number) for text, number in spellings if number in kept]
