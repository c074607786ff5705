import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Talk, built

from botmux.services.kg.store.names import hashed, span_hashes
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED


@pytest.mark.parametrize(
    ("graph", "text", "values"),
    [
        ("products", "how much are the nova buds pro", ["$99"]),
        ("products", "how much are the ＮＯＶＡ  Buds", ["$59"]),
        ("products", "how much is the standing lamp", ["$129"]),
        ("products", "how much is the Aurroa Desk Lamp", ["$49"]),
        ("products", "how much is the Birch Flor Lamp", ["$129"]),
        ("products", "how much is the aurora lamp", ["$49"]),
        ("products", "how much is the linen lampshade", ["$22"]),
        ("lamps", "青河台灯多少钱", ["129元"]),
        ("lamps", "青禾臺燈多少錢", ["129元"]),
        ("insurance", "火车站的便民服务站的电话", ["0000-1230004"]),
        ("library", "who wrote Up", ["Ada Quill"]),
        ("library", "who wrote C++", ["Di Wren"]),
        ("library", "who wrote C", ["Cy Tern"]),
        ("library", "who wrote Mercury the poem", ["Cy Tern"]),
        ("library", "who discovered Mercury", ["nobody"]),
        ("library", "price of the printer x-200", ["$200"]),
    ],
)
def test_an_entity_is_found_however_it_is_typed(request, graph, text, values):
    assert request.getfixturevalue(graph).values(text) == values


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        ("products", "how much do the Nova Buds Max cost"),
        ("products", "how much are the nova buds 2"),
        ("products", "how much is the Zephyr Desk Lamp"),
        ("lamps", "青禾吊灯多少钱"),
        ("lamps", "紫云台灯多少钱"),
        ("library", "price of the Printer X300"),
        ("library", "who wrote Aliens"),
    ],
)
def test_a_name_that_is_only_like_a_known_one_gets_no_answer(request, graph, text):
    assert request.getfixturevalue(graph).propose(text).outcome == OUTCOME_DECLINED


@pytest.mark.parametrize(
    ("graph", "text", "answers"),
    [
        ("library", "who wrote Mercury", {"Bo Marsh", "Cy Tern", "Di Wren"}),
        ("insurance", "便民服务站的电话是多少", {"0000-1230004", "0000-1230005"}),
        ("insurance", "养老保险的缴费比例是多少", {"8%", "16%"}),
        ("lamps", "落地灯多少钱", {"399元", "1299元"}),
    ],
)
def test_where_several_readings_fit_it_asks_which_and_each_choice_gets_its_answer(request, graph, text, answers):
    bot = request.getfixturevalue(graph)
    reply = bot.propose(text)
    assert reply.outcome == OUTCOME_CLARIFY
    assert {choice.values[0] for choice in reply.candidates} == answers
    assert all(bot.values(choice.question) == choice.values for choice in reply.candidates)


def test_it_does_not_ask_which_if_the_answers_are_the_same(insurance):
    assert insurance.values("便民服务站可以办什么业务") == ["社保卡挂失"]


def test_a_choice_is_picked_by_its_place_through_the_router(tmp_path):
    rows = "subject,relation,object\n张伟（演员）,生日,1月2日\n张伟（歌手）,生日,3月4日\n张伟（歌手）,籍贯,云川\n"
    talk = Talk(built(tmp_path, {"kg.csv": rows}))
    asked, picked, followed = talk("张伟的生日是什么时候", "第二个", "那籍贯呢")
    talk.close()
    assert (asked.outcome, picked.outcome) == (OUTCOME_CLARIFY, OUTCOME_ANSWERED)
    assert (picked.text, followed.text) == ("张伟（歌手）的生日是3月4日。", "张伟（歌手）的籍贯是云川。")


def test_query_and_template_syntax_in_a_name_or_a_value_stays_text(library):
    assert library.values("who wrote Robert'); DROP ALL #{x}") == ["<a> ?o {subject} }"]
    assert library.values("who wrote Up") == ["Ada Quill"]


_PIECES = (
    "Aurora Desk Lamp|Nova Buds|lamps|black|Lumen Works|which|how many|is|the|cheapest|cheaper than|under|$50|2|not|"
    "and|or|it|price|same maker|?|'s|\"|{}|◇|最|比|的|以下|吗|呢|3 kg|between|dimmable|lampshade|2020-01|-"
)


@given(st.lists(st.sampled_from(_PIECES.split("|")) | st.text(max_size=4), max_size=9).map(" ".join))
def test_any_message_gets_a_proposal_that_states_only_stored_facts(products, stored_facts, text):
    reply = products.talk("how much is the Cove Bedside Lamp", text)[1]
    for candidate in reply.candidates:
        assert 0 <= candidate.confidence <= 1
        assert {(fact.subject, fact.relation, fact.object) for fact in candidate.facts} <= stored_facts


@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1, max_size=5), max_size=8))
def test_a_run_of_units_hashes_as_its_joined_key_does(keys):
    spans, hashes = span_hashes(keys, 1, 4)
    assert hashes.tolist() == [hashed("".join(keys[a:b])) for a, b in spans]
