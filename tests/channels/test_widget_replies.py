"""How a reply becomes the elements that the widget builds."""

import asyncio
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botmux.channels.widget.markup import literal, markdown
from botmux.channels.widget.replies import shown_reply
from botmux.content.settings.replies import Replies
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, Candidate
from botmux.v1.router_pb2 import AskResponse

PIECES = [
    *"*_[]()<>`#|\\\n !a注",
    "**",
    "](",
    "- ",
    "1. ",
    "https://a.example",
    "javascript:x",
    "<a href='",
    "'>",
    "</a>",
]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
HARMLESS = [
    "a",
    "blockquote",
    "code",
    "em",
    "hr",
    "li",
    "ol",
    "p",
    "pre",
    "s",
    "strong",
    "table",
    "tbody",
    "td",
    "th",
    "thead",
    "tr",
    "ul",
]


def sketch(nodes):
    """An element is tag:detail{children}."""

    def one(node):
        detail = node.get("href", node.get("number"))
        return f"{node['tag']}{f':{detail}' * (detail is not None)}{{{sketch(node['children'])}}}"

    return "".join(node if isinstance(node, str) else one(node) for node in nodes)


def walk(nodes):
    for node in nodes:
        yield node
        yield from () if isinstance(node, str) else walk(node["children"])


def shown(reply, **replies):
    return asyncio.run(shown_reply(reply, Replies(**replies)))


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("# Hours\n3. *one*\n4. `two`", "p{strong{Hours}}ol:3{li{p{em{one}}}li{p{code{two}}}}"),
        ("[Call](tel:+441) or\n[see](https://a.example/_b_)", "p{a:tel:+441{Call} or\na:https://a.example/_b_{see}}"),
        ('<b>A</b> <a href="https://a.example">B</a> <order number>', "p{A a:https://a.example{B} <order number>}"),
        (
            "详见https://a.example/?b=1&copy=2，或",
            "p{详见a:https://a.example/?b=1&copy=2{https://a.example/?b=1&copy=2}，或}",
        ),
        ("(jo@a.example).", "p{(a:mailto:jo@a.example{jo@a.example}).}"),
        ("**注意：**请带 138****0000，2*3*4", "p{strong{注意：}请带 138****0000，2*3*4}"),
        ("![a map](https://a.example/m.png)", "p{a:https://a.example/m.png{a map}}"),
        ("| a |\n|---|\n| 1 |", "table{thead{tr{th{a}}}tbody{tr{td{1}}}}"),
        ("[a](//a.example) [b](sms:1) <script>c</script>", "p{a b <script>c</script>}"),
    ],
)
def test_an_answer_s_markdown_becomes_elements(text, tree):
    assert sketch(markdown(text)) == tree


@given(MARKUP)
def test_no_text_gives_another_element_or_scheme(text):
    for node in walk(markdown(text)):
        if not isinstance(node, str):
            assert node["tag"] in HARMLESS
            assert node.get("href", "tel:").startswith(("https://", "mailto:", "tel:"))


@given(MARKUP)
def test_literal_text_loses_only_its_list_markers_and_links_show_where_they_lead(text):
    nodes = list(walk(literal(text)))
    unmarked = re.sub(r"(?m)^(?:1\.|[-*]) +(?=\S)", "", text)
    assert "".join("".join(node for node in nodes if isinstance(node, str)).split()) == "".join(unmarked.split())
    assert all(node["children"] == [node["href"]] for node in nodes if not isinstance(node, str) and "href" in node)


def test_deep_nesting_is_flattened():
    assert len(json.dumps(markdown("*a **a " * 600 + "a** a* " * 600))) < 30_000


def test_only_what_staff_wrote_whole_is_markdown():
    answer, slot = "See [returns](https://a.example).", "**Flat 4** [pay here](tel:1)"
    reply = AskResponse(
        outcome=OUTCOME_ANSWERED,
        text=f"{answer}\nSend it to {slot}?\n- address: {slot}\n*Need* a person?",
        candidates=[Candidate(bot="faq", text=answer), Candidate(bot="task", text=f"Send it to {slot}?")],
    )
    assert sketch(shown(reply, person_offer="*Need* a person?")["body"]) == (
        f"p{{See a:https://a.example{{returns}}.}}p{{Send it to {slot}?}}ul{{li{{address: {slot}}}}}"
        "p{em{Need} a person?}"
    )


def test_choices_are_buttons_and_are_not_spelled_out_too():
    text, buttons = "Did you mean:\n1. Returns\n0. None of these", ["Returns", "None of these"]
    seen = shown(AskResponse(outcome=OUTCOME_CLARIFY, text=text, suggestions=buttons))
    assert (sketch(seen["body"]), seen["buttons"], seen["thumbs"]) == ("p{Did you mean:}", buttons, False)


def test_a_quote_from_a_document_ends_with_its_citation(shop):
    reply = shop.ask("How do I pair the Nova Buds?")
    *quote, source = shown(reply)["body"]
    assert (source["tag"], "Source" in sketch(quote)) == ("cite", False)
    assert reply.candidates[0].citation.heading in sketch([source])


def test_a_citation_links_to_the_document_s_address():
    quote = Candidate(
        bot="reader", text="带上*身份证*。", citation={"file": "a.pdf", "page": 2, "url": "https://a.example"}
    )
    reply = AskResponse(text="带上*身份证*。\n来源：https://a.example，第2页", language="zh", candidates=[quote])
    assert sketch(shown(reply)["body"]) == "p{带上*身份证*。}cite{来源：a:https://a.example{a.pdf，第2页}}"
