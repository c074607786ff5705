"""The corpus that the shipped models are trained on."""

import pytest

from scripts.verifier.corpus import read_corpus


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_business_is_read_with_content_messages_and_near_misses(language):
    businesses = read_corpus(language)
    assert 0.15 < sum(business.held_out for business in businesses) / len(businesses) < 0.35
    for business in businesses:
        assert all(item.names[0] and (item.text or item.bot == "task") for item in business.items), business.name
        assert {message.answerable for message in business.messages} == {True, False}, business.name
