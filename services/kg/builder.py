"""Reads the graph's files, and builds its part of a release."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from botmux.building.context import BuildContext, Content, Name
from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import Settings
from botmux.content.wordings.items import Item
from botmux.content.wordings.sheet import ItemWordings, read_rows, with_wordings
from botmux.errors import ContentError
from botmux.messages import tr
from botmux.runtime.bots import MAX_DESCRIBED
from botmux.runtime.release.files import write_arrays, write_json
from botmux.services.kg.answering.verbalizer import Verbalizer
from botmux.services.kg.building import tables
from botmux.services.kg.building.columns import columns_of, examples_of
from botmux.services.kg.building.facts import FactList, Facts
from botmux.services.kg.building.generation import QuestionGenerator
from botmux.services.kg.building.indexing import index
from botmux.services.kg.building.rdf import FORMATS, read_rdf
from botmux.services.kg.building.storing import step_table
from botmux.services.kg.building.weak_supervision import infer, without_coincidences
from botmux.services.kg.parsing.question import Parser
from botmux.services.kg.ranking.labels import readable
from botmux.services.kg.store.embeddings import Embeddings

# A longer value is a description, not a name.
_LONGEST_NAME = 80
_CHECKED_FROM, _CHECKED = 5000, 100
_ENOUGH_EXAMPLES = 1000


@dataclass(frozen=True)
class GraphContent(Content):
    facts: Facts
    examples: Sequence[tables.QaPair]
    warn: Callable[[str], None]
    wordings: Sequence[ItemWordings] = ()

    def texts(self) -> Iterator[str]:
        facts = self.facts
        kinds = (
            (example.question for example in self.examples),
            chain(map(readable, facts.relations), *facts.relation_aliases.values()),
            chain.from_iterable(facts.aliases.values()),
            (name for name in facts.names if len(name) <= _LONGEST_NAME),
        )
        # Interleaved, because language detection samples only the first texts.
        return filter(None, chain.from_iterable(zip_longest(*kinds)))

    def names(self) -> list[Name]:
        facts = self.facts
        starts, steps, _ = (array.tolist() for array in step_table(facts))
        return [
            Name(
                name,
                tuple(dict.fromkeys(facts.aliases.get(node, ()))),
                tuple(facts.relations[step >> 1] for step in steps[starts[node] : starts[node + 1]] if not step & 1),
                tuple(facts.relations[step >> 1] for step in steps[starts[node] : starts[node + 1]] if step & 1),
            )
            for node, name in enumerate(facts.names)
            if len(name) <= _LONGEST_NAME
        ]

    def items(self) -> Iterator[Item]:
        return columns_of(self.facts)

    def build(self, context: BuildContext) -> list[str]:
        from botmux.services.kg.building.learning import RankerTrainer  # Imports PyTorch.

        facts, settings, out = self.facts, context.settings, context.out
        context.progress(tr("indexing {count:,} {count:fact|facts}", count=len(facts.triples)))
        linker, ranker = index(facts, Parser.of(settings), out)
        embeddings, checked = self._embed(context)
        inferred = [infer(pair, linker, ranker) for pair in self.examples]
        lost = [pair.place for pair, example in zip(self.examples, inferred, strict=True) if example is None]
        problem = tr(
            "not learned from: no path of up to three facts leads from an entity of the question to the answer."
        )
        tables.warn_of_rows(self.warn, lost, problem)
        examples = without_coincidences([example for example in inferred if example])
        random.Random(settings.seed).shuffle(examples)
        generator = QuestionGenerator(
            facts, ranker.graph, Verbalizer(ranker.graph, settings.kg), settings.languages, settings.seed
        )
        worded = list(examples_of(self.wordings, facts, linker, ranker.parser))
        trainer = RankerTrainer(ranker, linker, generator, embeddings.translations, settings.seed, worded)
        learned = trainer.learn(examples, context.progress)
        learned.phrasing.save(out / "phrasing")
        write_arrays(out, weights=learned.weights)
        write_json(out / "early_stop.json", learned.early_exit)
        real = [example.links.text.original for example in examples][:MAX_DESCRIBED]
        wanted = min(
            MAX_DESCRIBED - len(real), len(real) // 8 if len(real) >= _ENOUGH_EXAMPLES else 10 * len(facts.triples)
        )
        made = generator.questions(wanted, ranker.parser.lexicon)
        write_json(out / "examples.json", {"examples": real + made, "generated": len(made) > len(real)})
        report = [
            tr(
                "{count:,} {count:fact|facts} about {subject_count:,} {subject_count:entity|entities}",
                count=len(facts.triples),
                subject_count=ranker.graph.subject_count,
            ),
            checked,
        ]
        if self.examples:
            paths = len(learned.phrasing.taught)
            report.append(
                tr(
                    "{paths:,} {paths:path|paths} learned from {count:,} of {examples:,} {examples:example|examples}",
                    paths=paths,
                    count=len(examples),
                    examples=len(self.examples),
                )
            )
        return report

    def _embed(self, context: BuildContext) -> tuple[Embeddings, str]:
        from botmux.services.kg.building.embeddings import predict_links, related_entities, train_embeddings

        facts, settings, seed = self.facts, context.settings.kg.embeddings, context.settings.seed
        context.progress(tr("training {model} embeddings", model=settings.model))
        triples = np.random.default_rng(seed).permutation(facts.triples)
        held = _CHECKED if len(triples) >= _CHECKED_FROM else 0
        embeddings = train_embeddings(triples[held:], len(facts.names), len(facts.relations), settings, seed)
        embeddings.save(context.out / "embeddings")
        write_arrays(context.out / "embeddings", related=related_entities(embeddings, np.unique(triples[:, 0])))
        if not held:
            return embeddings, tr(
                "{model} embeddings, with too few facts to hold any out for a check", model=settings.model
            )
        result = predict_links(embeddings, triples[:held], triples)
        figures = tr(
            "MRR {reciprocal_rank:.2f}, hits@10 {hits_at_10:.0%}",
            reciprocal_rank=result.reciprocal_rank,
            hits_at_10=result.hits_at_10,
        )
        return embeddings, tr(
            "{model} embeddings: filtered {figures} on {held} held-out facts",
            model=settings.model,
            figures=figures,
            held=held,
        )


def read(folder: BotFolder, settings: Settings) -> Content | None:
    found = FactList()
    sheets = [(tables.sheet_path(folder, sheet), sheet) for sheet in settings.kg.sheets]
    wide = {path for path, _ in sheets}
    readers: list[tuple[Path, Callable[[BotFolder, Path, FactList], None]]] = [
        *((path, partial(tables.read_sheet, sheet=sheet)) for path, sheet in sheets),
        *((path, tables.read_triples) for path in folder.find("kg") if path not in wide),
        *((path, read_rdf) for path in folder.find("kg", tuple(FORMATS))),
    ]
    for path, reader in readers:
        before = found.count
        reader(folder, path, found)
        if found.count == before:
            folder.warn(tr("{file} holds no facts.", file=folder.name_of(path)))
    examples = [example for path in folder.find("kg_examples") for example in tables.read_examples(folder, path)]
    if not found.nodes:
        if examples:
            raise ContentError(examples[0].place.file, tr("there are no facts to learn these for. Add kg.csv."))
        return None
    for path in folder.find("kg_aliases"):
        tables.read_aliases(folder, path, found)
    tables.add_relation_settings(folder, settings.kg, found)
    facts, rows = found.facts(), read_rows(folder)
    return GraphContent(facts, examples, folder.warn, with_wordings(columns_of(facts), rows)[0] if rows else ())
