"""Fits the weights with which the graph bot ranks interpretations where a graph has few example questions or none.

    python -m scripts.train_graph_ranker services/kg/data

It reads training_questions.txt from that folder, and the sheets of the support corpus that are not held out. It writes
small_weights.json there. Each graph is tried many ways: with relations missing, with part of the lexicon hidden, with
some questions as examples, and merged with the rest. With --large it writes weights.json, for graphs of many entities,
from the questions alone and without the features of rows and cells.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from botmux.content.settings.bot import Settings
from botmux.language.detection import Language
from botmux.services.kg.answering.verbalizer import Verbalizer
from botmux.services.kg.building.calibration import RankingCase, fit_weights, ranking_cases
from botmux.services.kg.building.facts import FactList
from botmux.services.kg.building.generation import QuestionGenerator
from botmux.services.kg.building.indexing import index
from botmux.services.kg.building.phrasing import learn_words
from botmux.services.kg.building.tables import row_nouns
from botmux.services.kg.building.weak_supervision import TrainingExample, example_of
from botmux.services.kg.parsing.lexicon import Lexicon, read_attributes
from botmux.services.kg.parsing.question import Parser
from botmux.services.kg.ranking.cells import CELL_FEATURES
from botmux.services.kg.ranking.ranker import FEATURES
from botmux.services.kg.store.graph import Sheet
from scripts.verifier.corpus import read_corpus

ROUNDS, L2 = 10, 10.0
SMALL_ROUNDS, SMALL_L2 = 5, 4.0
# The corpus has many more messages for the other bots than for its sheets.
OTHERS_WEIGHT = 0.5
# The questions are few, so the fit starts from a judgement of each feature and not from 0.
PRIOR = {
    "literal": 1, "cued": 2, "complete": 0.5, "verbatim": 0.5, "similar": 1, "covered": 1.5, "cosine": 1.5, "peak": 1,
    "values": 1, "kind_agrees": 1, "kind_differs": -1, "explained": 2, "unexplained": -0.5, "strange": -1,
    "strangest": -1, "rival": -1.5, "touching": -0.5, "weakest_hop": 1, "hops": -0.3, "disorder": -3, "shares": 3,
    "back": -1.5, "back_owned": -7, "back_which": 1.5, "forth_owner": -6, "other_case": -2, "echo": 4, "bias": -6.5,
    "rarity": 1, "common": -1, "marked": 0.5, "personal": -0.5, "tells": -1, "fit": 1, "guess": -1, "echoed": 5,
    "foreign": -2, "how_to": -4, "elsewhere": -3,
    "partial": -1, "unnamed": -1, "name_share": 1, "name_score": 1, "name_meaning": 1, "name_cell": 0.5,
    "outmatched": -2, "renamed": -3, "renamed_class": -3,
    "cell_words": 1, "cell_cosine": 1, "unit": 1, "money": 1, "one_character": -2, "lacking": -3,
    "not_money": -1, "polar_amount": -0.5, "wordy": 0.5,
}  # fmt: skip


@dataclass
class Domain:
    language: str
    facts: list[tuple[str, str, str]] = field(default_factory=list)
    # The entity, the path's steps, and the question.
    questions: list[tuple[str, list[str], str]] = field(default_factory=list)


def read_domains(path: Path) -> list[Domain]:
    domains: list[Domain] = []
    subject = ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("= "):
            domains.append(Domain(line[2:]))
        elif line and line[0] != "#":
            named, relation, value, questions = (cell.strip() for cell in line.split("|"))
            subject = named or subject
            domains[-1].facts += [(subject, relation, value)] * bool(value)
            asked = (question.replace("{}", subject) for question in questions.split(" ; ") if question)
            domains[-1].questions += [(subject, relation.split(" > "), question) for question in asked]
    return domains


def cases_of(domains: Sequence[Domain], round_: int, rng: random.Random, large: bool) -> Iterator[RankingCase]:
    """One graph of these domains, altered at random."""
    found = FactList()
    names = sorted({relation for domain in domains for _, relation, _ in domain.facts})
    missing = set(rng.sample(names, len(names) // 4 * (round_ % 2)))
    for fact in (fact for domain in domains for fact in domain.facts if fact[1] not in missing):
        found.add(*fact)
    settings = Settings.model_validate({"languages": [domains[0].language]})
    # The lexicon and the questions have one author, so real questions will go beyond it more often than these.
    attributes = [attribute for attribute in read_attributes() if rng.random() > 0.35 * (round_ % 3 == 0)]
    parser, facts = replace(Parser.of(settings), lexicon=Lexicon(attributes)), found.facts()
    with tempfile.TemporaryDirectory() as folder:
        linker, ranker = index(facts, parser, Path(folder))
        if large:
            ranker.rows.by_node.clear()  # A large graph has no rows.
        examples: list[TrainingExample] = []
        for subject, hops, text in (question for domain in domains for question in domain.questions):
            steps = [(found.relations.get(step.lstrip("^")), step[0] == "^") for step in hops]
            path = tuple(2 * relation + back for relation, back in steps if relation is not None)
            known = len(path) == len(hops) and subject in found.nodes
            example = example_of(text, linker, parser, (found.nodes[subject], path) if known else None)
            examples += [replace(example, weight=3 if len(hops) > 1 or hops[0][0] == "^" else 1)]
        rng.shuffle(examples)
        if round_ % 5 >= 3:
            taught, examples = examples[: len(examples) // 3], examples[len(examples) // 3 :]
            taught = [example for example in taught if example.question]
            # Users do repeat an example's wording.
            ranker, examples = replace(ranker, phrasing=learn_words(taught)), examples + taught
        generator = QuestionGenerator(
            facts, ranker.graph, Verbalizer(ranker.graph, settings.kg), settings.languages, round_
        )
        examples += generator.examples(len(examples) // 4, linker, parser, 1)
        yield from ranking_cases(ranker, [*examples, *generator.off_topic(len(examples) // 2, linker, parser, 1)])


def corpus_cases(language: Language) -> Iterator[RankingCase]:
    """Each sheet is asked all its business's messages. Those that no cell answers should be declined."""
    parser = Parser.of(Settings.model_validate({"languages": [language]}))
    for business in read_corpus(language):
        found = FactList()
        for item in business.items:
            if item.bot == "kg":
                found.add(item.names[0], item.names[1], item.text)
        if business.held_out or not found.count:
            continue
        rows = sorted(set(found.facts().triples[:, 0].tolist()))
        found.sheets.append(Sheet(row_nouns(business.row_kind), rows, list(found.relations.values())))
        with tempfile.TemporaryDirectory() as folder:
            linker, ranker = index(found.facts(), parser, Path(folder))
            examples = []
            for message in business.messages:
                item, example = business.items[message.item], example_of(message.text, linker, parser)
                if item.bot != "kg":
                    example = replace(example, weight=OTHERS_WEIGHT)
                elif message.answerable:
                    cell = found.nodes[item.names[0]], (2 * found.relations[item.names[1]],)
                    example = replace(example, right=frozenset([cell]))
                examples.append(example)
            yield from ranking_cases(ranker, examples, missing=0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--large", action="store_true")
    options = parser.parse_args()
    domains, rng = read_domains(options.data / "training_questions.txt"), random.Random(0)
    graphs = [[domain] for domain in domains] + [[d for d in domains if d.language == one] for one in ("zh", "en")]
    made = [
        replace(case, weight=case.weight / ROUNDS)
        for round_ in range(ROUNDS if options.large else SMALL_ROUNDS)
        for graph in graphs
        for case in cases_of(graph, round_, rng, options.large)
    ]
    used = [feature for feature in FEATURES if not (options.large and feature in CELL_FEATURES)]
    prior = np.array([PRIOR.get(feature, 0) * (feature in used) for feature in FEATURES], np.float32)
    if options.large:
        weights = fit_weights(made, prior, L2, floor=0.5)
    else:
        made += [*corpus_cases("en"), *corpus_cases("zh")]
        weights = fit_weights(made, prior, SMALL_L2, floor=0)
    rounded = {feature: round(float(weights[FEATURES.index(feature)]), 3) for feature in used}
    path = options.data / ("weights.json" if options.large else "small_weights.json")
    path.write_text(json.dumps(rounded, indent=1) + "\n")
    print(f"{len(made):,} trials:", rounded)


if __name__ == "__main__":
    main()
