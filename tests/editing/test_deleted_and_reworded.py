"""A deletion holds against neighbouring entries, and every edit holds when the file rewords its question."""

from copy import copy

import pytest
from support import built, write_files

from botmux.content.editing.entries import version_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.entries import filed_of, read_entries
from botmux.content.files.folder import BotFolder
from botmux.v1.answer_pb2 import OUTCOME_DECLINED
from botmux.v1.content_pb2 import Entry

HEADER = "question,answer,similar\n"
ORDER = "How do I cancel my order?,Press Cancel on the page of your order.,Can I cancel an order\n"
PLAN = "How do I cancel my subscription order?,Call us to cancel the subscription order.,\n"
DOGS = "Are dogs allowed?,Yes.,\n"
TWINS = "Is the shop open on Sunday?,Ask at the front desk.,\nIs there a lift?,Ask at the front desk.,\n"
FAQ = HEADER + ORDER + PLAN + DOGS + TWINS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    built(root := tmp_path_factory.mktemp("neighbours"), {"faq.csv": FAQ})
    return root


def entry_of(bot, question):
    return copy(bot.sheet("faq").with_question(question)[0])


def change(bot, question, **fields):
    entry = entry_of(bot, question)
    version = version_of(entry)
    for name, texts in fields.items():
        getattr(entry, name)[:] = texts
    return bot.change("faq", entry, version)


def with_file(bot, tmp_path, text):
    filed = filed_of(read_entries(BotFolder(write_files(tmp_path, {"faq.csv": text}), print), "faq"))
    sheet = MergedEntries("faq", filed, bot.history())
    return {entry.questions[0]: entry.answers[0] for entry in sheet.entries.values()}, sheet.clashes


def test_a_deleted_entrys_questions_get_no_answer_until_another_entry_takes_them(folder, copied, desk, own):
    root, asked = copied(folder), ("how do i cancel my order", "Can I cancel an order?")
    bot = desk(root, own(root))
    deletion = bot.delete("faq", entry_of(bot, asked[0]).id)
    built(root, {"faq.csv": FAQ.replace(ORDER, "")})
    for each in (bot, desk(root, own(root))):
        assert [each.ask(text).outcome for text in asked] == [OUTCOME_DECLINED] * 2
        assert each("How do I cancel my subscription order?", asked[0])[1].outcome == OUTCOME_DECLINED
        assert "Call us" in each.ask("how can I cancel my subscription order").text
    bot.undo(deletion.number)
    assert "Press Cancel" in bot.ask(asked[0]).text
    bot.delete("faq", deletion.id)
    bot.add("faq", Entry(questions=asked[:1], answers=["You cannot."]))
    assert bot.ask(asked[0]).text == "You cannot."


def test_no_bot_answers_a_deleted_entrys_questions(shop_folder, shebao_folder, desk):
    for bot in map(desk, (shop_folder, shebao_folder)):
        for entry in list(bot.sheet("faq").entries.values())[:12]:
            bot.delete("faq", entry.id)
            assert {bot.ask(text).outcome for text in entry.questions} == {OUTCOME_DECLINED}, entry.id


def test_an_entry_keeps_away_from_what_it_is_not_for(folder, desk):
    bot, unwanted = desk(folder), ("Are dogs allowed on the terrace?", "are dogs allowed on your terrace")
    assert [bot.ask(text).candidates[0].text for text in unwanted] == ["Yes."] * 2
    change(bot, "Are dogs allowed?", not_for=unwanted[:1])
    assert "Yes." not in [candidate.text for text in unwanted for candidate in bot.ask(text).candidates]
    assert bot.ask("so are dogs allowed").text == "Yes."
    change(bot, "Are dogs allowed?", questions=["Are dogs allowed?", unwanted[0]])
    assert (bot.ask(unwanted[0]).text, entry_of(bot, unwanted[0]).not_for) == ("Yes.", [])


def test_edits_follow_a_question_that_the_file_rewords(folder, desk, tmp_path):
    bot = desk(folder)
    change(bot, "How do I cancel my subscription order?", answers=["Write to us."])
    change(bot, "Are dogs allowed?", answers=["No."])
    bot.delete("faq", entry_of(bot, "How do I cancel my order?").id)
    text = FAQ.replace("How do I cancel my subscription order?", "怎么退订").replace("dogs allowed", "dogs allowed in")
    served, clashes = with_file(bot, tmp_path, text.replace(ORDER, ORDER.replace("cancel ", "stop ")))
    assert list(served.items())[:2] == [("怎么退订", "Write to us."), ("Are dogs allowed in?", "No.")]
    assert (len(served), list(clashes.values())) == (4, ["it was deleted, and the file changed the questions"])


def test_an_entry_is_known_by_its_other_questions_if_its_answer_changes_too(folder, desk, tmp_path):
    bot = desk(folder)
    change(bot, "How do I cancel my order?", answers=["Mine."])
    served, clashes = with_file(bot, tmp_path, HEADER + "Cancelling,Theirs.,Can I cancel an order\n")
    assert (served, list(clashes.values())) == ({"Cancelling": "Mine."}, ["both changed the answer"])


def test_no_edit_strays_to_another_entry_with_the_same_answer(folder, desk, tmp_path):
    bot = desk(folder)
    for question in ("Is the shop open on Sunday?", "Are dogs allowed?"):
        bot.delete("faq", entry_of(bot, question).id)
    served, _ = with_file(
        bot, tmp_path, HEADER + "Is there a lift?,Ask at the front desk.,\nCan I pay by cheque?,Yes.,\n"
    )
    assert list(served) == ["Is there a lift?", "Can I pay by cheque?"]
