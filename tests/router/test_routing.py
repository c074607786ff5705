import subprocess
import sys
from itertools import product

import pytest
from support import ROOT, Talk, built

from botmux.errors import BotmuxError
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_PROMPTED

FAQ = """question,answer
How much does the Aurora lamp cost to deliver?,Five dollars.
Who pays for return postage?,We do.
Is gift wrap free?,Yes.
Is gift wrap free?,Only in December.
How do I clean the Aurora lamp?,With a cloth.
"""
CHAT = "question,answer\nhello,Hi!\nhow are you,Fine.\nwho pays your wages,Nobody.\n"
GRAPH = "subject,relation,object\nAurora lamp,price,$49\nBirch lamp,price,$120\nBirch lamp,colour,white\n"
RULES = """
replies: {declined: No idea.}
router:
  rules:
    - {metadata: {channel: [phone, sms]}, forbid: chitchat}
    - {pattern: '^faq:', force: faq}
    - {entities: birch lamp, metadata: {tier: guest}, forbid: [kg]}
"""


@pytest.fixture(scope="module")
def ruled(tmp_path_factory):
    yield (
        talk := Talk(
            built(
                tmp_path_factory.mktemp("bot"),
                {"faq.csv": FAQ, "chitchat.csv": CHAT, "kg.csv": GRAPH, "bot.yaml": RULES},
            )
        )
    )
    talk.close()


def who(reply):
    return reply.candidates[0].bot if reply.outcome in (OUTCOME_ANSWERED, OUTCOME_PROMPTED) else None


@pytest.mark.parametrize("pick", ["第二个", "2", "the second one"])
def test_did_you_mean_is_settled_by_the_next_message(ruled, pick):
    asked, answered, later = ruled("is gift wrap free", pick, pick)
    assert (asked.outcome, len(asked.suggestions)) == (OUTCOME_CLARIFY, 3)
    assert f"2. {asked.suggestions[1]}" in asked.text
    assert (answered.outcome, answered.text) == (OUTCOME_ANSWERED, asked.candidates[1].text)
    assert later.outcome != OUTCOME_ANSWERED


def test_a_new_question_after_did_you_mean_is_just_answered(ruled):
    assert ruled("is gift wrap free", "who pays for return postage")[1].text == "We do."


def test_rules_forbid_and_force_by_metadata_pattern_and_entity(ruled):
    assert who(ruled.ask("hello")) == "chitchat"
    assert ruled.ask("hello", metadata={"channel": "SMS"}).text == "No idea."
    assert {candidate.bot for candidate in ruled.ask("FAQ: price of the Aurora lamp").candidates} == {"faq"}
    guest = {"tier": "guest"}
    assert (
        who(ruled.ask("price of the Birch lamp")) == who(ruled.ask("price of the Aurora lamp", metadata=guest)) == "kg"
    )
    assert who(ruled.ask("price of the Birch lamp", metadata=guest)) is None


def test_a_soft_rule_reaches_a_wording_that_its_pattern_misses(tmp_path):
    things = ("parcel", "refund", "invoice", "voucher", "order", "account")
    faq = "question,answer\n" + "".join(f"where is my {thing},About the {thing}.\n" for thing in things)
    moods = product(("angry", "furious"), ("this is a disgrace and i am {}", "i am {} and fed up with you"))
    chat = (
        "id,question,answer\n"
        + "".join(f"mood,{text.format(word)},Sorry.\n" for word, text in moods)
        + "hi,hello,Hi!\nbye,goodbye,Bye!\n"
    )

    def faq_share(name, settings):
        talk = Talk(built(tmp_path / name, {"faq.csv": faq, "chitchat.csv": chat, "bot.yaml": settings}))
        steps = talk.ask("i am fed up, this is a disgrace", explain=True).steps
        talk.close()
        assert "rules" not in [step.name for step in steps]
        return float(next(step for step in steps if step.name == "classify").detail.partition("faq ")[2][:4])

    assert (
        faq_share("plain", "")
        < 0.5
        < faq_share("ruled", "router: {rules: [{pattern: angry|furious, prefer: faq, strength: 100}]}")
    )


def test_thousands_of_lines_of_small_talk_do_not_take_a_business_question(tmp_path):
    openers = ("hi there", "hello", "hey", "good morning", "hi")
    topics = (
        "how are you",
        "who are you",
        "who made you",
        "who pays you",
        "what is new",
        "are you there",
        "do you sleep",
        "tell me a joke",
    )
    tails = ("", "today", "my friend", "bot", "then", "please", "by the way", "at all", "now", "these days")
    lines = "".join(f"t{topics.index(t)},{o} {t} {tail},Chat {t}.\n" for o, t, tail in product(openers, topics, tails))
    talk = Talk(built(tmp_path, {"faq.csv": FAQ, "chitchat.csv": "id,question,answer\n" + lines}))
    replies = talk(
        "hi there, who pays for return postage?",
        "hello who pays for the postage of a return",
        "hi there, who pays you?",
    )
    talk.close()
    assert list(map(who, replies)) == ["faq", "faq", "chitchat"]


def test_a_sixth_bot_joins_through_bot_yaml_alone(tmp_path):
    with subprocess.Popen(
        [sys.executable, ROOT / "examples/sixth_bot/converter.py", "0"], stdout=subprocess.PIPE, text=True
    ) as bot:
        try:
            files = {
                "faq.csv": FAQ,
                "bot.yaml": f"router: {{bots: {{converter: '{bot.stdout.readline().split()[-1]}'}}}}",
            }
            talk = Talk(built(tmp_path, files))
            converted, answered = talk("what's twelve inches in cm?", "who pays for return postage")
            talk.close()
        finally:
            bot.kill()
    assert (who(converted), converted.text, who(answered)) == ("converter", "12 inches is 30.48 cm.", "faq")
    with pytest.raises(BotmuxError, match="Start it before the build"):
        built(tmp_path, {})


@pytest.mark.parametrize("text", ["🥲📦", "", "\u3000", "vbnqzt plk"])
def test_a_message_with_no_sense_gets_a_defined_reply_and_an_open_task_stays_open(shop, text):
    (alone,) = shop(text)
    assert (alone.outcome, bool(alone.text)) == (OUTCOME_DECLINED, True)
    _, during, after = shop("I want to cancel my order", text, "FL20481")
    assert during.outcome != OUTCOME_ANSWERED
    assert "FL20481" in after.slots.values()


def test_a_person_can_be_asked_for_at_any_time_and_is_not_promised_if_nobody_can_come(shop, shebao):
    _, asked, after = shop("I want to cancel my order", "let me talk to a person", "FL20481")
    assert (asked.outcome, "can't pass you" in asked.text) == (OUTCOME_DECLINED, True)
    assert "FL20481" in after.slots.values()
    assert "无法转接" in shebao("转人工")[0].text


def test_a_refusal_or_a_complaint_starts_no_cancellation(shop, shebao):
    assert who(shop("please don't cancel my order")[0]) != "task"
    assert who(shebao("先别取消预约")[0]) != "task"
    assert [reply.candidates[0].id for reply in (*shop("my order won't cancel"), *shebao("预约取消不了"))] == [
        "cancellation_trouble",
        "预约规则",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "社保余额怎么查询?",
        "社宝余额怎么查",
        "嗯那个我想查一下那个社保余额",
        "社會保險餘額怎麼查詢",
    ],
)
def test_the_chinese_example_finds_the_balance_however_it_is_asked(shebao, text):
    (reply,) = shebao(text)
    assert (who(reply), reply.candidates[0].id) == ("faq", "查询余额")


@pytest.mark.parametrize(
    ("text", "entry"),
    [("I forgot the password of my card", "忘记密码"), ("How do I check my social security balance?", "查询余额")],
)
def test_an_english_question_gets_the_chinese_entry_or_is_offered_it(shebao, text, entry):
    (reply,) = shebao(text)
    assert reply.candidates[0].id == entry
    assert who(reply) == "faq" or reply.suggestions[0] == reply.candidates[0].question


def test_explain_says_what_was_corrected_how_bots_scored_and_where_they_stopped(shop):
    (reply,) = shop("whats your refnd policy like", explain=True)
    said = {step.name: step.detail for step in reply.steps}
    assert "refund policy" in said["analyse"]
    assert "faq" in said["classify"]
    assert {"propose", "rank"} <= said.keys()
    assert all(step.milliseconds > 0 for step in reply.steps)
    assert not shop("whats your refnd policy like")[0].steps


def test_no_runner_up_is_asked_after_clear_small_talk(shop):
    reply = shop.ask("thank you so very much", explain=True)
    assert [step.detail.partition(":")[0] for step in reply.steps if step.name == "propose"] == ["chitchat"]
