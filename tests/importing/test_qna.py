import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Talk, built

from botmux.content.files import archives
from botmux.errors import BotmuxError

QNA = """> # QnA pairs
> !# @qna.pair.source = manual.pdf
<a id = "7"></a>

## ? My lamp is dark
- The lamp won't light; why?

**Filters:**
- category = faults

```markdown
"Dark" lamps:

- need a bulb
> or power
```

**Prompts:**
- [Still dark](#9) `context-only`
- [Talk to us](#?-How-do-I-reach-you?)
- [Gone](#404)

<a id = "9"></a>
# ?No luck
```
Send it back.
```
# ? How do I reach you?
***Filters:***
- Region = UK
    ```
    Call 0100.
    ```
> !# @qna.pair.source = qna_chitchat_friendly
# ? Are you well?
```Never better.```
"""
ROWS = [
    ["Question", "Answer", "Source", "Metadata", "SuggestedQuestions", "IsContextOnly", "Prompts", "QnaId"],
    *(
        [
            question,
            r'"Dark" lamps:\n\n- need a bulb\n> or power',
            "manual.pdf",
            "category:faults",
            "[]",
            "false",
            '[{"DisplayOrder":1,"QnaId":1,"DisplayText":"Talk to us"},{"displayOrder":0,"qnaId":9,'
            '"displayText":"Still dark"},{"displayOrder":2,"qnaId":404,"displayText":"Gone"}]',
            "7",
        ]
        for question in ("My lamp is dark", "The lamp won't light; why?")
    ),
    ["No luck", "Send it back.", "Editorial", "", "[]", "True", "[]", "9"],
    ["How do I reach you?", "Call 0100.", "Editorial", "region:uk", "[]", "false", "[]", "1"],
    ["Are you well?", "Never better.", "qna_chitchat_friendly.tsv", "", "[]", "false", "[]", "2"],
]
TSV = "".join("\t".join(row) + "\r\n" for row in ROWS)


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def lamps(imported):
    return imported({"kb.qna": QNA}, "kb.qna")


def test_pairs_keep_their_ids_questions_and_answers(lamps):
    assert lamps.texts() == {
        "7": (["My lamp is dark", "The lamp won't light; why?"], ['"Dark" lamps:\n\n- need a bulb\n> or power']),
        "9": (["My lamp is dark: Still dark", "My lamp is dark: No luck"], ["Send it back."]),
        "1": (["How do I reach you?"], ["Call 0100."]),
    }
    assert lamps.texts("chitchat") == {"2": (["Are you well?"], ["Never better."])}
    assert lamps.listed("lead to no pair") == ["kb.qna, line 5: Gone"]
    assert lamps.listed("Send this metadata") == ["region"]
    assert lamps.listed("limits nothing") == ["category"]


@pytest.mark.parametrize(
    "files",
    [
        {"kb.tsv": TSV},
        {"KB.TSV": TSV.encode("utf-16")},
        {"kb.tsv": TSV.replace(ROWS[1][6], '"' + ROWS[1][6].replace('"', '""') + '"')},
        {"kb.txt": TSV.replace("\t9\r", "\t9.0\r")},
        {"kb.xlsx": workbook(ROWS)},
        {"kb.qna": QNA.replace("\n", "\r\n").encode("utf-8-sig")},
    ],
    ids=["tsv", "utf-16", "saved by Excel", "saved by pandas", "xlsx", "qna from Windows"],
)
def test_every_format_gives_the_same_sheets(imported, lamps, files):
    root = imported(files).root
    for name in ("faq.csv", "chitchat.csv"):
        assert (root / name).read_bytes() == (lamps.root / name).read_bytes()


@pytest.mark.parametrize(("cell", "answer"), [(r"One\n\nTwo", "One\n\nTwo"), ("Open\nC:\\new", "Open\nC:\\new")])
def test_a_workbook_has_escaped_line_breaks_unless_it_was_typed(imported, cell, answer):
    book = workbook([["Question", "Answer", "QnaId"], ["How?", cell, 1]])
    assert imported({"kb.xlsx": book}).texts() == {"1": (["How?"], [answer])}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


SYNONYMS = '"lamp","light","台灯"'
DOCUMENT = {"UnstructuredContent/保修.pdf.txt": "# 保修\n两年。\n"}
EXPORT = DOCUMENT | {
    "QnAs.tsv": TSV,
    "Settings.tsv": "Key\tValue\nEnableActiveLearning\ttrue\nDefaultAnswerForKB\tSorry.\\nCall us.\n",
    "Synonyms.tsv": f"Synonyms\n{SYNONYMS}\n",
}
EXCEL_EXPORT = DOCUMENT | {
    "QnAs.xlsx": workbook(ROWS),
    "Settings.xlsx": workbook([line.split("\t") for line in EXPORT["Settings.tsv"].splitlines()]),
    "Synonyms.xlsx": workbook([["Synonyms"], [SYNONYMS]]),
}


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"kb.zip": zipped(EXPORT)}, "kb.zip"),
        ({"kb.ZIP": zipped({f"kb/{n}": c for n, c in EXCEL_EXPORT.items()} | {"__MACOSX/._kb": ""})}, "kb.ZIP"),
        (EXPORT | {"Synonyms.tsv": 'Synonyms\tNote\r\n"lamp,""light"",""台灯"""\tnew\r\n'}, ""),
    ],
    ids=["tsv", "excel, zipped again", "unzipped and saved by Excel"],
)
def test_an_exported_project_is_imported_whole(imported, lamps, files, name):
    bot = imported(files, name)
    assert bot.texts() == lamps.texts()
    assert bot.yaml("bot") == {"replies": {"declined": "Sorry.\nCall us."}, "synonyms": {"lamp": ["light", "台灯"]}}
    assert (bot.root / "docs/保修.pdf.md").read_text("utf-8") == "# 保修\n两年。\n"
    assert bot.listed("no use for") == ["EnableActiveLearning: true"]
    assert not bot.listed("could not be read")


def test_a_project_of_documents_alone_is_imported(imported):
    bot = imported(EXPORT | {"QnAs.tsv": TSV.splitlines()[0]})
    assert "documents: 1" in bot.report


def test_an_archive_that_is_damaged_or_too_large_is_refused(imported, monkeypatch):
    with pytest.raises(BotmuxError, match=r"kb\.zip: the archive cannot be opened"):
        imported({"kb.zip": zipped(EXPORT)[:-30]}, "kb.zip")
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(BotmuxError, match="over the limit"):
        imported({"kb.zip": zipped(EXPORT)}, "kb.zip")


def test_the_imported_bot_offers_the_prompts_and_keeps_to_the_filters(lamps):
    talk = Talk(built(lamps.root, {}))
    try:
        first = talk.ask("my lamp stays dark", metadata={"region": "uk"})
        assert first.suggestions == ["My lamp is dark: Still dark", "How do I reach you?"]
        assert talk.ask(first.suggestions[0]).text == "Send it back."
        assert talk.ask("How do I reach you?", metadata={"region": "uk"}).text == "Call 0100."
        assert "Call 0100." not in str(talk.ask("How do I reach you?"))
        assert talk.ask("are you well").text == "Never better."
    finally:
        talk.close()


def test_context_only_pairs_are_told_apart_by_their_way_and_hidden_with_their_parent(imported):
    def row(id, question, metadata="", *prompts):
        links = [{"qnaId": target, "displayText": text} for target, text in prompts]
        return f"{question}\tAnswer {id}\t{metadata}\t{id > 9}\t{json.dumps(links)}\t{id}\n"

    rows = [
        row(1, "Is the safe locked?", "role:staff", (10, "Yes"), (30, "Help")),
        row(2, "灯不亮？", "", (20, "Yes")),
        row(10, "Yes", "", (11, "No")),
        row(11, "No", "region:uk", (10, "Back")),
        row(20, "Yes", "", (21, "No"), (30, "Help")),
        row(21, "No"),
        row(30, "Help"),
        row(40, "Round", "", (41, "and")),
        row(41, "and", "", (40, "Round")),
    ]
    bot = imported({"kb.tsv": "Question\tAnswer\tMetadata\tIsContextOnly\tPrompts\tQnaId\n" + "".join(rows)})
    assert {row["question"]: row["only for"] for row in bot.rows() if len(row["id"]) == 2} == {
        "Is the safe locked: Yes": "role=staff",
        "Is the safe locked: Yes: No": "role=staff; region=uk",
        "灯不亮：Yes": "",
        "灯不亮：Yes：No": "",
        "灯不亮：Yes：Help": "",
    }
    assert bot.listed("no prompt leads to") == ["kb.tsv, row 9", "kb.tsv, row 10"]


def test_the_user_can_say_which_metadata_limits_an_entry(imported):
    rows = imported({"kb.qna": QNA}, limits=["category"]).rows()
    assert {row["id"]: (row["only for"], row["labels"]) for row in rows if row["answer"]} == {
        "7": ("category=faults", ""),
        "9": ("category=faults", ""),
        "1": ("", "region=uk"),
    }


def test_metadata_with_a_separator_lets_in_no_other_request(imported):
    bot = imported({"kb.qna": "# ? a\n**Filters:**\n- City = Portland, OR\n```\nb\n```\n"})
    assert bot.entries()["1"].limits[0] == "city=portland or"
    assert bot.listed("as it is now spelled") == ["portland, or → portland or"]


def test_prompts_past_the_limit_are_listed(imported):
    pairs = (f'<a id="{n}"></a>\n# ? Topic {n}\n```\nAbout {n}\n```\n' for n in range(12))
    bot = imported({"kb.qna": "".join(pairs) + "**Prompts:**\n" + "".join(f"- [](#{n})\n" for n in range(11))})
    assert list(bot.entries()["11"].follow_ups) == [str(n) for n in range(10)]
    assert bot.listed("first 10") == ["11: 10"]


def test_a_plain_sheet_keeps_its_limits_and_loses_its_unanswered_rows(imported):
    sheet = "编号;问题;答案;only for;until\n2;几点开门;九点;channel=app;2030-01-31\n1;周日开门吗;;;\n"
    bot = imported({"问答.csv": sheet.encode("utf-16")}, "问答.csv")
    assert bot.texts() == {"2": (["几点开门"], ["九点"])}
    assert bot.entries()["2"].limits == ("channel=app", "", "2030-01-31")
    assert bot.listed("with no answer") == ["问答.csv, row 3: 周日开门吗"]


def test_a_plain_sheet_keeps_its_categories_and_its_other_columns(imported):
    bot = imported({"kb.csv": "Owner,topic,question,answer,Notes\nAnn,Hours,Open late?,No.,checked\n"}, "kb.csv")
    [row] = bot.rows()
    assert (row["category"], row["Owner"], row["Notes"]) == ("Hours", "Ann", "checked")
    assert "Not carried over" not in bot.report


def test_a_workbook_over_the_size_limit_is_refused(imported, monkeypatch):
    monkeypatch.setattr("botmux.content.files.folder.MAX_FILE_BYTES", 100)
    with pytest.raises(BotmuxError, match="over the limit"):
        imported({"kb.xlsx": workbook(ROWS)}, "kb.xlsx")


def test_linked_files_are_read_once_and_only_inside_the_folder(imported):
    pair = '<a id="1"></a>\n# ? {0}\n```\n{0}!\n```\n'.format
    files = {
        "kb/main.qna": pair("one") + "[more](./sub/more.qna)\n[up](../secret.qna)\n[FAQ](https://example.com/faq)\n",
        "kb/sub/more.qna": pair("two") + "[back](../main.qna)\n$lamp : qna-alterations=\n- light\n# Greeting\n- hi\n",
        "secret.qna": pair("three"),
    }
    bot = imported(files, "kb/main.qna")
    assert bot.texts() == {"1": (["one"], ["one!"]), "2": (["two"], ["two!"])}
    assert bot.yaml("bot") == {"synonyms": {"lamp": ["light"]}}
    assert bot.listed("Links to pages") == [
        "main.qna, line 7: ../secret.qna",
        "main.qna, line 8: https://example.com/faq",
    ]
    assert bot.listed("no part of a pair") == ["sub/more.qna, line 9: # Greeting", "sub/more.qna, line 10: - hi"]


def test_an_export_without_ids_is_grouped_by_answer(imported):
    bot = imported({"kb.tsv": "Question\tAnswer\tSource\tMetadata\nhi\tHello!\tx\t\nlost\t\tx\t\nhey\tHello!\tx\t\n"})
    assert bot.texts() == {"1": (["hi", "hey"], ["Hello!"])}
    assert bot.listed("no question or no answer") == ["kb.tsv, row 3"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("kb.qna", "# ? a\n```\nb\n# ? c\n```\nd\n```\n", "line 2: this answer is not closed"),
        ("kb.qna", "```\nAn answer alone.\n```\n", "line 1: this answer has no question"),
        ("kb.qna", "# ? a\n**Filters:**\n- staff\n```\nb\n```\n", "line 3: write a filter"),
        ("kb.qna", "", "has no question with an answer"),
        ("kb.tsv", "Question\tAnswer\tPrompts\na\tb\t[1]\n", "row 2: Prompts is not a JSON list"),
        ("kb.tsv", "Question\tAnswer\tMetadata\na\tb\tstaff\n", "row 2: write Metadata"),
        ("kb.tsv", "a\tb\n", "no header row"),
        ("kb.pdf", "a", "has no question with an answer"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(imported, name, text, message):
    with pytest.raises(BotmuxError, match=message):
        imported({name: text}, name)


texts = st.text(" \"',;|=+-@#\\\tan0问，", min_size=1, max_size=12).map(str.strip).filter(bool)


@given(st.lists(texts, min_size=1, max_size=3, unique=True), st.lists(texts, min_size=1, max_size=3))
def test_any_text_reads_back_as_it_was(imported, questions, lines):
    answer = "\n".join(lines)
    text = "# ? " + "\n- ".join(questions) + f"\n```\n{answer}\n```\n"
    bot = imported({"kb.qna": text.encode("utf-8-sig")})
    assert bot.texts() == {"1": (questions, [answer])}
