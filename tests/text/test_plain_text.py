import pytest

from botmux.language.plain_text import plain_text


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("# Title\n\n- one\n- *two*\n`code`", "Title\none\ntwo\ncode"),
        ("Did you mean:\n1. Returns\n2. Refunds", "Did you mean:\n1. Returns\n2. Refunds"),
        ("Enter your postcode at <https://example.com/a>.", "Enter your postcode at https://example.com/a."),
        ("See [our page](https://example.com/退货_a_).", "See our page (https://example.com/退货_a_)."),
        ("[jo@example.com](mailto:jo@example.com) ![a map](map.png)", "jo@example.com a map"),
        ('<p>A &amp; <a href="https://example.com">B</a></p>', "A & B (https://example.com)"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a, b\n1, 2"),
        ("**注意：**请带**“身份证”**办理", "注意：请带“身份证”办理"),
        ("```\nbotmux build\n```\n> ~~old~~ new", "botmux build\nold new"),
    ],
)
def test_markup_goes_and_addresses_stay(text, plain):
    assert plain_text(text) == plain


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 < 30, my_file_name, 138****0000, jo@example.com",
        "Cards ****1234 and ****5678, 138****0000、139****1111",
        "详见：https://example.com/_a_/?b=1&copy=2，或致电。",
        "Send <order number> to us.\n[注]: 见说明",
    ],
)
def test_text_that_only_looks_like_markup_is_kept(text):
    assert plain_text(text) == text
