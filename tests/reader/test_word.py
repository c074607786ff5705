import docx
from documents import left_out, quotes, read, saved, sections
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn


def test_hidden_and_struck_text_and_footnote_marks_are_left_out(tmp_path):
    document, warnings = docx.Document(), []
    document.styles.add_style("Staff", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.add_paragraph("内部折扣码是X9。", "Staff")
    document.add_paragraph("Prices\t3", document.styles.add_style("toc 1", WD_STYLE_TYPE.PARAGRAPH))
    paragraph = document.add_paragraph("It costs ")
    paragraph.add_run("$90 ").font.double_strike = True
    paragraph.add_run("$20")
    paragraph.add_run("1").font.superscript = True
    paragraph.add_run(" or $5 for staff").font.hidden = True
    assert quotes(read(tmp_path, "a.docx", saved(document.save), warnings)) == ["It costs $20"]
    assert warnings == ['docs/a.docx: hidden text is left out: "内部折扣码是X9。", and 1 more.']
    assert [reason for reason, _ in left_out(tmp_path, "a.docx")] == ["hidden", "contents", "hidden", "struck"]


def test_steps_keep_their_numbers_past_a_note(tmp_path):
    document = docx.Document()
    for heading in ("Bleeding", "放气"):
        document.add_heading(heading, 1)
        for text, style in (("Stop.", "List Number"), ("It may be hot.", None), ("Turn.", "List Number")):
            document.add_paragraph(text, style)
    assert quotes(read(tmp_path, "a.docx", saved(document.save))) == ["1. Stop.\n  It may be hot.\n2. Turn."] * 2


def test_an_outline_level_or_a_bold_style_makes_a_heading(tmp_path):
    document = docx.Document()
    document.styles.add_style("Label", WD_STYLE_TYPE.PARAGRAPH).font.bold = True
    document.add_paragraph("退货")._p.get_or_add_pPr().append(OxmlElement("w:outlineLvl", {qn("w:val"): "0"}))
    document.add_paragraph("七天内可退。")
    document.add_paragraph("Postage", "Label")
    document.add_paragraph("We pay it.")
    question = "I bought a kettle from one of your shops last year and have lost the receipt. Can I still return it?"
    document.add_paragraph().add_run(question).bold = True
    document.add_paragraph("Yes.")
    found = sections(read(tmp_path, "a.docx", saved(document.save)))
    assert found == {"退货": ["七天内可退。"], "Postage": ["We pay it."], question: ["Yes."]}


def test_both_rows_of_a_header_name_a_cell(tmp_path):
    document = docx.Document()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    texts = {(0, 0): "衣物", (0, 1): "干洗", (1, 1): "普通", (1, 2): "加急", (2, 0): "大衣", (2, 2): "70元"}
    for place, text in texts.items():
        table.cell(*place).text = text
    assert quotes(read(tmp_path, "a.docx", saved(document.save))) == ["衣物：大衣；干洗加急：70元"]
