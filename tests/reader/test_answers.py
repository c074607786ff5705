import asyncio
import subprocess
import sys
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, LoneBot, write_files

from botmux.building.context import Name
from botmux.building.training.model_cache import exported
from botmux.content.settings.reader import ReaderSettings
from botmux.runtime.release.files import checksums
from botmux.runtime.release.store import link_tree
from botmux.services.reader.building.products import subject_of
from botmux.services.reader.reading.extraction import AnswerSpan, read_until_sure
from botmux.services.reader.reading.transformer_reader import TransformerReader
from botmux.services.reader.retrieval.passages import KeyedPassage, Passage
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import Quote
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    names = [Name("Birch Floor Lamp", ("standing lamp",))]
    return LoneBot("reader", ROOT / "examples/shop", tmp_path_factory.mktemp("shop"), names)


@pytest.fixture(scope="module")
def shebao(tmp_path_factory):
    return LoneBot("reader", ROOT / "examples/shebao", tmp_path_factory.mktemp("shebao"))


def answer(bot, text, **fields):
    response = bot.propose(text, **fields)
    assert response.outcome == OUTCOME_ANSWERED
    assert response.candidates[0].text in response.text
    return response.candidates[0]


def test_the_reply_is_the_sentence_with_its_span_and_source(shop):
    response = shop.propose("How long does a full charge of the Nova Buds Pro take?")
    assert (
        response.text == "A full charge takes 70 minutes.\nSource: Nova Buds Pro manual > Charging (nova-buds-pro.html)"
    )
    best = response.candidates[0]
    assert (best.values, best.citation.file, response.subject) == (
        ["70 minutes"],
        "nova-buds-pro.html",
        "Nova Buds Pro",
    )


@pytest.mark.parametrize("text", ["临时挂失的有效期是多久？", "臨時掛失的有效期是多久", "嗯那个临时挂失有效期多久"])
def test_chinese_is_read_with_the_shipped_model(shebao, text):
    best = answer(shebao, text)
    assert best.text == "临时挂失的有效期是7天，到期自动解除。"
    assert "7天" in best.values[0] and len(best.values[0]) < len(best.text) - 4
    assert best.citation.heading == "社保卡办事指南 > 挂失与补办"


def test_steps_and_rows_are_given_whole(shop, shebao):
    steps = answer(shop, "How do I reset the Aurora Desk Lamp?").text.splitlines()
    assert (len(steps), steps[0]) == (3, "1. Unplug the lamp.")
    row = answer(shebao, "二级医院的起付线是多少").text
    assert row == "医院等级：二级医院；起付线：500元；在职职工报销比例：88%；退休人员报销比例：92%"


@pytest.mark.parametrize(
    ("text", "subject", "file"),
    [
        ("how to reset nova buds", "", "nova-buds.md"),
        ("how to reset nova buds pro", "Nova Buds", "nova-buds-pro.html"),
        ("how do I reset the ember", "Aurora Desk Lamp", "ember-smart-bulb.txt"),
        ("how do I reset the standing lamp", "", "birch-floor-lamp.md"),
        ("how do I reset it", "Nova Buds", "nova-buds.md"),
        ("how do I reset it", "Nova Buds Pro", "nova-buds-pro.html"),
        ("how do I reset the lamp", "Birch Floor Lamp", "birch-floor-lamp.md"),
        ("how do I turn on noise cancelling", "Birch Floor Lamp", "nova-buds-pro.html"),
    ],
)
def test_the_product_named_or_last_discussed_decides(shop, text, subject, file):
    assert answer(shop, text, subject=subject).citation.file == file


def test_a_subject_from_another_bot_decides_in_chinese(shebao):
    assert answer(shebao, "需要什么材料", subject="失业保险").citation.file == "失业保险办事指南.txt"
    assert answer(shebao, "办理流程是怎样的", subject="医疗保险").citation.file == "医疗保险办事指南.md"


def test_with_no_product_in_sight_the_user_is_asked_and_each_choice_leads_to_its_answer(shop):
    response = shop.propose("How do I reset it?")
    assert response.outcome == OUTCOME_CLARIFY
    assert len(response.candidates) == 5
    for choice in response.candidates:
        assert answer(shop, choice.question).text == choice.text


@pytest.mark.parametrize(
    ("bot", "first", "second", "subject"),
    [
        ("shop", "How do I reset the Aurora Desk Lamp?", "and the Birch?", "Birch Floor Lamp"),
        ("shebao", "社保卡的办理流程是什么", "那养老保险呢", "养老保险"),
    ],
)
def test_a_bare_name_repeats_the_question_for_that_product(request, bot, first, second, subject):
    bot = request.getfixturevalue(bot)
    last = bot.propose(first)
    response = bot.propose(second, state=last.state, spoke_last=True, subject=last.subject)
    assert (response.continues, response.subject) == (True, subject)
    assert (
        response.candidates[0].citation.heading.split(" > ")[1] == last.candidates[0].citation.heading.split(" > ")[1]
    )
    assert not bot.propose(second, state=b"\x09" + last.state[1:], spoke_last=True).continues


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Does it have noise cancelling?", "Nova Buds"),
        ("Does it have noise cancelling?", "Dune Clip Light"),
        ("Is the Aurora waterproof?", ""),
        ("Who makes the Ember Smart Bulb?", ""),
        ("how do I reset the Dune Clip Light", "Aurora Desk Lamp"),
    ],
)
def test_what_the_right_manual_does_not_say_is_declined(shop, text, subject):
    response = shop.propose(text, subject=subject)
    assert (response.outcome, response.text) == (OUTCOME_DECLINED, "")


@pytest.mark.parametrize("text", ["tell me a joke", "vbnqzt plk", "", "🥲📦", "今天天气怎么样", "hey, what's up"])
def test_a_message_that_is_plainly_not_covered_is_declined_without_being_read(shop, text):
    response = shop.propose(text, explain=True)
    assert (response.outcome, [step.name for step in response.steps]) == (OUTCOME_DECLINED, ["search"])
    assert response.candidates[0].text


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(["社保卡", "材料", "多少", "挂失", "失业", "呢", "？", " ", "7天", "a-b", "\x00", "🥲" * 200])
    )
)
def test_any_message_gets_candidates_that_quote_the_documents(shebao, pieces):
    candidates = shebao.propose("".join(pieces)).candidates
    assert 0 <= sum(candidate.confidence for candidate in candidates) <= 1.001
    assert candidates and all(candidate.values[0] in candidate.text for candidate in candidates)


def test_a_read_in_progress_holds_up_neither_the_loop_nor_a_quick_turn(shop, monkeypatch):
    reading, release, read = threading.Event(), threading.Event(), TransformerReader.read

    def held_read(self, question, window):
        reading.set()
        release.wait(30)
        return read(self, question, window)

    monkeypatch.setattr(TransformerReader, "read", held_read)

    async def turns():
        slow = asyncio.ensure_future(shop.bot.propose(shop.request("How many schedules can the bulb keep?")))
        await asyncio.to_thread(reading.wait, 30)
        quick = await shop.bot.propose(shop.request("tell me a joke"))
        was_waiting = not slow.done()
        release.set()
        return len(quick.candidates) > 0, was_waiting, (await slow).outcome

    assert asyncio.run(turns()) == (True, True, OUTCOME_ANSWERED)


@pytest.mark.parametrize(("evidence", "read"), [(4, ["first"]), (-4, ["first", "second"])])
def test_reading_goes_on_only_while_an_unread_sentence_could_win(evidence, read):
    class Fixed:
        def read(self, question, window):
            return [AnswerSpan(quote, quote.text, evidence if quote.text == "first" else 4) for quote in window]

    passages = [Passage("a.md", "", (), "text", (text,), (0,)) for text in ("first", "second", "third")]
    quotes = [
        Quote(KeyedPassage(one, "en", "", "", ("",)), 0, score) for one, score in zip(passages, (2, 1, 0), strict=True)
    ]
    readings = read_until_sure(ReaderQuery.of("", "", ()), quotes, {"en": Fixed()}, ReaderSettings(windows=3))
    assert sorted(reading.span for reading, _ in readings) == read


def test_one_sentence_is_enough_and_its_page_is_cited(tmp_path):
    files = {"docs/terms.txt": "\f\fThe warranty lasts two years.\n"}
    bot = LoneBot("reader", write_files(tmp_path / "bot", files), tmp_path)
    assert bot.propose("How long is the warranty?").text.endswith("Source: terms.txt, page 3")


def test_documents_that_are_laid_out_alike_are_manuals_whatever_their_titles(tmp_path):
    page = "# {}\n## 充电\n充满电需要{}小时。\n## 清洁\n用干布擦拭机身。"
    files = {"docs/a.md": page.format("青禾台灯", 3), "docs/b.md": page.format("望山台灯", 5)}
    bot = LoneBot("reader", write_files(tmp_path / "bot", files), tmp_path)
    assert answer(bot, "充满电需要几个小时", subject="望山台灯").text == "充满电需要5小时。"
    assert bot.propose("充满电需要几个小时").outcome == OUTCOME_CLARIFY
    agreed = bot.propose("用什么擦拭机身")
    assert (agreed.outcome, agreed.subject) == (OUTCOME_ANSWERED, "")


@pytest.mark.parametrize(
    "title",
    ["K2 Kettle", "K2 Kettle User's Guide v2.1", "User manual for the K2 Kettle", "K2 Kettle使用说明书", "User guide"],
)
def test_a_product_is_named_by_its_title_without_the_word_manual(title):
    assert subject_of(title, "uk/K2_Kettle_manual.pdf") == "K2 Kettle"


def test_a_transformer_in_a_folder_reads_in_place_of_the_shipped_model(tmp_path, monkeypatch):
    import transformers

    for kind in ("encoder", "verifier"):
        shared = exported(kind, f"support-{kind}-zh", tmp_path, print)
        link_tree(shared, tmp_path / "cache" / shared.name)
    monkeypatch.setenv("BOTMUX_CACHE", str(tmp_path / "cache"))
    sentence, model = "临时挂失的有效期是7天。", tmp_path / "bot/model"
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sentence]
    transformers.BertTokenizer({piece: index for index, piece in enumerate(vocabulary)}).save_pretrained(model)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.set_seed(0)
    transformers.BertForQuestionAnswering(transformers.BertConfig(vocab_size=20, **sizes)).save_pretrained(model)
    write_files(tmp_path / "bot", {"docs/a.md": sentence, "bot.yaml": "reader: {chinese_model: model}"})
    bot = LoneBot("reader", tmp_path / "bot", tmp_path)
    response = bot.propose("临时挂失的有效期是多久", explain=True)
    assert (bot.report[1], response.steps[-1].name) == ("zh is read by model", "read")
    assert "" != response.candidates[0].values[0] in sentence


def test_the_router_is_given_varied_questions(shop):
    described = asyncio.run(shop.bot.describe())
    assert described.generated and len(set(described.examples)) > 100


def test_a_build_is_the_same_every_time(shebao, tmp_path):
    assert checksums(LoneBot("reader", ROOT / "examples/shebao", tmp_path).out) == checksums(shebao.out)


def test_the_engine_imports_no_build_library():
    check = "import sys, botmux.services.reader.engine; print({'torch', 'scipy', 'lxml'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "set()\n"
