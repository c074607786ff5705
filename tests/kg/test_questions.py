import asyncio

import pytest

from botmux.search.models import workers
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("How much is the Aurora Desk Lamp?", ["$49"]),
        ("price of the Dune Clip Light", ["$19"]),
        ("how much does the Cove Bedside Lamp weigh", ["850 g"]),
        ("what is the Birch Floor Lamp made of", ["birch wood"]),
        ("who makes the Nova Buds Pro", ["Tidewave Audio"]),
        ("is the Dune Clip Light dimmable?", ["No"]),
        ("Aurora Desk Lamp多少钱", ["$49"]),
        ("what does Northgrain Studio make", ["Birch Floor Lamp", "Cove Bedside Lamp"]),
        ("what is the website of the maker of Nova Buds", ["tidewave.example.com"]),
        ("which other products have the same maker as the Cove Bedside Lamp", ["Birch Floor Lamp"]),
        ("where does the Ember Smart Bulb come from", ["Portugal"]),
        ("can I turn down the Dune Clip Light", ["No"]),
        ("how many colours does the Cove Bedside Lamp come in", ["2"]),
        ("how many lamps are there", ["4"]),
        ("how many lamps are under $10", ["0"]),
        ("which lamps are under $50", ["Dune Clip Light", "Cove Bedside Lamp", "Aurora Desk Lamp"]),
        ("which lamps are under $49", ["Dune Clip Light", "Cove Bedside Lamp"]),
        ("which black lamps cost at most forty-nine dollars?", ["Dune Clip Light", "Aurora Desk Lamp"]),
        ("lamps between $20 and $60", ["Cove Bedside Lamp", "Aurora Desk Lamp"]),
        ("which lamps weigh over 1000 g", ["Aurora Desk Lamp", "Birch Floor Lamp"]),
        ("which lamps are cheaper than the Cove Bedside Lamp", ["Dune Clip Light"]),
        ("which lamps are sage or sand", ["Cove Bedside Lamp", "Dune Clip Light"]),
        ("what is the price and weight of the Dune Clip Light", ["$19", "120 g"]),
        ("which lamps are not black", ["Cove Bedside Lamp"]),
        ("which lamps are not dimmable", ["Dune Clip Light"]),
        ("which lamps does Lumen Works make", ["Aurora Desk Lamp", "Dune Clip Light"]),
        ("what's the cheapest lamp", ["Dune Clip Light"]),
        ("the 2 heaviest lamps", ["Birch Floor Lamp", "Aurora Desk Lamp"]),
        ("which product has the longest warranty", ["Birch Floor Lamp"]),
        ("who makes the brightest lamp", ["Northgrain Studio"]),
        ("which is heavier, the Cove Bedside Lamp or the Aurora Desk Lamp?", ["Aurora Desk Lamp"]),
        ("compare the price of Nova Buds and Nova Buds Pro", ["$59", "$99"]),
        ("is the Aurora Desk Lamp cheaper than the Birch Floor Lamp?", ["Yes"]),
        ("is the Nova Buds Pro less expensive than the Nova Buds?", ["No"]),
        ("is the Aurora Desk Lamp black?", ["Yes"]),
        ("is the Cove Bedside Lamp black?", ["No"]),
        ("is the Dune Clip Light under $20", ["Yes"]),
    ],
)
def test_the_english_example_answers_each_kind_of_question(products, text, values):
    assert products.values(text) == values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("青禾区服务大厅在哪里", ["青禾区示例路1号"]),
        ("社會保障卡多少錢？", ["20元"]),
        ("失业保险自己要交多少", ["0.5%"]),
        ("医保的经办机构的电话是多少", ["0000-1231002"]),
        ("生育保险的事打哪个电话问", ["0000-1231002"]),
        ("哪些大厅可以办理工伤认定", ["望山区服务大厅"]),
        ("一共有几个服务大厅", ["3"]),
        ("哪个大厅窗口最多", ["青禾区服务大厅"]),
        ("窗口数在10个以上的大厅有哪些", ["临江区服务大厅", "青禾区服务大厅"]),
        ("最低缴费年限超过10年的保险有哪些", ["养老保险", "医疗保险"]),
        ("哪些大厅周六开放", ["青禾区服务大厅", "望山区服务大厅"]),
        ("养老保险和医疗保险哪个单位缴费比例更高", ["养老保险"]),
        ("青禾大厅的窗口比临江大厅多吗", ["是"]),
        ("临江大厅能办工伤认定吗", ["不是"]),
    ],
)
def test_the_chinese_example_answers_each_kind_of_question(insurance, text, values):
    assert insurance.values(text) == values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("青禾台灯多少钱", ["129元"]),
        ("最便宜的台灯", ["望山台灯"]),
        ("两百元以下的台灯有哪些", ["望山台灯", "青禾台灯"]),
        ("100到400元的灯有哪些", ["青禾台灯", "青禾落地灯"]),
        ("功率最大的是哪个", ["望山落地灯"]),
        ("保修期最短的台灯", ["望山台灯"]),
        ("比青禾台灯便宜的台灯有哪些", ["望山台灯"]),
        ("青禾台灯是黑色的吗", ["不是"]),
    ],
)
def test_names_and_units_are_enough_with_no_examples(lamps, text, values):
    assert lamps.values(text) == values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("who wrote The Glass Orchard", ["Ada Quill"]),
        ("how many pages does The Glass Orchard have", ["312"]),
        ("what did Ada Quill write", ["Up", "The Glass Orchard"]),
        ("who is Eli Quill's father", ["Fox Quill"]),
        ("whose father is Eli Quill", ["Ada Quill"]),
        ("who is the father of Ada Quill's father", ["Fox Quill"]),
        ("what is the birthplace of the father of Ada Quill", ["Bruges"]),
        ("what is the country of the birthplace of the author of The Glass Orchard", ["Belgium"]),
    ],
)
def test_paths_of_up_to_three_hops_run_either_way(library, text, values):
    assert library.values(text) == values


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        ("products", "What is the battery life of the Aurora Desk Lamp?"),
        ("products", "how tall are the Nova Buds"),
        ("products", "what is the website of Nova Buds"),
        ("products", "does the Aurora Desk Lamp work with Matter?"),
        ("products", "is the Nova Buds Pro brighter than the Aurora Desk Lamp"),
        ("products", "what's the cheapest sofa"),
        ("products", "which lamps are under 50 euros"),
        ("products", "which products are under $20 or over $100"),
        ("products", "how much is delivery for the Birch Floor Lamp"),
        ("lamps", "云川灯泡保修多久"),
        ("lamps", "望山落地灯是什么颜色"),
        ("lamps", "青禾台灯多重"),
        ("insurance", "工伤保险要交满几年"),
        ("insurance", "社保卡的电话是多少"),
        ("library", "who is Fox Quill's father"),
        ("library", "who is the father of Eli Quill's father"),
        ("library", "what is the country of the birthplace of Eli Quill"),
        ("library", "when was Ada Quill born"),
    ],
)
def test_a_fact_that_the_graph_lacks_is_declined(request, graph, text):
    assert request.getfixturevalue(graph).propose(text).outcome == OUTCOME_DECLINED


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        ("products", "I want to return my Aurora Desk Lamp"),
        ("products", "my Nova Buds won't connect to wifi"),
        ("products", "how long does delivery take"),
        ("products", "🥲📦"),
        ("products", "how much is the Aurora Desk Lamp " * 20),
        ("insurance", "社保卡丢了怎么办"),
        ("insurance", "养老保险怎么转移"),
        ("library", "what's up"),
    ],
)
def test_a_message_for_another_bot_gets_little_confidence(request, graph, text):
    reply = request.getfixturevalue(graph).propose(text)
    assert reply.outcome == OUTCOME_DECLINED
    assert all(candidate.confidence < 0.2 for candidate in reply.candidates)


def test_a_reply_is_a_sentence_in_the_language_of_the_question(lamps, library):
    assert lamps.propose("青禾台灯的功率").text == "青禾台灯的功率是9W。"
    assert library.propose("who wrote The Glass Orchard").text == "The author of The Glass Orchard is Ada Quill."
    assert library.propose("请问The Glass Orchard的作者是哪一位").text == "The Glass Orchard的author是Ada Quill。"


def test_a_relation_may_have_a_template_for_each_direction(products):
    assert products.propose("what colour is the Dune Clip Light").text == "Dune Clip Light comes in black and sand."
    assert products.propose("which products are sage").text == "In sage we have Cove Bedside Lamp."


def test_an_answer_carries_the_facts_that_it_rests_on(products):
    reply = products.propose("what is the website of the maker of Nova Buds")
    assert [(fact.subject, fact.relation, fact.object) for fact in reply.candidates[0].facts] == [
        ("Nova Buds", "Made by", "Tidewave Audio"),
        ("Tidewave Audio", "Website", "tidewave.example.com"),
    ]
    assert reply.subject == "Nova Buds"


def test_a_long_list_is_cut_with_a_count_but_all_its_values_are_given(library):
    reply = library.propose("what did Gil Penn write")
    assert reply.text.count("Tale of") == 8
    assert "3 more (11 in all)" in reply.text
    assert len(reply.candidates[0].values) == 11


@pytest.mark.parametrize("graph", ["products", "insurance", "lamps"])
def test_every_suggested_question_is_answered_with_a_stored_fact(request, graph):
    bot = request.getfixturevalue(graph)
    queue = asyncio.run(bot.bot.describe()).examples[:30]
    suggested = {suggestion for text in queue for suggestion in bot.propose(text).suggestions}
    assert len(suggested) > 10
    for suggestion in suggested:
        reply = bot.propose(suggestion)
        assert reply.outcome == OUTCOME_ANSWERED, suggestion
        assert reply.candidates[0].question == suggestion
        assert reply.candidates[0].facts


def test_it_describes_itself_with_questions_that_it_mostly_answers(products):
    described = asyncio.run(products.bot.describe())
    sample = described.examples[:100]
    assert described.generated
    assert "Can I turn down the Cove Bedside Lamp?" in described.examples
    assert sum(products.propose(text).outcome != OUTCOME_DECLINED for text in sample) >= 80


def test_it_explains_itself_on_request(products):
    assert not products.propose("how much is the Cove").steps
    assert [step.name for step in products.propose("how much is the Cove", explain=True).steps] == ["link", "rank"]


def test_a_turn_that_is_too_slow_for_the_event_loop_gets_the_same_reply(products, monkeypatch):
    text = "which black lamps are under $50"
    quick = products.propose(text)
    monkeypatch.setattr(workers, "BUDGET", 0)
    with pytest.raises(workers.SlowTurnError), workers.quickly():
        workers.spend(1)
    assert products.propose(text) == quick
