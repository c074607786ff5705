import textwrap

import pytest
from documents import left_out, quotes, read, saved, sections
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BalancedColumns, PageBreak, Paragraph, SimpleDocTemplate, Table

pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
STYLES = getSampleStyleSheet()
CHINESE = STYLES["Normal"].clone("zh", fontName="STSong-Light", wordWrap="CJK")
ALL = (0, 0), (-1, -1)
RULINGS = {
    "grid": [("GRID", *ALL, 0.5, "black"), ("BACKGROUND", (0, 0), (-1, 0), "silver")],
    "open sides": [
        ("INNERGRID", *ALL, 0.5, "black"),
        ("LINEABOVE", *ALL, 0.5, "black"),
        ("LINEBELOW", *ALL, 0.5, "black"),
    ],
    "rows": [("LINEBELOW", *ALL, 0.5, "black")],
    "none": [],
}
SENTENCES = [f"Rule number {number} says that the lid must stay firmly shut." for number in range(12)]


def pdf(*story, footer=False):
    def furnish(canvas, document):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(72, 30, "Example Ltd" * footer)
        canvas.drawString(490, 30, f"{document.page + 4}")

    return saved(lambda file: SimpleDocTemplate(file).build(list(story), furnish, furnish))


def drawn(draw):
    def write(file):
        draw(canvas := Canvas(file))
        canvas.save()

    return saved(write)


def table(rows, style, **options):
    cells = [[Paragraph(text, STYLES["Normal"] if text.isascii() else CHINESE) for text in row] for row in rows]
    return Table(cells, 110, style=[("VALIGN", *ALL, "TOP"), *style], **options)


@pytest.mark.parametrize("ruling", RULINGS)
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [
                ["Part", "Deposit", "Postage"],
                ["Impeller for the larger Model K pumps", "", "$7"],
                ["Drum", "$40", "Free to any address on the mainland"],
                ["Hinge", "$3", "$4"],
            ],
            [
                "Part: Impeller for the larger Model K pumps; Postage: $7",
                "Part: Drum; Deposit: $40; Postage: Free to any address on the mainland",
                "Part: Hinge; Deposit: $3; Postage: $4",
            ],
        ),
        (
            [["器材", "押金", "清洁费"], ["睡袋", "", "8元"], ["帐篷", "200元", "归还时按照污损程度另行收取"]],
            ["器材：睡袋；清洁费：8元", "器材：帐篷；押金：200元；清洁费：归还时按照污损程度另行收取"],
        ),
    ],
)
def test_cells_are_whole_and_in_their_columns(tmp_path, ruling, rows, expected):
    assert quotes(read(tmp_path, "a.pdf", pdf(table(rows, RULINGS[ruling])))) == expected


@pytest.mark.parametrize("ruling", ["grid", "none"])
def test_both_rows_of_a_header_name_a_cell(tmp_path, ruling):
    rows = [["To", "Post", "", "Express", ""], ["", "Price", "Days", "Price", "Days"], ["Oslo", "$1", "6", "$27", "2"]]
    style = [*RULINGS[ruling], ("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0))]
    assert quotes(read(tmp_path, "a.pdf", pdf(table(rows, style)))) == [
        "To: Oslo; Post Price: $1; Post Days: 6; Express Price: $27; Express Days: 2"
    ]


@pytest.mark.parametrize(("ruling", "repeated"), [("grid", 0), ("grid", 1), ("none", 0), ("none", 1)])
def test_a_table_keeps_its_header_on_the_next_page(tmp_path, ruling, repeated):
    rows = [["Zone", "Fee", "Days"], *([f"Zone {n}", f"${n}", "2"] for n in range(30))]
    passages = read(
        tmp_path, "a.pdf", pdf(table(rows, RULINGS[ruling], repeatRows=repeated, rowHeights=28), footer=True)
    )
    assert quotes(passages) == [f"Zone: Zone {n}; Fee: ${n}; Days: 2" for n in range(30)]
    assert passages[-1].pages[-1] == 2


def test_justified_columns_are_prose(tmp_path):
    columns = BalancedColumns([Paragraph(" ".join(SENTENCES), STYLES["Normal"].clone("wide", alignment=4))], 3)
    passages = read(tmp_path, "a.pdf", pdf(Paragraph("Rules", STYLES["Title"]), columns))
    assert sections(passages) == {"Rules": SENTENCES}


def test_columns_that_are_stored_line_by_line_across_the_page_are_read_down(tmp_path):
    def draw(canvas):
        halves = (textwrap.wrap(" ".join(half), 40) for half in (SENTENCES[:6], SENTENCES[6:]))
        for row, pair in enumerate(zip(*halves, strict=True)):
            for column, line in enumerate(pair):
                canvas.drawString(60 + 250 * column, 700 - 14 * row, line)

    assert quotes(read(tmp_path, "a.pdf", drawn(draw))) == SENTENCES


def test_a_widely_spaced_page_with_a_table_over_columns_and_drawn_bullets(tmp_path):
    def draw(canvas):
        def cell(left, top, *lines):
            for row, line in enumerate(lines):
                canvas.drawString(left, top - 21 * row, line)

        cell(60, 750, "The red light flashes three times and", "then stops")
        cell(320, 750, "The pump has run for far too long, so", "unplug it")
        cell(60, 708, "Noise")
        cell(320, 708, "Level it")
        canvas.setFont("Helvetica", 18)
        cell(60, 685, "Rules")
        canvas.setFont("Helvetica", 12)
        cell(60, 650, *textwrap.wrap(" ".join(SENTENCES[:2]), 40))
        cell(320, 662, *textwrap.wrap(" ".join(SENTENCES[2:4]), 40))
        canvas.showPage()
        cell(80, 700, "One tap", "Two pipes")
        for top in (704, 683):
            canvas.circle(70, top, 2, fill=True)

    assert quotes(read(tmp_path, "a.pdf", drawn(draw))) == [
        "The red light flashes three times and then stops: The pump has run for far too long, so unplug it",
        "Noise: Level it",
        *SENTENCES[:4],
        "• One tap\n• Two pipes",
    ]


def test_a_procedure_is_whole_across_a_note_and_a_page_and_contents_are_left_out(tmp_path):
    story = [
        Paragraph("Contents", STYLES["Heading1"]),
        Paragraph(f"Pen {'.' * 60} 2"),
        PageBreak(),
        Paragraph("Pen", STYLES["Heading1"]),
        Paragraph("<b>Pair the pen</b>"),
        Paragraph("Here is how:"),
        Paragraph("Open Settings.", bulletText="1."),
        Table([["Note: it must be charged."]], style=RULINGS["grid"]),
        PageBreak(),
        Paragraph("Hold the button.", bulletText="2."),
    ]
    [passage] = read(tmp_path, "a.pdf", pdf(*story, footer=True))
    assert passage.headings == ("Pen", "Pair the pen")
    assert passage.quotes == ("Here is how:\n1. Open Settings.\n  Note: it must be charged.\n2. Hold the button.",)
    assert {reason for reason, _ in left_out(tmp_path, "a.pdf")} == {"contents", "margin"}


def test_struck_prices_and_footnote_marks_are_left_out(tmp_path):
    text = "It is <strike>$90</strike> <u>$20</u><super>1</super> for 5 m<super>2</super> of floor."
    assert quotes(read(tmp_path, "a.pdf", pdf(Paragraph(text)))) == ["It is $20 for 5 m² of floor."]


def test_a_struck_price_inside_chinese_text_is_left_out(tmp_path):
    text = "本店水壶现在每台售价<strike>一百九十九元</strike>九十九元。"
    assert quotes(read(tmp_path, "a.pdf", pdf(Paragraph(text, CHINESE)))) == ["本店水壶现在每台售价九十九元。"]


def test_a_turned_page_is_read_if_it_is_shown_upright_and_is_named_if_not(tmp_path):
    def draw(canvas):
        for rotation in (90, 0):
            canvas.setPageRotation(rotation)
            canvas.rotate(90)
            canvas.drawString(100, -300, SENTENCES[0])
            canvas.showPage()

    warnings = []
    assert quotes(read(tmp_path, "a.pdf", drawn(draw), warnings)) == SENTENCES[:1]
    assert "no text on page 2." in warnings[0]


def test_what_is_not_the_text_of_a_page_is_left_out(tmp_path):
    def draw(canvas):
        picture = ImageReader(Image.new("RGB", (2, 2)))
        for shift in (0, 0.3):  # Bold, as some programs print it.
            canvas.drawString(72 + shift, 700, "Select Start")
        canvas.drawImage(picture, 140, 698, 14, 14)
        canvas.drawString(158, 700, "to see all the apps.")
        canvas.drawImage(picture, 72, 400, 200, 200)
        canvas.drawString(100, 500, "Top button")
        canvas.drawString(-400, 300, "Staff pay half.")
        canvas.rotate(45)
        canvas.drawString(400, 100, "DRAFT")

    assert quotes(read(tmp_path, "a.pdf", drawn(draw))) == ["Select Start to see all the apps."]
    assert left_out(tmp_path, "a.pdf") == [
        ("hidden", "Staff pay half."),
        ("margin", "DRAFT"),
        ("picture", "Top button"),
    ]


def test_questions_and_answers_are_sections(tmp_path):
    lines = ["问：能开发票吗？", "答：可以。", "问：多久送到？", "答：三天。"]
    passages = read(tmp_path, "a.pdf", pdf(*(Paragraph(line, CHINESE) for line in lines)))
    assert sections(passages) == {"能开发票吗？": ["可以。"], "多久送到？": ["三天。"]}
