import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Plus

from botmux.building.training.postings import bm25_matrix, write_postings
from botmux.building.training.trees import export_trees, fit_trees
from botmux.language.embeddings import unit_rows
from botmux.search.matching.early_stop import score_until_sure
from botmux.search.models.onnx_model import OnnxModel
from botmux.search.retrieval import dense
from botmux.search.retrieval.postings import Postings
from botmux.search.retrieval.ranking import fuse, top

WORDS = st.lists(st.sampled_from(["a", "b", "c", "灯", "退款"]), min_size=1, max_size=6)


@given(st.lists(WORDS, min_size=1, max_size=8), WORDS)
def test_postings_score_as_rank_bm25_does(tmp_path_factory, documents, query):
    folder = tmp_path_factory.mktemp("postings")
    write_postings(folder, *bm25_matrix(documents))
    scores = Postings.load(folder).scores([*query, "unknown"])
    assert scores == pytest.approx(BM25Plus(documents, k1=1.2, delta=0).get_scores(query), rel=1e-4)
    assert [score > 0 for score in scores] == [bool(set(query) & set(document)) for document in documents]


@given(st.lists(st.integers(0, 5), max_size=60), st.integers(1, 8))
def test_the_top_is_a_stable_sort_cut_short(scores, count):
    assert (
        top(np.array(scores, np.float32), count).tolist()
        == sorted(range(len(scores)), key=lambda i: -scores[i])[:count]
    )


def test_fusion_favours_what_both_rankings_found():
    assert fuse([1, 2, 3], [4, 3]) == [3, 1, 4, 2]


@pytest.mark.parametrize("approximate_from", [10**6, 1])
def test_dense_search_finds_the_nearest_visible_vector(tmp_path, monkeypatch, approximate_from):
    monkeypatch.setattr(dense, "APPROXIMATE_FROM", approximate_from)
    vectors = unit_rows(np.random.default_rng(0).normal(size=(500, 16)))
    dense.DenseIndex(dense.dense_index(vectors)).save(tmp_path / "index")
    index = dense.DenseIndex.load(tmp_path / "index")
    assert index.search(vectors[7], 3)[0][0] == 7
    found, _ = index.search(vectors[7], 3, np.arange(500) % 2 == 0)
    assert found[0] == 2 * (vectors[::2] @ vectors[7]).argmax()
    assert index.vectors(found) == pytest.approx(vectors[found], abs=0.01)


def test_exported_trees_score_as_lightgbm_does(tmp_path):
    features = np.random.default_rng(0).random((400, 5), np.float32)
    booster = fit_trees(features, features[:, 0] > features[:, 3], 20)
    export_trees(booster, tmp_path / "trees.onnx")
    scores = OnnxModel(tmp_path / "trees.onnx").run(features=features)[0][:, 0]
    assert scores == pytest.approx(booster.predict(features, raw_score=True), abs=1e-4)


def test_scoring_stops_after_the_batch_that_made_it_sure():
    assert score_until_sure([1, 2, 9, 3, 4, 5], lambda n: n, lambda scores: max(scores) > 5, batch=2) == [1, 2, 9, 3]
