"""A small wide sheet with no examples, as a team has it on its first day."""

import pytest

from botmux.language.folding import Folded
from botmux.runtime.bots import Trace
from botmux.services.kg.answering.answerer import GraphTurn
from botmux.services.kg.building.amounts import read_amounts
from botmux.services.kg.parsing.followups import Memory

# The confidence from which a computed answer is given.
GIVEN = 0.7


def sheet(name, text):
    subject, *columns = text.splitlines()[0].split(",")
    return {name: text, "bot.yaml": f"kg:\n  sheets:\n    - {{file: {name}, subject: {subject}, columns: {columns}}}\n"}


@pytest.fixture(scope="module")
def plans(graph_of):
    text = """Plan,Joining fee,Per month,Storage,Seats,Backup included,Guests allowed,Covers
Sprout 50,£40,£9,50 GB,1,No,No,photos
Grove 500,£10,£19,500 GB,5,Yes,No,photos and video
Canopy,Free,£35,Unlimited,5,Yes,Yes,every file type
"""
    return graph_of(sheet("subscriptions.csv", text))


@pytest.fixture(scope="module")
def heaters(graph_of):
    text = """产品名称,品类,安装费,售价,容量,是否支持预约
暖阳壁挂热水器,热水器,200元,1899元,60升,是
暖阳立式热水器,热水器,100元,3299元,120升,是
山泉台式净水机,净水机,150元,999元,5升,否
"""
    return graph_of(sheet("家电.csv", text))


@pytest.fixture(scope="module")
def repairs(graph_of):
    text = """Repair,Price,Parts
Screen,from $199,€899
Battery,$150-$180,€1.299
Mainboard,$420,€75
"""
    return graph_of(sheet("work.csv", text))


def first(bot, text):
    return bot.propose(text).candidates[0]


@pytest.mark.parametrize(
    ("graph", "text", "values"),
    [
        ("plans", "How much is Grove 500?", ["£19"]),
        ("plans", "what is the joining fee for Sprout 50", ["£40"]),
        ("heaters", "山泉台式净水机多少钱", ["999元"]),
        ("heaters", "暖阳那款壁挂的现在卖多少钱", ["1899元"]),
        ("plans", "Morning! My sister recommended you last week. How much is the canopy one?", ["£35"]),
    ],
)
def test_how_much_asks_for_the_main_price_however_the_row_is_named(request, graph, text, values):
    assert first(request.getfixturevalue(graph), text).values == values


@pytest.mark.parametrize(
    ("graph", "text", "values"),
    [
        ("plans", "What is your cheapest plan?", ["Sprout 50"]),
        ("plans", "whats the most expensive subscription", ["Canopy"]),
        ("plans", "which plan has the lowest joining fee", ["Canopy"]),
        ("plans", "which plan has the most storage", ["Canopy"]),
        ("plans", "how many plans are there", ["3"]),
        ("plans", "what plans do you have", ["Sprout 50", "Grove 500", "Canopy"]),
        ("plans", "any plans under £20", ["Sprout 50", "Grove 500"]),
        ("plans", "Good morning, just looking around. Which plan is cheapest?", ["Sprout 50"]),
        ("heaters", "最便宜的家电是哪款", ["山泉台式净水机"]),
        ("plans", "I need over 100 GB. Which plan is cheapest?", ["Grove 500"]),
        ("plans", "cheapest package?", ["Sprout 50"]),
        ("heaters", "容量最大的热水器多少钱", ["3299元"]),
        ("heaters", "暖阳壁挂和立式哪个便宜", ["暖阳壁挂热水器"]),
        ("heaters", "最便宜的热水器", ["暖阳壁挂热水器"]),
        ("heaters", "2000元以下的产品有哪些", ["山泉台式净水机", "暖阳壁挂热水器"]),
        ("repairs", "which repairs are under $300", ["Battery", "Screen"]),
        ("repairs", "cheapest repair", ["Battery"]),
        ("repairs", "which repairs have parts under €100", ["Mainboard"]),
        ("repairs", "which repairs have parts over €1.000", ["Battery"]),
    ],
)
def test_a_sheet_s_header_or_file_names_the_set_to_select_from(request, graph, text, values):
    assert request.getfixturevalue(graph).values(text) == values


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        ("plans", "how many plans can I have"),
        ("plans", "which plan am I on"),
        ("plans", "what's the cheapest way to pay"),
        ("plans", "can I switch to the cheapest plan"),
        ("plans", "how many days does a refund take"),
        ("plans", "It must not be Sprout 50. Which plan is cheapest?"),
        ("plans", "what is the difference between a refund and a credit"),
        ("plans", "what is the maximum storage"),
        ("plans", "is Canopy encrypted"),
        ("heaters", "暖阳壁挂热水器有货吗"),
        ("heaters", "怎么买最便宜"),
    ],
)
def test_what_the_sheet_does_not_say_is_not_answered(request, graph, text):
    assert request.getfixturevalue(graph).values(text) is None


def test_a_missing_column_is_not_answered_with_its_neighbour(heaters):
    assert heaters.values("暖阳壁挂有货吗") is None


def test_a_set_with_a_price_that_cannot_be_compared_is_not_answered(graph_of):
    bot = graph_of(sheet("rooms.csv", "Room,Price\nAttic,$80\nCellar,$60\nLoft,$90\nTower,on request\n"))
    assert bot.values("the cheapest room") is None
    assert bot.values("rooms under $85") is None


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (["€1.299", "€899"], [[1299], [899]]),
        (["€1.299", "€0.95"], [[1.299], [0.95]]),
        (["€1.299", "€1.349"], []),
        (["$150-180", "Free"], [[150, 180], [0]]),
        (["$9/month", "$12/month", "$90/year"], [[9], [12]]),
        (["200 Mbps", "1 Gbps"], [[200], [1000]]),
        (["200 kcal", "300 kcal", "2 MJ"], [[200], [300]]),
        (["555-0100", "555-0199"], []),
    ],
)
def test_a_cell_is_read_in_the_light_of_its_column(cells, amounts):
    found = read_amounts("Price", dict(enumerate(cells)))
    assert [[value for _, value in ends] for ends in found.values()] == amounts


def test_confidence_falls_with_the_words_that_a_parse_leaves_out(plans):
    texts = ("cheapest plan", "I run a small bakery. What is the cheapest plan?", "cheapest plan for students")
    whole, among_talk, narrowed = (first(plans, text).confidence for text in texts)
    assert whole > among_talk > GIVEN > narrowed


def test_a_difference_lists_only_the_columns_that_differ(plans, heaters):
    assert heaters.propose("暖阳壁挂和暖阳立式有什么区别").text.splitlines() == [
        "安装费：暖阳壁挂热水器 200元；暖阳立式热水器 100元。",
        "售价：暖阳壁挂热水器 1899元；暖阳立式热水器 3299元。",
        "容量：暖阳壁挂热水器 60升；暖阳立式热水器 120升。",
    ]
    text = plans.propose("Grove 500 vs Canopy").text
    assert "Per month: £19 for Grove 500; £35 for Canopy." in text
    assert "Seats" not in text


def test_them_means_the_two_rows_last_discussed(plans):
    answerer, memory = plans.bot._answerer, Memory()
    for text in ("how much is Sprout 50", "and Canopy?", "whats the difference between them"):
        best = answerer.answer(GraphTurn(Folded.of(text), text.lower(), "en", memory, Trace("kg", False)))[0].answers[0]
        memory = Memory.load(Memory.of(best, answerer.graph).dump())
    assert best.question == "What is the difference between Canopy and Sprout 50?"
    assert best.confidence > GIVEN


@pytest.mark.parametrize(
    ("graph", "text", "reply", "question"),
    [
        ("plans", "Does Canopy come with backup?", "Yes, Canopy includes backup.", "Does Canopy include backup?"),
        (
            "plans",
            "guests on Grove 500?",
            "No, guests are not allowed for Grove 500.",
            "Are guests allowed for Grove 500?",
        ),
        ("plans", "Canopy seats", "Canopy has 5 seats.", "How many seats does Canopy have?"),
        ("plans", "what does Sprout 50 cover", "Sprout 50 covers photos.", "What does Sprout 50 cover?"),
        ("heaters", "山泉净水机能预约吗", "山泉台式净水机不支持预约。", "山泉台式净水机是否支持预约？"),
    ],
)
def test_a_reply_and_its_question_are_worded_to_suit_the_header(request, graph, text, reply, question):
    bot = request.getfixturevalue(graph)
    assert (first(bot, text).text, first(bot, text).question) == (reply, question)
    assert bot.propose(question).text == reply


def test_choices_between_rows_are_plain_questions(heaters):
    choices = heaters.propose("暖阳那个现在卖多少钱").candidates
    assert [c.question for c in choices[:2]] == ["暖阳壁挂热水器的售价是多少？", "暖阳立式热水器的售价是多少？"]


def test_a_named_row_gets_its_likeliest_columns_even_if_none_is_likely(plans):
    candidates = plans.propose("my whole family would be using canopy").candidates
    assert len(candidates) == 4
    assert all(candidate.question and candidate.confidence < GIVEN for candidate in candidates)
