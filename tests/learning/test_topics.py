from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from botmux.admin.learning.linkage import average_linkage
from botmux.admin.learning.lsi import latent_vectors
from botmux.admin.learning.terms import terms_of
from botmux.admin.learning.topics import by_encoder, by_lsi, by_unigrams, keywords
from botmux.language.folding import fold

TOPICS = [
    ["Can I pay with bitcoin?", "bitcoin payments", "Is paying in Bitcoin possible?", "pay by bitcoin"],
    ["Are you hiring staff?", "staff hiring", "hiring staff now?", "Do you hire staff?"],
    ["公积金怎么提取", "提取公积金要什么", "我想提取公积金", "公積金提取"],
]
TERMS = [terms_of(fold(text)) for topic in TOPICS for text in topic]


def partition(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in labels}


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


@given(st.integers(0, 10_000), st.integers(2, 60), st.sampled_from([0.0, 0.3, 0.7]))
def test_linkage_equals_scipys(seed, count, least):
    vectors = unit(np.random.default_rng(seed).standard_normal((count, 5)))
    expected = fcluster(linkage(vectors, "average", "cosine"), 1 - least, "distance")
    assert partition(average_linkage(vectors, least)) == partition(expected)


@given(st.lists(st.integers(0, 3), max_size=40))
def test_linkage_ends_when_vectors_are_equal(axes):
    assert partition(average_linkage(np.eye(4, dtype=np.float32)[axes], 0.5)) == partition(np.array(axes))


def test_latent_vectors_equal_those_of_an_exact_decomposition():
    random = np.random.default_rng(0)
    matrix = (random.random((90, 60)) < 0.03 + 0.8 * np.kron(np.eye(3), np.ones((30, 20)))).astype(np.float32)
    left, values, _ = np.linalg.svd(unit(matrix * np.log1p(90 / matrix.sum(axis=0))))
    exact, found = unit(left[:, :3] * values[:3]), latent_vectors(matrix, 3)
    assert found @ found.T == pytest.approx(exact @ exact.T, abs=0.01)


@pytest.mark.parametrize("method", [by_lsi, by_unigrams])
def test_words_group_questions_in_both_languages(method):
    assert partition(method(TERMS)) == partition(np.repeat([0, 1, 2], 4))


@pytest.mark.parametrize("method", [by_lsi, by_unigrams])
@given(st.lists(st.frozensets(st.sampled_from("abcdef")), min_size=1, max_size=12))
def test_a_question_with_no_term_stands_alone(method, questions):
    labels = method(questions)
    assert len(labels) == len(questions)
    assert all((labels == label).sum() == 1 for label, terms in zip(labels, questions, strict=True) if not terms)


def test_what_all_vectors_share_does_not_join_topics():
    random = np.random.default_rng(0)
    shared, topics = random.standard_normal(200), random.standard_normal((40, 200))
    vectors = unit(2 * shared + np.repeat(topics[:3], 5, axis=0) + 0.5 * random.standard_normal((15, 200)))
    assert (vectors @ vectors.T).min() > 0.6
    assert partition(by_encoder(vectors, unit(2 * shared + topics[3:]))) == partition(np.repeat([0, 1, 2], 5))


def test_keywords_are_whole_words_that_set_a_topic_apart():
    everywhere = Counter(term for terms in TERMS for term in terms)
    assert keywords(TERMS[:4], everywhere, 12) == ["bitcoin", "pay"]
    assert set(keywords(TERMS[8:], everywhere, 12)) == {"公积金", "提取"}
    assert keywords([{}], everywhere, 12) == []
