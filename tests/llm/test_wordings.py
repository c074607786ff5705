"""What wordings do for a whole assistant, and what they must never do."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import build_context

from botmux.content.wordings.items import Item
from botmux.content.wordings.sheet import ItemWordings
from botmux.router.building.wordings import routing_examples, sifted
from botmux.router.policy.features import Option
from botmux.router.policy.wordings import Opinion
from botmux.runtime.release.files import read_json
from botmux.runtime.release.store import ReleaseStore
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, Candidate
from botmux.v1.bot_pb2 import CompleteRequest, Evidence, ProposeRequest
from botmux.v1.content_pb2 import Edit, Entry


@pytest.mark.parametrize(
    ("message", "bot", "text"),
    [
        ("wages land on the 25th but you take it on the 20th", "faq", "once a year"),
        ("put the hub back to how it came", "reader", "Hold a pin"),
        ("what will gigafast set me back", "kg", "£49"),
        ("dog chewed the cable can you send a man", "task", ""),
    ],
)
def test_they_count_for_entries_sections_columns_and_tasks(enriched, monkeypatch, message, bot, text):
    def confidence():
        return sum(one.confidence for one in enriched.ask(message).candidates if one.bot == bot and text in one.text)

    with_them = confidence()
    monkeypatch.setattr(enriched.assistant.conversations.traffic.stable.models, "wordings", None)
    assert with_them > max(confidence(), 0.5)


@pytest.mark.parametrize("message", ["can i pause my broadband while abroad", "how much is a callout"])
def test_a_near_miss_is_not_answered(enriched, message):
    assert enriched.ask(message).outcome != OUTCOME_ANSWERED


def test_no_bot_holds_a_wording_so_none_is_shown_or_stored(enriched, enriched_folder, broadband):
    release, wording = ReleaseStore(enriched_folder).current(), "waited in all day and nobody turned up"
    holding = {path for path in release.folder.rglob("*") if path.is_file() and wording.encode() in path.read_bytes()}
    assert {path.relative_to(release.folder).parts[0] for path in holding} <= {"router", "content"}
    reply = enriched.ask(wording, explain=True)
    assert reply.candidates[0].id == "f07" and {"wordings", "verify"} <= {step.name for step in reply.steps}
    assert wording not in str([reply.text, reply.candidates, reply.suggestions])
    faq = enriched.assistant.conversations.traffic.stable.bots["faq"]
    assert wording not in enriched.runner.run(faq.complete(CompleteRequest(text="waited in", limit=5))).questions


def test_nothing_is_calibrated_on_them(enriched_folder):
    folder = ReleaseStore(enriched_folder).current().folder
    for matcher in ("router/wordings", "faq/matcher", "task/matcher"):
        assert not read_json(folder / matcher / "plan.json")["validated"]
    assert read_json(folder / "kg/examples.json")["generated"]


def test_an_entry_that_is_edited_live_loses_its_wordings_and_a_deleted_one_is_not_recalled(enriched):
    stable = enriched.assistant.conversations.traffic.stable
    faq, analysis = stable.bots["faq"], stable.models.analyzer.analyse("nobody turned up")

    def items(*edits):
        enriched.runner.run(faq.follow(edits))
        proposal = enriched.runner.run(faq.propose(ProposeRequest(analysis=analysis, hints=["f07", "f04"])))
        return {one.id: evidence.item for one, evidence in zip(proposal.candidates, proposal.evidence, strict=True)}

    filed = {entry.id: entry for entry in faq._stored.built}
    rewritten = Entry(id="f07", questions=filed["f07"].questions, answers=["We rebook the visit."])
    try:
        edited = items(
            Edit(number=1, stamp="a", bot="faq", id="f07", before=filed["f07"], after=rewritten),
            Edit(number=2, stamp="b", bot="faq", id="f04", before=filed["f04"]),
        )
    finally:
        unedited = items()
    assert (unedited["f07"], unedited["f04"], edited["f07"]) == ("f07", "f04", "") and "f04" not in edited


def _item(name, question, answer, bot="faq"):
    return Item(bot, name, question, answer, name, [question])


def test_a_wording_that_fits_another_entry_and_a_near_miss_that_is_answered_are_dropped(tmp_path):
    hours, password = ["opening times", "are you there on sunday"], ["forgot my password", "cannot log in"]
    found = [
        ItemWordings(
            _item("hours", "When is the shop open?", "Nine to five."),
            [*hours, "i need to reset my password"],
            ["is there parking at the shop", "how can I reset the password"],
        ),
        ItemWordings(_item("password", "How do I reset my password?", "Use the link."), password),
    ]
    kept = sifted(found, build_context(tmp_path, "en"))
    assert [(one.wordings, one.near_misses) for one in kept] == [(hours, found[0].near_misses[:1]), (password, [])]


def test_the_classifier_learns_from_them_only_when_every_bot_has_them():
    faq, page = ItemWordings(_item("a", "Q", "A"), ["x"]), ItemWordings(_item("b", "H", "T", "reader"))
    assert routing_examples([faq, page]) == {}
    assert routing_examples([faq, replace(page, wordings=["y"])]) == {"faq": ["x"], "reader": ["y"]}


@given(st.lists(st.tuples(st.floats(0, 0.25), st.floats(0, 1), st.booleans()), max_size=4))
def test_a_candidate_with_no_wordings_keeps_its_probability(candidates):
    options = [Option("faq", Candidate(), Evidence(item=str(n)), {}, {}) for n in range(len(candidates))]
    chances = {("faq", str(n)): chance for n, (_, chance, worded) in enumerate(candidates) if worded}
    pooled = Opinion(chances, dict.fromkeys(chances, 1)).pooled(options, [share for share, _, _ in candidates])
    assert all(after == share for after, (share, _, worded) in zip(pooled, candidates, strict=True) if not worded)
    assert sum(pooled) <= 1 + 1e-6
