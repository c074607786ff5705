import asyncio

import numpy as np
import pytest
from support import LoneBot, write_files

from botmux.building.context import Name
from botmux.building.training.model_cache import exported
from botmux.runtime.bots import Trace
from botmux.search.matching.conflicts import other_variants
from botmux.search.matching.made_questions import leading_question, title_of
from botmux.search.matching.matcher import Matcher
from botmux.search.models.encoder import Encoder
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED

CHINESE = """id,question,answer
1,怎么开通自动续费,开通
2,怎么关闭自动续费,关闭
3,我的 Nova Buds 连不上wifi,重启
4,X200 耳机的电池能用多久,八小时
5,X300 耳机的电池能用多久,十小时
6,退货的运费由谁承担,我们承担
6,,We pay.
7,怎么绑定银行卡,绑定
8,发票怎么开,找客服
9,发票怎么开,在订单页
10,会员有什么优惠,九折
"""
ENGLISH = """id,question,answer
1,How do I reset my password?,Use the link.
2,How long does delivery take?,Three days.
3,Can I pay by card?,Yes.
4,How do I clean the Aurora Desk Lamp?,With a cloth.
5,How do I clean the Birch Floor Lamp?,With oil.
"""


def faq(root, text, names=(), **files):
    return LoneBot("faq", write_files(root / "bot", {"faq.csv": text, **files}), root, names)


def answer(bot, text):
    reply = bot.propose(text)
    return reply.text if reply.outcome == OUTCOME_ANSWERED else None


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    return faq(tmp_path_factory.mktemp("zh"), CHINESE)


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    names = [Name("Aurora Desk Lamp", ("the sunrise one",), ("price",)), Name("Birch Floor Lamp", (), ("price",))]
    return faq(tmp_path_factory.mktemp("en"), ENGLISH, names, **{"out_of_scope.txt": "How do I reset my router?\n"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我的 Nova Buds  连不上wifi", "重启"),
        ("我的 Ｎｏｖａ Buds 連不上ＷＩＦＩ", "重启"),
        ("嗯那个nova buds连不上wifi了", "重启"),
        ("自动续费如何开通", "开通"),
        ("自动续费怎么关掉", "关闭"),
        ("我想取消自动续费", "关闭"),
        ("x300耳机电池可以用多长时间", "十小时"),
        ("X200耳机电池可以用多长时间", "八小时"),
        ("退货运费谁出", "我们承担"),
        ("Who pays the shipping cost for a return?", "We pay."),
        ("What discounts do members get?", "九折"),
    ],
)
def test_a_paraphrase_gets_its_entry_in_either_language(chinese, text, expected):
    assert answer(chinese, text) == expected


@pytest.mark.parametrize(
    "text", ["X500 耳机的电池能用多久", "怎么解绑银行卡", "今天天气怎么样", "vbnqzt plk", "🥲📦", ""]
)
def test_what_is_not_listed_gets_no_answer(chinese, text):
    assert answer(chinese, text) is None


@pytest.mark.parametrize("text", ["发票怎么开", "发票要怎么开呢"])
def test_one_question_under_two_answers_is_asked_back_and_a_choice_settles_it(chinese, text):
    reply = chinese.propose(text)
    assert (reply.outcome, {candidate.id for candidate in reply.candidates}) == (OUTCOME_CLARIFY, {"8", "9"})
    assert chinese.propose("发票怎么开", chosen="9").text == "在订单页"


@pytest.mark.parametrize("count", [1, 2])
def test_one_or_two_entries_that_share_a_word_are_found_once_and_nonsense_is_declined(tmp_path, count):
    rows = ["Where is my order?,On its way.", "Can I change my order?,Until noon."][:count]
    bot = faq(tmp_path, "\n".join(["question,answer", *rows]))
    reply = bot.propose("where's my order now")
    assert (reply.outcome, reply.text) == (OUTCOME_ANSWERED, "On its way.")
    assert len({candidate.id for candidate in reply.candidates}) == len(reply.candidates) == count
    for text in ("vbnqzt plk", "what is the capital of Peru"):
        declined = bot.propose(text)
        assert declined.outcome == OUTCOME_DECLINED
        assert declined.candidates


def test_confidences_descend_and_sum_to_no_more_than_one(english):
    for text in ("forgot my password", "clean the lamp", "card", "tell me about otters"):
        confidences = [candidate.confidence for candidate in english.propose(text).candidates]
        assert confidences == sorted(confidences, reverse=True)
        assert 0 < sum(confidences) <= 1.001


def test_out_of_scope_lines_are_declined_in_other_words_too(english):
    assert answer(english, "How do I reset my router?") is None
    assert answer(english, "how can i reset the router") is None
    assert answer(english, "how can i reset the password") == "Use the link."


def test_an_alias_from_the_graph_tells_two_entries_apart(english):
    assert english.propose("how do I clean the sunrise one").candidates[0].id == "4"


def test_a_hidden_entry_is_never_matched_and_the_others_keep_their_own(english):
    matcher = Matcher(
        english.out / "matcher", Encoder(exported("encoder", english.settings.encoder, english.out, print))
    )

    def entries(text):
        matches = matcher.match(english.analyzer.analyse(text), Trace("faq", False), np.arange(5) != 1)
        return [match.entry for match in asyncio.run(matches).matches]

    assert 1 not in entries("How long does delivery take?")
    assert entries("is paying by card possible")[0] == 2


def test_a_user_s_word_vectors_are_used(tmp_path):
    words = ["password", "reset", "delivery", "card", "pay", "clean"]
    lines = [
        f"{word} " + " ".join(f"{x:.3f}" for x in np.random.default_rng(n).normal(size=20))
        for n, word in enumerate(words)
    ]
    files = {"glove.txt": "6 20\n" + "\n".join(lines), "bot.yaml": "matching: {word_vectors: glove.txt}"}
    bot = faq(tmp_path, ENGLISH, **files)
    assert (bot.out / "matcher/words/words.json").exists()
    assert answer(bot, "how can i reset the password") == "Use the link."


def test_only_an_id_made_of_words_counts_as_a_question():
    assert [title_of(name) for name in ("refund_policy", "LostCard", "查询余额", "q017", "a-b", "q3fa9c01b2")] == [
        "refund policy",
        "Lost Card",
        "查询余额",
        "",
        "",
        "",
    ]


@pytest.mark.parametrize(
    ("questions", "others", "same"),
    [
        (
            ["Do you have a swimming pool?", "Is there parking?", "Do you allow pets?", "Is breakfast included?"],
            ["do you have lockers", "is there a cafe", "do you allow smoking", "is laundry included"],
            ["do you have anywhere to swim", "is there a car park", "do you allow dogs"],
        ),
        (
            ["停车场在哪里？", "会员多少钱？", "可以带朋友吗？"],
            ["前台在哪里", "毛巾多少钱", "可以带狗吗"],
            ["停车的地方在哪里"],
        ),
    ],
)
def test_a_lone_question_does_not_answer_for_another_subject_in_the_same_words(tmp_path, questions, others, same):
    sheet = "question,answer\n" + "".join(f"{question},Answer {n}.\n" for n, question in enumerate(questions))
    bot = LoneBot("faq", write_files(tmp_path / "bot", {"faq.csv": sheet}), tmp_path)
    assert [text for text in others if bot.propose(text).text] == []
    assert [bot.propose(text).text for text in same] == [f"Answer {n}." for n in range(len(same))]


def test_small_talk_goes_through_its_replies_in_turn(tmp_path):
    root = write_files(
        tmp_path / "bot", {"chitchat.csv": "question,answer\nhello,Hi!\nhello,Hey!\nthank you,Welcome.\n"}
    )
    bot, state, said = LoneBot("chitchat", root, tmp_path), b"", []
    for _ in range(3):
        reply = bot.propose("hello", state=state)
        state = reply.state
        said.append(reply.text)
    assert said == ["Hi!", "Hey!", "Hi!"]


@pytest.mark.parametrize(
    ("cell", "first"),
    [
        ("槽型舱壁的优缺点?常用于那些船舶?", "槽型舱壁的优缺点?"),
        ("what is a gift card? where do i get one", "what is a gift card?"),
        ("what is a gift card??", ""),
        ("can you help? my card is lost", ""),
    ],
)
def test_the_first_of_several_questions_in_a_cell_also_stands_alone(cell, first):
    assert leading_question(cell) == first


@pytest.mark.parametrize(
    ("text", "ruled_out"),
    [("is gold free", {1}), ("is gold+ free", {0}), ("gold plus fee", {0}), ("gold or gold+", set()), ("c fee", set())],
)
def test_a_name_with_a_plus_is_another_name_where_both_are_listed(text, ruled_out):
    assert (
        other_variants(text, dict(enumerate(["what does gold cost", "what does gold+ cost", "c# course"]))) == ruled_out
    )
