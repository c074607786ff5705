"""Edits, as the users of an assistant meet them."""

import pytest
from support import built

from botmux.content.editing.entries import version_of
from botmux.errors import BotmuxError, InvalidRequestError, NotFoundError
from botmux.search.matching.early_exit import EarlyExit
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY
from botmux.v1.content_pb2 import Entry

FIVE = {
    "open": "When do you open?",
    "park": "Where can I park my car?",
    "dogs": "Are dogs allowed inside?",
    "pay": "Which credit cards do you accept?",
    "wifi": "What is the wifi password?",
}


def entry(question, answer="New.", **fields):
    return Entry(questions=[question], answers=[answer], **fields)


def add_question(bot, id, question):
    old = bot.sheet("faq").entries[id]
    return bot.change("faq", Entry(id=id, questions=[*old.questions, question], answers=old.answers), version_of(old))


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    root = tmp_path_factory.mktemp("five")
    built(root, {"faq.csv": "id,question,answer\n" + "".join(f"{k},{q},About {k}.\n" for k, q in FIVE.items())})
    return root


def test_a_deleted_entry_is_gone_on_every_replica_and_after_a_restart(five, desk, location):
    first, second = desk(five, location), desk(five, location)
    first.delete("faq", "park")
    second.refresh()
    for replica in (first, second, desk(five, location)):
        for text in (FIVE["park"], "where do i park"):
            reply = replica.ask(text)
            assert reply.outcome != OUTCOME_ANSWERED
            assert "park" not in [candidate.id for candidate in reply.candidates]
        for key in FIVE.keys() - {"park"}:
            assert replica.ask(FIVE[key]).text == replica.ask(f"tell me, {FIVE[key]}").text == f"About {key}."


def test_two_editors_do_not_overwrite_each_other(five, desk, location):
    first, second = desk(five, location), desk(five, location)
    version = version_of(second.sheet("faq").entries["dogs"])
    first.change("faq", entry(FIVE["dogs"], "Yes.", id="dogs"), version)
    with pytest.raises(BotmuxError, match="has changed since"):
        second.change("faq", entry(FIVE["dogs"], "No.", id="dogs"), version)
    with pytest.raises(BotmuxError, match="has changed since"):
        second.delete("faq", "dogs", version)
    add_question(second, "dogs", "May I bring my puppy?")
    assert second.ask("may I bring my puppy").text == "Yes."


def test_an_entry_is_added_reworded_and_taken_back(five, desk):
    bot = desk(five)
    added = bot.add("faq", entry("Do you sell gift vouchers?"))
    assert bot.ask("can I buy a gift voucher").text == "New."
    assert bot.ask("how tall is the Eiffel tower").outcome != OUTCOME_ANSWERED
    version = version_of(bot.sheet("faq").entries["pay"])
    changed = bot.change("faq", entry("Is there a lift for wheelchairs?", "A lift.", id="pay"), version)
    assert bot.ask("do you have a wheelchair lift").text == "A lift."
    assert bot.ask(FIVE["pay"]).text not in ("A lift.", "About pay.")
    undone = bot.undo(added.number)
    bot.undo(changed.number)
    assert bot.ask("can I buy a gift voucher").outcome != OUTCOME_ANSWERED
    assert bot.ask(FIVE["pay"]).text == "About pay."
    bot.undo(undone.number)
    assert bot.ask("can I buy a gift voucher").text == "New."


def test_a_changed_answer_is_searched_in_place_of_the_built_one(five, desk):
    bot, asked = desk(five), "do you take PayPal"
    for answer, is_given in (("Visa, Mastercard and PayPal are all welcome here.", True), ("Visa only.", False)):
        bot.change("faq", entry(FIVE["pay"], answer, id="pay"), version_of(bot.sheet("faq").entries["pay"]))
        reply = bot.ask(asked)
        assert (reply.candidates[0].text, reply.candidates[0].confidence > 0.7) == (answer, is_given)


def test_an_undo_keeps_later_edits_or_is_refused(five, desk):
    bot = desk(five)

    def answer(text):
        old = bot.sheet("faq").entries["pay"]
        return bot.change("faq", Entry(id="pay", questions=old.questions, answers=[text]), version_of(old))

    asked, first, _ = add_question(bot, "pay", "Is Visa fine?"), answer("One."), answer("Two.")
    with pytest.raises(BotmuxError, match="Undo the later edits first"):
        bot.undo(first.number)
    bot.undo(asked.number)
    assert bot.sheet("faq").entries["pay"] == entry(FIVE["pay"], "Two.", id="pay")
    with pytest.raises(BotmuxError, match="nothing is left"):
        bot.undo(asked.number)
    with pytest.raises(NotFoundError):
        bot.undo(99)


def test_a_question_under_two_answers_gets_did_you_mean_and_a_deleted_choice_no_answer(five, desk):
    bot = desk(five)
    bot.add("faq", entry(FIVE["open"], id="other"))
    assert bot.ask(FIVE["open"], session_id="s").outcome == OUTCOME_CLARIFY
    bot.delete("faq", "other")
    assert bot.ask("2", session_id="s").text == "About open."


def test_a_bad_edit_changes_nothing(five, desk):
    bot = desk(five)
    for bad, problem in [
        (entry(" "), "needs a question"),
        (entry("Q", "\n"), "needs a question and an answer"),
        (entry("x" * 2001), "2,000 characters"),
        (Entry(questions=["Q"], answers=["One thing.", "Another thing."]), "one answer"),
        (entry("Q", only_for="app"), "channel=app"),
        (entry("Q", valid_from="soon"), "not a date"),
        (entry("Q", valid_from="2030-02-01", valid_until="2030-01-01"), "before it begins"),
    ]:
        with pytest.raises(InvalidRequestError, match=problem):
            bot.put("faq", lambda _, bad=bad: [entry("A good one"), bad])
    with pytest.raises(BotmuxError, match="already has"):
        bot.add("faq", entry("Q", id="pay"))
    with pytest.raises(InvalidRequestError, match="faq or chitchat"):
        bot.add("kg", entry("Q"))
    assert not bot.history()


def test_all_entries_can_be_deleted(five, desk):
    bot = desk(five)
    for key in FIVE:
        bot.delete("faq", key)
    assert not bot.ask(FIVE["open"]).candidates
    bot.add("faq", entry("Do you sell gift vouchers?"))
    assert bot.ask("can I buy a gift voucher").text == "New."


def test_a_bot_with_no_sheet_takes_entries_and_the_next_build_trains_on_them(tmp_path, desk, own):
    built(tmp_path, {"kg.csv": "subject,relation,object\nAurora lamp,price,$40\nBirch lamp,price,$90\n"})
    bot = desk(tmp_path, own(tmp_path))
    bot.add("faq", entry("Do you sell gift vouchers?"))
    bot.add("chitchat", entry("Tell me a joke", "Knock knock."))
    assert {"faq", "chitchat"} <= set(built(tmp_path, {}).manifest.parts)
    # The second has the release alone, with another database.
    for each in (bot, desk(tmp_path)):
        assert each.ask("can I buy a gift voucher").text == "New."
        assert each.ask("tell me a good joke").text == "Knock knock."
        assert "$40" in each.ask("what is the price of the Aurora lamp").text


def test_a_new_entry_wins_over_the_bot_that_the_classifier_is_sure_of(shop_folder, desk):
    bot, asked = desk(shop_folder), "What is the price of the Aurora desk lamp for students?"
    assert bot.ask(asked).candidates[0].bot == "kg"
    added = bot.add("faq", entry(asked))
    assert bot.ask(asked).text == bot.ask("what's the student price of the Aurora desk lamp").text == "New."
    assert bot.ask("What is the price of the Birch floor lamp?").candidates[0].bot == "kg"
    bot.delete("faq", added.id)
    assert bot.ask(asked).candidates[0].bot == "kg"


def test_new_words_are_not_corrected_away(shop_folder, shebao_folder, desk):
    for folder, question, message, word in [
        (shop_folder, "What is refundo?", "tell me about refundo", "refundo"),
        (shebao_folder, "社宝小程序是什么", "介绍一下社宝小程序", "社宝"),
    ]:
        bot = desk(folder)
        analyse = bot.assistant.conversations.traffic.stable.models.analyzer.analyse
        assert word not in analyse(message).query
        bot.add("faq", entry(question))
        assert word in analyse(message).query
        assert bot.ask(message).text == "New."


def test_an_added_entry_for_a_person_is_the_way_to_hand_over(five, desk):
    bot = desk(five)
    bot.add("faq", entry("I want to talk to a human", "Call 555."))
    assert bot.ask("I want to talk to a human").text == "Call 555."


def test_a_new_entry_wins_where_the_first_step_is_sure_of_its_neighbour(tmp_path, desk, monkeypatch):
    # A sheet this regular makes the first step wary of any new word, which a real one does not.
    monkeypatch.setattr(EarlyExit, "of", lambda stored, of=EarlyExit.of: of(stored | {"shortest": 0, "start": 0.5}))
    wishes = [
        "cancel my order",
        "change my address",
        "reset my password",
        "get a refund",
        "track my parcel",
        "pay by card",
    ]
    openings = ["how do I", "can I", "I want to", "help me", "is it possible to", "I need to", "where do I", "let me"]
    endings = ["", "please", "today", "online", "right now"]
    rows = (f"e{n},{a} {wish} {b},Old {n}.\n" for n, wish in enumerate(wishes) for a in openings for b in endings)
    built(tmp_path, {"faq.csv": "id,question,answer\n" + "".join(rows)})
    bot, asked = desk(tmp_path), "help me reset my wifi password please"
    before = bot.ask(asked, explain=True)
    assert before.text == "Old 2."
    assert "encode" not in [step.name for step in before.steps]
    bot.add("faq", entry("How do I reset the wifi password?"))
    assert bot.ask(asked).text == "New."
    assert bot.ask("so how do I reset my password").text == "Old 2."
