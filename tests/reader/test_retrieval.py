from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import LoneBot, write_files

from botmux.content.settings.reader import RetrievalSettings
from botmux.language.folding import fold
from botmux.services.reader.building.index import write_index
from botmux.services.reader.building.keys import with_keys
from botmux.services.reader.retrieval.feedback import MODELS, mixture_model, significant_words_model
from botmux.services.reader.retrieval.passages import Passage
from botmux.services.reader.retrieval.search import Searcher
from botmux.services.reader.retrieval.terms import key_of, terms_of

TEXTS = [
    "Limescale builds up in the kettle, and vinegar removes limescale.",
    "Boil vinegar and water, then rinse.",
    "The toaster has a crumb tray.",
    "Empty the crumb tray weekly.",
    "The blender jug holds two litres.",
    "The warranty lasts two years.",
]


def searcher(folder, **fields):
    settings = RetrievalSettings(**fields)
    passages = [Passage(f"{number}.md", "", (), "text", (text,), (0,)) for number, text in enumerate(TEXTS)]
    write_index(folder, with_keys(passages, fold), settings)
    return Searcher(folder, settings)


def terms(text):
    return terms_of(key_of(fold(text)))


def test_inflections_and_optional_hyphens_have_one_key():
    assert key_of("resetting wi-fi broke") == key_of("reset wifi breaks")
    assert key_of("art") not in key_of("start")


def test_likelihood_ranks_as_the_dirichlet_formula_does(tmp_path):
    documents = [Counter(terms(text)) for text in TEXTS]
    everything = sum(documents, Counter())
    prior = everything.total() / len(documents)
    query = {key_of("vinegar"): 0.7, key_of("two"): 0.2, key_of("tray"): 0.1}
    exact = [
        sum(
            weight * np.log((counts[term] + prior * everything[term] / everything.total()) / (counts.total() + prior))
            for term, weight in query.items()
        )
        for counts in documents
    ]
    difference = searcher(tmp_path, scoring="likelihood").scores(query) - exact
    assert difference == pytest.approx(difference[0], abs=1e-5)


@pytest.mark.parametrize("scoring", ["bm25", "likelihood"])
@pytest.mark.parametrize("expansion", list(MODELS))
def test_feedback_finds_a_passage_that_shares_no_word_with_the_query(tmp_path, scoring, expansion):
    assert searcher(tmp_path / "plain", scoring=scoring).search(terms("limescale"), 5) == [0]
    expanding = searcher(tmp_path, scoring=scoring, expansion=expansion)
    assert expanding.search(terms("limescale"), 5) == [0, 1]
    assert expanding.search(terms("zebra"), 5) == expanding.search([], 5) == []


def test_masked_passages_are_never_found(tmp_path):
    allowed = np.arange(len(TEXTS)) != 0
    assert searcher(tmp_path, expansion="relevance").search(terms("vinegar limescale"), 5, allowed) == [1]


@given(arrays(np.float64, (3, 6), elements=st.integers(0, 9)).filter(lambda counts: counts.sum(1).all()))
def test_feedback_models_are_distributions_over_the_words_that_occur(counts):
    for model in MODELS.values():
        found = model(counts, np.array([3.0, 2.0, 1.0]), np.full(6, 0.01))
        assert found.sum() == pytest.approx(1)
        assert not found[counts.sum(0) == 0].any()


def test_the_mixture_drops_background_words_and_significant_words_also_drops_specific_ones():
    # A common word, a word of the topic, and a word of only the first passage.
    counts, background = np.array([[4.0, 3, 9], [4, 3, 0], [4, 3, 0]]), np.array([0.6, 0.001, 0.001])
    common, topical, specific = mixture_model(counts, np.zeros(3), background)
    assert common < topical == pytest.approx(specific)
    common, topical, specific = significant_words_model(counts, np.zeros(3), background)
    assert topical > max(common, 5 * specific)


def built(root, retrieval, **files):
    documents = {f"docs/{number}.md": text for number, text in enumerate(TEXTS)}
    write_files(root / "bot", {"bot.yaml": f"reader:\n  retrieval: {retrieval}", **documents, **files})
    bot = LoneBot("reader", root / "bot", root / "work")
    return bot, Searcher(bot.out, bot.settings.reader.retrieval)


def test_the_network_expands_a_query_from_pseudo_feedback_and_from_clicks(tmp_path):
    clicks = "question,answer,file\nguarantee,lasts two years,5.md\nprice,It costs nothing,\n"
    bot, found = built(tmp_path, "{expansion: neural, intents: 3, teacher: relevance}", **{"clicks.csv": clicks})
    assert found.search(terms("toaster"), 2) == [2, 3]
    assert found.search(terms("guarantee"), 1) == [5]
    assert bot.warnings == ["clicks.csv, row 3 was not used: its answer is in 0 passages. Quote a sentence of one."]
    assert bot.propose("How long does the warranty last?").candidates[0].values == ["two years"]


def test_dense_retrieval_finds_a_paraphrase(tmp_path):
    bot, found = built(tmp_path, "{dense: true}")
    response = bot.propose("How long does the warranty last?")
    assert response.candidates[0].values == ["two years"]
    assert found.search(terms("guarantee period"), 1, None, bot.encoder.encode("guarantee period")) == [5]
