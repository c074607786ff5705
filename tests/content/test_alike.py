import pytest
from support import build_context

from botmux.building.alike import alike_entries
from botmux.v1.content_pb2 import Entry

DELIVERY = "How long does delivery take?", "How long will my delivery take?"


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return build_context(tmp_path_factory.mktemp("alike"), "en", "zh")


def entries(*questions):
    return [Entry(id=f"e{n}", questions=asked.split("|"), answers=[f"Answer {n}"]) for n, asked in enumerate(questions)]


@pytest.mark.parametrize(("first", "second"), [DELIVERY, ("忘记密码怎么办？", "密码忘了怎么办？")])
def test_two_wordings_of_one_question_are_quoted(context, first, second):
    count, pair = alike_entries(entries(first, "Is there parking?", second), context)
    assert count.startswith("1 pair of entries is too alike")
    assert pair == f'  "{first}" (e0) and "{second}" (e2)'


def test_a_paraphrase_under_two_entries_is_named(context):
    lines = alike_entries(entries("Can I return it?|Money back", "Is there a warranty?|money back!"), context)
    assert lines[1:] == ['  "Money back" (e0) and "money back!" (e1)']


@pytest.mark.parametrize(
    "siblings",
    [
        ("How do I enable alerts?", "How do I disable alerts?"),
        ("How do I reset the X200?", "How do I reset the X300?"),
        ("如何绑定银行卡？", "如何解绑银行卡？"),
        ("已保价的快件丢失如何赔偿？", "未保价的快件丢失如何赔偿？"),
    ],
)
def test_deliberate_siblings_are_not_named(context, siblings):
    assert alike_entries(entries(*siblings), context) == []


def test_entries_with_one_answer_or_for_different_audiences_are_not_named(context):
    same_answer, limited = entries(*DELIVERY), entries(*DELIVERY)
    same_answer[1].answers[:], limited[1].only_for = same_answer[0].answers, "region=uk"
    for unremarkable in (same_answer, limited, entries("|".join(DELIVERY)), []):
        assert alike_entries(unremarkable, context) == []


def test_ten_pairs_are_shown_and_the_rest_counted(context):
    lines = alike_entries(entries(*[f"Where is gate {number}?" for number in range(13)] * 2), context)
    assert (lines[0][:8], len(lines), lines[-1]) == ("13 pairs", 12, "  and 3 more")
