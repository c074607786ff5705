import zipfile

import docx
import pytest
from documents import quotes, read, saved
from hypothesis import given
from hypothesis import strategies as st
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table
from support import ROOT

from botmux.errors import ContentError
from botmux.services.reader.building import documents
from botmux.services.reader.building.formats import word
from botmux.services.reader.building.formats.html import read_html
from botmux.services.reader.building.formats.markdown import read_markdown
from botmux.services.reader.building.formats.pdf import reader as pdf
from botmux.services.reader.building.formats.plain import read_plain
from botmux.services.reader.building.outline import outline
from botmux.services.reader.building.sentences import MAX_SENTENCE_BYTES, sentence_spans
from botmux.services.reader.building.structure import MAX_PASSAGE_BYTES, passages_of

PROSE = ("The kettle holds 1.7 litres.", "It switches itself off when the water boils.")
STEPS = ("Empty the kettle.", "Add white vinegar.")
ROWS = [["Model", "Power", "Weight"], ["K1", "2000 W", "1 kg"], ["K2", "3000 W", "2 kg"]]
EXPECTED = [
    (("Kettle", "Use"), "text", PROSE),
    (("Kettle", "Descaling"), "list", ("Do this monthly:\n1. Empty the kettle.\n2. Add white vinegar.",)),
    (
        ("Kettle", "Models"),
        "table",
        ("Model: K1; Power: 2000 W; Weight: 1 kg", "Model: K2; Power: 3000 W; Weight: 2 kg"),
    ),
]
MARKDOWN = """---
layout: page
---
# Kettle
- [Use](#use)
- [Models](#models)

## Use
The kettle holds **1.7 litres**. It switches itself off
when the [water](https://example.com) boils.

## Descaling
Do this monthly:
1. Empty the kettle.
1. Add white vinegar.

## Nothing here
## Models
| Model | Power | Weight |
|--|--|--|
| K1 | 2000 W | 1 kg |
| K2 | 3000 W | 2 kg |

© 2026 Example Ltd
"""
HTML = """<html><head><title>Shop</title><style>p {color: red}</style></head><body>
<nav>Home Basket</nav><div class="cookie-banner">We use cookies.</div><script>track()</script>
<h1>Kettle</h1><h2>Use</h2><div>The kettle holds <b>1.7</b>&nbsp;litres. <!-- draft --> It switches itself off
when the water boils.</div><h2>Descaling</h2><p>Do this monthly:<ol><li><p>Empty the kettle.<li>Add white vinegar.</ol>
<h2>Models</h2><table><tr><th>Model<th>Power<th>Weight<tr><td>K1<td>2000 W<td>1 kg<tr><td>K2<td>3000 W<td>2 kg</table>
<footer>Example Ltd, 1 Example Street</footer></body></html>"""
TEXT = """Kettle

Use

The kettle holds 1.7 litres. It switches itself off when
the water boils.

Descaling
Do this monthly:
1. Empty the kettle.
2. Add white vinegar.

Models

Model\tPower\tWeight
K1\t2000 W\t1 kg
K2\t3000 W\t2 kg
"""


def word_file():
    document = docx.Document()
    document.add_heading("Kettle", 0)
    document.add_heading("Use", 1)
    document.add_paragraph(" ".join(PROSE))
    document.add_heading("Descaling", 1)
    document.add_paragraph("Do this monthly:")
    for step in STEPS:
        document.add_paragraph(step, "List Number")
    document.add_heading("Models", 1)
    for row, texts in zip(document.add_table(3, 3).rows, ROWS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return saved(document.save)


def pdf_file(story=None, **options):
    styles = getSampleStyleSheet()

    def furnish(canvas, document):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(72, A4[1] - 30, "Example Ltd product support")
        canvas.drawString(290, 30, f"Page {document.page}")

    story = story or [
        Paragraph("Kettle", styles["Title"]),
        Paragraph("Use", styles["Heading2"]),
        Paragraph(" ".join(PROSE)),
        PageBreak(),
        Paragraph("Descaling", styles["Heading2"]),
        Paragraph("Do this monthly:"),
        *(Paragraph(f"{number}. {step}") for number, step in enumerate(STEPS, 1)),
        PageBreak(),
        Paragraph("Models", styles["Heading2"]),
        Table(ROWS),
    ]
    return saved(lambda file: SimpleDocTemplate(file, **options).build(story, furnish, furnish))


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.md", lambda: MARKDOWN),
        ("a.MD", lambda: MARKDOWN.replace("\n", "\r\n").encode("utf-16")),
        ("a.md", lambda: MARKDOWN.replace("## ", "##\xa0")),
        ("a.html", lambda: HTML),
        ("a.txt", lambda: TEXT),
        ("a.docx", word_file),
        ("a.pdf", pdf_file),
    ],
)
def test_every_format_gives_the_same_passages_without_boilerplate(tmp_path, name, make):
    passages = read(tmp_path, name, make())
    assert [(passage.headings, passage.kind, passage.quotes) for passage in passages] == EXPECTED
    assert {passage.title for passage in passages} == {"Kettle"}


def test_a_pdf_keeps_the_page_of_each_sentence_of_a_paragraph_that_runs_over(tmp_path):
    sentences = [f"Rule number {number} says that the lid must stay firmly shut." for number in range(160)]
    passages = read(tmp_path, "rules.pdf", pdf_file([Paragraph(" ".join(sentences))]))
    pages = [page for passage in passages for page in passage.pages]
    assert quotes(passages) == sentences
    assert pages == sorted(pages)
    assert set(pages) == {1, 2}


def test_wrapped_chinese_in_a_pdf_is_joined_without_spaces(tmp_path):
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
    style = getSampleStyleSheet()["Normal"].clone("zh", fontName="STSong-Light", wordWrap="CJK")
    sentences = [f"参保人员办理第{word}项业务时应当携带本人身份证原件以及社会保障卡。" for word in "一二三四五"]
    assert quotes(read(tmp_path, "指南.pdf", pdf_file([Paragraph("".join(sentences), style)]))) == sentences


def drawing(file, words=""):
    canvas = Canvas(file)
    canvas.rect(100, 100, 300, 300, fill=True)
    canvas.showPage()
    if words:
        canvas.drawString(72, 500, words)
    canvas.save()


@pytest.mark.parametrize(
    ("name", "content"), [("scan.pdf", saved(drawing)), ("empty.docx", b""), ("blank.md", "\n \n")]
)
def test_a_file_with_no_text_is_named(tmp_path, name, content):
    warnings = []
    assert read(tmp_path, name, content, warnings) == []
    assert f"docs/{name}: no text" in warnings[0]


def test_a_scanned_page_among_others_is_named(tmp_path):
    warnings = []
    [passage] = read(tmp_path, "part.pdf", saved(lambda file: drawing(file, PROSE[0])), warnings)
    assert passage.pages == (2,)
    assert "no text on page 1." in warnings[0]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: b"%PDF-1.4 cut short", "damaged"),
        ("a.pdf", lambda: pdf_file(encrypt="secret"), "password"),
        ("a.docx", lambda: b"not a zip", "not a Word file"),
        ("a.docx", lambda: saved(lambda file: zipfile.ZipFile(file, "w").close()), "not a Word file"),
        ("a.html", lambda: "<div>" * 3000 + "Deep.", "nested"),
        ("a.html", lambda: f"<style>{'p,' * 6000}p {{display: none}}</style>", "CSS rules"),
        ("a.md", lambda: ">" * 3000 + " Deep.", "nested"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, make, cause):
    with pytest.raises(ContentError, match=f"docs/{name}: .*{cause}"):
        read(tmp_path, name, make())


def test_the_limits_on_size_are_enforced(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_PASSAGES", 2)
    monkeypatch.setattr(word, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(ContentError, match="limit of 2 passages"):
        read(tmp_path / "many", "a.md", MARKDOWN)
    monkeypatch.setattr(pdf, "MAX_PAGES", 2)
    with pytest.raises(ContentError, match="more pages than the limit of 2"):
        read(tmp_path / "long", "a.pdf", pdf_file())
    with pytest.raises(ContentError, match="unpacks"):
        read(tmp_path / "large", "a.docx", word_file())


def test_a_merged_cell_is_part_of_each_of_its_rows(tmp_path):
    html = "<table><tr><th>地区<th>类型<th>费用<tr><td rowspan=2>青禾<td>新办<td>免费<tr><td>补办<td>20元</table>"
    assert quotes(read(tmp_path, "a.html", html.encode("gb18030")))[1] == "地区：青禾；类型：补办；费用：20元"


def test_bullets_that_are_facts_stand_alone_and_nested_steps_stay_together(tmp_path):
    text = "## A\n- It is light.\n- It is red.\n## B\n3. Open it.\n   - Gently.\n4. Shut it."
    assert quotes(read(tmp_path, "a.md", text)) == [
        "It is light.",
        "It is red.",
        "3. Open it.\n  - Gently.\n4. Shut it.",
    ]


def test_a_few_chinese_words_in_an_english_file_are_kept(tmp_path):
    text = (ROOT / "examples/shop/docs/nova-buds.md").read_text("utf-8").replace("manual", "陛惊徊拱")
    assert read(tmp_path, "a.md", text)[0].title == "Nova Buds 陛惊徊拱"


def test_a_placeholder_in_angle_brackets_is_kept_in_markdown(tmp_path):
    assert quotes(read(tmp_path, "a.md", "Text STOP <order number> to us.")) == ["Text STOP <order number> to us."]


def test_text_with_a_paragraph_on_each_line_is_not_run_together(tmp_path):
    lines = ["Orders placed before noon ship on the same day", "Returns are free for thirty days after delivery"]
    assert quotes(read(tmp_path, "a.txt", "Notes\n" + "\n".join(lines))) == lines


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Smith paid $3.50 (e.g. Cash) in the U.S. Mint.", 'He said "No."', "It draws 9 W.", "Why?"],
        ["他说：“可以。”", "《你好！》是一本书。", "费用为3.5元！"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = " ".join(sentences)
    assert [text[start:end].strip() for start, end in sentence_spans(text)] == sentences


@given(
    st.lists(st.sampled_from(["word ", "Dr. ", ". Next", "。", "，", "保险" * 90, "x" * 400, "🥲", "; "])).map("".join)
)
def test_sentences_cover_their_text_and_are_short(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert "".join(pieces) == text
    assert all(len(piece.encode()) <= MAX_SENTENCE_BYTES for piece in pieces)


def test_a_long_paragraph_is_split_with_nothing_lost(tmp_path):
    sentences = [f"Sentence number {number} is here." for number in range(500)]
    passages = read(tmp_path, "a.md", " ".join(sentences))
    assert quotes(passages) == sentences
    assert all(len("".join(passage.quotes)) <= MAX_PASSAGE_BYTES + MAX_SENTENCE_BYTES for passage in passages)


PIECES = [
    "\n",
    "\n\n",
    "# ",
    "1. ",
    "- ",
    "|",
    "|-|-|\n",
    "\t",
    "\f",
    "<table>",
    "<tr>",
    "<td colspan=0>",
    "<ul>",
    "<li>",
]


@given(
    st.lists(
        st.sampled_from(
            [
                *PIECES,
                "===",
                "Q:",
                "答：",
                "?",
                "<b>",
                "Note:",
                "Step 1",
                "<details><summary>",
                "<sup>",
                "word",
                "Word.",
                "一、",
                "字：",
                "\x00",
                " ",
            ]
        ),
        max_size=40,
    ).map("".join)
)
def test_any_text_gives_passages_that_can_be_quoted(text):
    for parsed in (read_plain(text), read_markdown("a", text), read_html("a", text)):
        for passage in passages_of("a.md", outline(parsed.blocks, [])):
            assert len(passage.quotes) == len(passage.pages) > 0
            assert all(any(map(str.isalnum, quote)) for quote in passage.quotes)


@pytest.mark.parametrize("name", ["manual.md", "manual.txt"])
def test_page_numbers_amid_copied_text_are_left_out_and_other_dashed_numbers_are_kept(tmp_path, name):
    paged = "\n\n".join(f"Part {page} clips - {page} - into place." for page in range(3, 9))
    assert quotes(read(tmp_path / "paged", name, paged)) == [f"Part {page} clips into place." for page in range(3, 9)]
    scores = [f"Court A - {number} - is open." for number in (4, 9, 2, 7, 7, 12)]
    assert quotes(read(tmp_path / "kept", name, "\n\n".join(scores))) == list(dict.fromkeys(scores))
