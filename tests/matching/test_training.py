from itertools import product

import numpy as np
import pytest
import torch
from sklearn.svm import LinearSVC
from support import LoneBot, write_files

from botmux.building.training import own_networks
from botmux.building.training.deep import train_deep
from botmux.building.training.linear import train_linear
from botmux.building.training.logit import fit_probability
from botmux.building.training.model_cache import exported
from botmux.building.training.questions import Examples, gram_table
from botmux.building.training.transformers import load_encoder
from botmux.building.training.validation import folds
from botmux.building.training.word_vectors import distilled_vectors
from botmux.content.settings.bot import ENGLISH_ENCODER
from botmux.search.matching.deep import DeepMatcher, bag_inputs, sequence_inputs
from botmux.search.matching.linear import Linear
from botmux.search.matching.questions import Query
from botmux.search.matching.reranker import Reranker
from botmux.search.matching.word_vectors import WordVectors
from botmux.search.models.encoder import Encoder

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
TOPICS = [
    ("reset my password", "change the passcode", "get a new login"),
    ("track my parcel", "follow the package", "locate my shipment"),
    ("pay by card", "use a visa", "settle with mastercard"),
    ("get a refund", "have my money back", "be reimbursed"),
    ("buy a gift voucher", "order a present coupon", "send a gift certificate"),
]
FRAMES = ("how do i {}", "can i {}", "i want to {}", "help me {}")
ROWS = [(entry, frame.format(way)) for entry, ways in enumerate(TOPICS) for way, frame in product(ways, FRAMES)]
SHEET = "id,question,answer\n" + "".join(f"{entry},{text},Answer {entry}.\n" for entry, text in ROWS)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return Encoder(exported("encoder", ENGLISH_ENCODER, tmp_path_factory.mktemp("none"), print))


@pytest.fixture(scope="module")
def examples(encoder):
    texts = [text for _, text in ROWS]
    entries = np.array([entry for entry, _ in ROWS])
    return Examples(
        texts, [text.split() for text in texts], encoder.encode_all(texts), entries, np.zeros(len(texts), bool)
    )


def query(text, grams):
    return Query(text, text.split(), grams.of(text), None)


def faq(root, settings):
    return LoneBot("faq", write_files(root / "bot", {"faq.csv": SHEET, "bot.yaml": f"matching: {settings}"}), root)


def test_the_exported_encoder_agrees_with_sentence_transformers_whoever_else_is_encoded(encoder):
    texts = ["where is my parcel", "a much longer question about who pays for the postage of a return"]
    vectors = encoder.encode_all(texts)
    assert (vectors * load_encoder(ENGLISH_ENCODER).encode(texts, normalize_embeddings=True)).sum(1).min() > 0.97
    assert (vectors[0] == encoder.encode(texts[0])).all()


@pytest.mark.parametrize("name", ["dssm", "cnn", "gru", "arc2"])
def test_a_network_learns_its_entries_and_its_onnx_form_agrees_with_pytorch(tmp_path, encoder, examples, name):
    grams, vectors = gram_table(examples.texts), WordVectors(distilled_vectors(encoder, print), encoder)
    network = train_deep(name, examples, 5, grams, vectors, tmp_path / "net.onnx", steps=40, seed=0)
    text, questions = "i need to track the package today", examples.texts[::12]
    inputs = bag_inputs(grams.of(text), text.split(), vectors) | sequence_inputs(text, vectors)
    for key in ("ids", "vectors"):
        inputs[f"other_{key}"] = np.array([sequence_inputs(question, vectors)[key] for question in questions])
    expected = network(**{key: torch.from_numpy(inputs[key][None]) for key in network.inputs})[0].detach().numpy()
    model = DeepMatcher(tmp_path / "net.onnx", vectors)
    served = model.score_pairs(text, questions) if model.reads_pairs else model.score_all(query(text, grams))
    assert served == pytest.approx(expected, abs=1e-3)
    assert served.argmax() == 1


@pytest.mark.parametrize(("classes", "fused"), [(2, False), (5, False), (5, True)])
def test_a_served_linear_classifier_agrees_with_scikit_learn(tmp_path, monkeypatch, examples, classes, fused):
    margins, fit = [], LinearSVC.fit
    monkeypatch.setattr(
        LinearSVC, "fit", lambda self, x, y: margins.extend(fit(self, x, y).decision_function(x)) or self
    )
    some = examples.subset(np.arange(12 * classes))
    grams = gram_table(some.texts)
    train_linear(some, classes, grams, tmp_path, 0, fused)
    model = Linear(tmp_path)
    for text, vector, margin in zip(some.texts, some.vectors, map(np.atleast_1d, margins), strict=True):
        assert model(grams.of(text), vector)[-len(margin) :] / 5 - 1 == pytest.approx(margin, abs=0.03)


def test_a_fold_never_asks_what_it_kept_and_hides_the_entries_of_its_near_misses(examples):
    for fold in folds(examples, 5, 5, seed=3):
        assert not {*fold.asked, *fold.orphans} & {*fold.kept}
        assert {*examples.entries[fold.asked]} <= {*examples.entries[fold.kept]}
        assert len(fold.orphans)
        assert not {*examples.entries[fold.orphans]} & {*examples.entries[fold.kept]}


def test_calibration_recovers_known_odds():
    random = np.random.default_rng(0)
    inputs = np.column_stack([np.ones(3000), random.normal(size=3000)])
    right = random.random(3000) < 1 / (1 + np.exp(-(inputs @ [1, 2])))
    assert fit_probability(list(inputs), right.tolist(), np.zeros(2), 0.1) == pytest.approx([1, 2], abs=0.2)


def test_a_large_enough_bot_gets_a_dssm():
    assert own_networks.worth_training(50, 500, 500) == ["fused"]
    assert own_networks.worth_training(50, 5000, 5000) == ["dssm", "fused"]


def test_bot_yaml_chooses_the_networks_and_a_seed_gives_the_same_bytes(tmp_path):
    first, second = (faq(tmp_path / name, "{networks: [dssm, cnn], training_steps: 20}") for name in "ab")
    assert "dssm, cnn" in first.report[1]
    assert first.propose("where is my package").candidates[0].text == "Answer 1."
    files = [{path.name: path.read_bytes() for path in bot.out.rglob("*.*")} for bot in (first, second)]
    assert "cnn.onnx" in files[0]
    assert files[0] == files[1]


def test_the_cross_encoder_stops_reading_once_no_later_candidate_could_win(tmp_path):
    reranker = Reranker(exported("cross-encoder", CROSS_ENCODER, tmp_path, print))
    questions = [f"how do i {ways[0]}" for ways in TOPICS]
    clear, read = reranker.until_sure("reset password", questions, np.array([9, 1, 0, 0, 0], np.float32), 0.1, 10)
    assert (clear.argmax(), read) == (0, 2)
    close, read = reranker.until_sure("gift voucher", questions, np.zeros(5, np.float32), 0.1, 10)
    assert (close.argmax(), read) == (4, 5)


def test_a_tuned_encoder_and_a_tuned_cross_encoder_are_served(tmp_path):
    bot = faq(
        tmp_path,
        f"{{tune_encoder: true, cross_encoder: {CROSS_ENCODER}, tune_cross_encoder: true, training_steps: 10}}",
    )
    reply = bot.propose("where is my package", explain=True)
    assert (reply.candidates[0].text, reply.steps[-2].name) == ("Answer 1.", "rerank")
    assert "tuned encoder, cross-encoder" in bot.report[1]
