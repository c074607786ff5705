import pytest
from documents import left_out, quotes, read, sections


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Q: Can I pay by card?\nA: Yes.\nQ: Refunds\nA: In a week.",
            {"Can I pay by card?": ["Yes."], "Refunds": ["In a week."]},
        ),
        ("问：能开发票吗\n答：可以。\n\n问2：多久到？答：三天。", {"能开发票吗": ["可以。"], "多久到？": ["三天。"]}),
        ("1. Is it free?\n\nYes.\n\n2. 能退吗？\n\n能退。", {"Is it free?": ["Yes."], "能退吗？": ["能退。"]}),
        ("Is it free? \r\nYes.\r\n \r\n能退吗？\r\n能退。", {"Is it free?": ["Yes."], "能退吗？": ["能退。"]}),
        ("Q1: Sales rose.\n\nQ2: Sales fell.", {"": ["Q1: Sales rose.", "Q2: Sales fell."]}),
        ("1. Plug it in.\n2. Is it lit?\n3. Press Go.", {"": ["1. Plug it in.\n2. Is it lit?\n3. Press Go."]}),
    ],
)
def test_questions_and_answers_are_sections(tmp_path, name, text, expected):
    assert sections(read(tmp_path, name, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "To reset:\n\n1. Open it.\n\n**Warning**\n\nIt is hot.\n\n2. Press it.\n\nTip: use a pen.\n\nThat is all.",
            ["To reset:\n1. Open it.\n  Warning\n  It is hot.\n2. Press it.\n  Tip: use a pen.", "That is all."],
        ),
        ("第一步 关水。\n\n注意：有余水。\n\n第二步 换芯。", ["第一步 关水。\n  注意：有余水。\n第二步 换芯。"]),
        (
            "### Step 1: Open\nLift the lid.\n### Step 2: Fill\nPour.",
            ["Step 1: Open\n  Lift the lid.\nStep 2: Fill\n  Pour."],
        ),
        (
            "1. Open.\n2. Shut.\n\nOr else:\n\n1. Push.\n2. Pull.",
            ["1. Open.\n2. Shut.", "Or else:\n1. Push.\n2. Pull."],
        ),
        ("Write to this address:\n\n1 Example Street", ["Write to this address: 1 Example Street"]),
    ],
)
def test_a_procedure_is_whole_with_its_lead_in_and_notes(tmp_path, text, expected):
    assert quotes(read(tmp_path, "a.md", text)) == expected


MANUAL = """Kettle guide

Contents
Safety . . . . . . . . 2
Descaling 3
Example Ltd, page 1
\f1.1 Safety
Keep the base dry at all times, and never fill the kettle past the mark in-
side it, since boiling water may then be thrown out of the spout and scald
You or others nearby.
1.2 Descaling
1. Fill the kettle with equal parts of water and white vinegar, and leave
   it to stand for an hour.
Example Ltd, page 2
\f2. Rinse it twice.
Example Ltd, page 3
"""
GUIDE = """第一章 办理
一、所需材料
参保人员办理本项业务时应当携带本人身份证原件以及社会保
障卡，委托他人办理的还应当提供委托书以及受托人的身份证
原件。
二、办理时限
五个工作日。
"""


def test_text_from_a_pdf_gets_its_headings_and_lists_back(tmp_path):
    assert sections(read(tmp_path, "a.txt", MANUAL)) == {
        "1.1 Safety": [
            "Keep the base dry at all times, and never fill the kettle past the mark inside it, since boiling water "
            "may then be thrown out of the spout and scald You or others nearby."
        ],
        "1.2 Descaling": [
            "1. Fill the kettle with equal parts of water and white vinegar, and leave it to stand for an hour.\n"
            "2. Rinse it twice."
        ],
    }
    assert {reason for reason, _ in left_out(tmp_path, "a.txt")} == {"margin", "contents"}


def test_a_short_line_between_sentences_is_a_heading_where_there_are_no_blank_lines(tmp_path):
    long = "Keep the base dry at all times, and never fill the kettle past the mark that is\ninside it."
    text = (
        f"Safety\n{long}\nFor more on this, see the pages on\nExample.com.\nCleaning\n1. Wipe it.\n2. Dry it.\n{long}"
    )
    found = sections(read(tmp_path, "a.txt", f"{text}\n{long}"))
    assert found["Safety"][1:] == ["For more on this, see the pages on Example.com."]
    assert found["Cleaning"][0] == "1. Wipe it.\n2. Dry it."


def test_chinese_chapters_and_sections_nest(tmp_path):
    assert [(passage.headings, passage.quotes) for passage in read(tmp_path, "a.txt", GUIDE)] == [
        (("第一章 办理", "一、所需材料"), ("".join(GUIDE.splitlines()[2:5]),)),
        (("第一章 办理", "二、办理时限"), ("五个工作日。",)),
    ]
