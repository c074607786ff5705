import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botmux.content.settings.kg import EmbeddingSettings
from botmux.language.values.quantities import measure
from botmux.runtime.release.files import checksums
from botmux.services.kg.building.embeddings import predict_links, related_entities, train_embeddings
from botmux.services.kg.parsing.bounds import find_bounds
from botmux.services.kg.store.embeddings import Embeddings

SHIPS = [
    f"Vessel {a}{b}" for a in ("Ar", "Bel", "Cor", "Dun", "El", "Fal") for b in ("dan", "mir", "vex", "toth", "lun")
]
PORTS = [f"Port {name}" for name in ("Ansk", "Brel", "Covo", "Drum", "Eske", "Fyn", "Gorl", "Hult", "Isk", "Jarn")]
FLAGS = ["Norland", "Sudland", "Ostland", "Westland", "Midland"]


def port_of(ship):
    return PORTS[SHIPS.index(ship) % 10]


def flag_of(port):
    return FLAGS[PORTS.index(port) % 5]


# The relations' names say nothing, so only the examples can teach them.
WORDINGS = {
    "where does {} tie up": lambda ship: [port_of(ship)],
    "who is at the helm of {}": lambda ship: [f"Captain {ship[7:]}son"],
    "under which flag does {} sail": lambda ship: [flag_of(port_of(ship))],
    "what ships moor beside {}": lambda ship: [s for s in SHIPS if port_of(s) == port_of(ship) and s != ship],
    "who commands the ships moored beside {}": lambda ship: [
        f"Captain {s[7:]}son" for s in SHIPS if port_of(s) == port_of(ship) and s != ship
    ],
}


@pytest.fixture(scope="module")
def files():
    rows = [f"{ship},p1,{port_of(ship)}\n{ship},p2,Captain {ship[7:]}son\n" for ship in SHIPS]
    rows += [f"{ship},length,{40 + number} m\n" for number, ship in enumerate(SHIPS)]
    rows += [f"{port},p3,{flag_of(port)}\n" for port in PORTS] + ["Vessel Lone,p2,Captain Solo\n"]
    examples = [f"{q.format(ship)},{'|'.join(answer(ship))}\n" for q, answer in WORDINGS.items() for ship in SHIPS[:24]]
    return {
        "kg.csv": "subject,relation,object\n" + "".join(rows),
        "kg_examples.csv": "question,answer\n" + "".join(examples) + "where does Vessel Ardan tie up,Atlantis\n",
    }


@pytest.fixture(scope="module")
def fleet(graph_of, files):
    return graph_of(files)


@pytest.mark.parametrize("wording", WORDINGS)
def test_paths_are_inferred_from_questions_and_answers_alone(fleet, wording):
    for ship in SHIPS[24:]:
        assert sorted(fleet.values(wording.format(ship))) == sorted(WORDINGS[wording](ship))


def test_a_relation_with_no_examples_is_still_found_by_its_name(fleet):
    assert fleet.values("what is the length of Vessel Ardan") == ["40 m"]
    assert fleet.values("how long is Vessel Ardan") == ["40 m"]


@pytest.mark.parametrize(
    "text", ["where does Vessel Lone tie up", "under which flag does Vessel Lone sail", "sink Vessel Ardan"]
)
def test_learning_does_not_make_it_guess(fleet, text):
    assert fleet.values(text) is None


def test_an_example_that_no_path_explains_is_named(fleet):
    assert [warning.partition(":")[0] for warning in fleet.warnings] == ["kg_examples.csv, row 122"]
    assert fleet.report[-1] == "5 paths learned from 120 of 121 examples"


def test_the_same_content_gives_the_same_files_but_for_the_store_s(graph_of, files, fleet):
    first, second = (
        {name: digest for name, digest in checksums(bot.out).items() if not name.startswith("store/")}
        for bot in (fleet, graph_of(files))
    )
    assert first == second


def test_serving_imports_nothing_of_training():
    code = "import sys, botmux.services.kg.engine; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "botmux.services.kg.store.graph" in modules
    assert not {"torch", "scipy", "faiss", "botmux.content.files", "botmux.services.kg.building"} & set(modules)


def clustered():
    """200 things in 10 groups. A thing has its group's value of each of four relations."""
    triples = [(thing, r, 200 + 10 * r + thing % 10) for thing in range(200) for r in range(4)]
    random.Random(0).shuffle(triples)
    return np.array(triples)


@pytest.mark.parametrize("model", ["transe", "transh", "transr"])
def test_each_embedding_predicts_held_out_links_and_groups_like_entities(model):
    triples = clustered()
    embeddings = train_embeddings(triples[40:], 240, 4, EmbeddingSettings(model=model), seed=0)
    assert predict_links(embeddings, triples[:40], triples).reciprocal_rank > 0.5
    related = related_entities(embeddings, np.arange(200))
    assert np.mean([other % 10 == thing % 10 for thing in range(200) for other in related[thing] if other >= 0]) > 0.9


def test_link_prediction_leaves_out_the_other_true_answers():
    line = np.array([[0.0], [1.0], [1.2], [5.0]], np.float32)
    embeddings = Embeddings(line, np.array([[1.0]], np.float32), np.empty((0, 0, 0), np.float32))
    held = np.array([[0, 0, 2]])
    assert predict_links(embeddings, held, held).reciprocal_rank == (1 / 2 + 1) / 2
    assert predict_links(embeddings, held, np.array([[0, 0, 1], [0, 0, 2]])).reciprocal_rank == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1,299.50", ("dollar", 1299.5)),
        ("约1.5万元", ("yuan", 15_000)),
        ("1,5 kg", ("mass", 1500)),
        ("两年", ("duration", 2 * 525_600)),
        ("-5 °c", ("celsius", -5)),
        ("2024年3月5日", ("date", 2024.0305)),
        ("e27", None),
        ("3 to 5 days", None),
        ("三亚", None),
    ],
)
def test_a_value_is_measured_only_if_it_is_one_quantity(text, expected):
    found = measure(text)
    assert (found and (found.dimension, pytest.approx(found.value))) == expected


@given(st.integers(1, 10**5), st.integers(1, 10**5))
def test_a_bound_holds_across_units(limit, grams):
    value = measure(f"{grams / 1000} kg").value
    for text, holds in ((f"under {limit} g", grams < limit), (f"{limit}克以上", grams >= limit)):
        assert find_bounds(text)[0].admits(value) == holds
