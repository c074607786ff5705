"""Fits the weights with which the graph bot ranks readings where a graph has few example questions or none.

    python scripts/train_graph_ranker.py services/kg/data

It reads training_questions.txt from that folder, and writes weights.json there. Each small graph is tried many ways:
with relations missing, with part of the lexicon hidden, with some questions as examples, and merged with the rest.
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
from botmux.services.kg.answering.sentences import Speaker
from botmux.services.kg.building.calibration import Trial, fit_weights, trials
from botmux.services.kg.building.facts import FactList
from botmux.services.kg.building.generation import Generator
from botmux.services.kg.building.indexing import index
from botmux.services.kg.building.inference import Lesson, lesson_of
from botmux.services.kg.building.phrasing import learn_words
from botmux.services.kg.parsing.lexicon import Lexicon, read_attributes
from botmux.services.kg.parsing.question import Parser
from botmux.services.kg.ranking.ranker import FEATURES

ROUNDS, STIFFNESS = 10, 10.0
# The questions are few, so the fit starts from a judgement of each feature and not from 0.
PRIOR = {
    "literal": 1, "cued": 2, "complete": 0.5, "verbatim": 0.5, "similar": 1, "covered": 1.5, "cosine": 1.5, "peak": 1,
    "values": 1, "kind_agrees": 1, "kind_differs": -1, "explained": 2, "unexplained": -0.5, "strange": -1,
    "strangest": -1, "rival": -1.5, "touching": -0.5, "weakest_hop": 1, "hops": -0.3, "disorder": -3, "shares": 3,
    "back": -1.5, "back_owned": -7, "back_which": 1.5, "forth_owner": -6, "other_case": -2, "echo": 4, "bias": -6.5,
    "rarity": 1, "common": -1, "marked": 0.5, "personal": -0.5, "tells": -1, "fit": 1, "guess": -1, "echoed": 5,
    "foreign": -2, "how_to": -4, "elsewhere": -3,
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


def tried(domains: Sequence[Domain], round_: int, chance: random.Random) -> Iterator[Trial]:
    """One graph of these domains, altered at random."""
    found = FactList()
    names = sorted({relation for domain in domains for _, relation, _ in domain.facts})
    missing = set(chance.sample(names, len(names) // 4 * (round_ % 2)))
    for fact in (fact for domain in domains for fact in domain.facts if fact[1] not in missing):
        found.add(*fact)
    settings = Settings.model_validate({"languages": [domains[0].language]})
    # The lexicon and the questions have one author, so real questions will go beyond it more often than these.
    attributes = [attribute for attribute in read_attributes() if chance.random() > 0.35 * (round_ % 3 == 0)]
    parser, facts = replace(Parser.of(settings), lexicon=Lexicon(attributes)), found.facts()
    with tempfile.TemporaryDirectory() as folder:
        linker, ranker = index(facts, parser, Path(folder))
        lessons: list[Lesson] = []
        for subject, path, text in (question for domain in domains for question in domain.questions):
            steps = [(found.relations.get(step.lstrip("^")), step[0] == "^") for step in path]
            route = tuple(2 * relation + back for relation, back in steps if relation is not None)
            known = len(route) == len(path) and subject in found.nodes
            lesson = lesson_of(text, linker, parser, (found.nodes[subject], route) if known else None)
            lessons += [replace(lesson, weight=3 if len(path) > 1 or path[0][0] == "^" else 1)]
        chance.shuffle(lessons)
        if round_ % 5 >= 3:
            taught, lessons = lessons[: len(lessons) // 3], lessons[len(lessons) // 3 :]
            taught = [lesson for lesson in taught if lesson.question]
            # Users do repeat an example's wording.
            ranker, lessons = replace(ranker, phrasing=learn_words(taught)), lessons + taught
        generator = Generator(facts, ranker.graph, Speaker(ranker.graph, settings.kg), settings.languages, round_)
        lessons += generator.lessons(len(lessons) // 4, linker, parser, 1)
        yield from trials(ranker, [*lessons, *generator.strays(len(lessons) // 2, linker, parser, 1)])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("data", type=Path)
    data = arguments.parse_args().data
    domains, chance = read_domains(data / "training_questions.txt"), random.Random(0)
    graphs = [[domain] for domain in domains] + [[d for d in domains if d.language == one] for one in ("zh", "en")]
    made = [trial for round_ in range(ROUNDS) for graph in graphs for trial in tried(graph, round_, chance)]
    prior = np.array([PRIOR.get(feature, 0) for feature in FEATURES], np.float32)
    weights = fit_weights([replace(trial, weight=trial.weight / ROUNDS) for trial in made], prior, STIFFNESS, True)
    rounded = {feature: round(weight, 3) for feature, weight in zip(FEATURES, weights.tolist(), strict=True)}
    (data / "weights.json").write_text(json.dumps(rounded, indent=1) + "\n")
    print(f"{len(made):,} trials:", rounded)


if __name__ == "__main__":
    main()
