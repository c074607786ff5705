"""wordings.csv, as staff type and save it."""

import pytest
from support import write_files

from botmux.content.files.folder import BotFolder
from botmux.content.wordings.sheet import read_rows, sheet_bytes
from botmux.errors import ContentError


def read(root, text):
    return read_rows(BotFolder(write_files(root, {"wordings.csv": text}), pytest.fail))


@pytest.mark.parametrize("use", ["Decline", "decline.", "ｄｅｃｌｉｎｅ", "拒答。"])
def test_a_keyword_may_be_typed_in_any_case_or_width(tmp_path, use):
    [row] = read(tmp_path, f"bot,id,wording,use,version\nＦＡＱ,hours,open on the moon?,{use},\n")
    assert (row.bot, row.decline) == ("faq", True)


def test_an_unknown_use_is_quoted(tmp_path):
    with pytest.raises(ContentError, match='row 2: "maybe" under "use"'):
        read(tmp_path, "bot,id,wording,use,version\nfaq,hours,open late?,maybe,\n")


def test_columns_that_staff_added_survive_even_if_their_headers_are_alike(tmp_path):
    rows = read(tmp_path, "bot,id,wording,version,Note,Note,✓,#,Empty\nfaq,hours,open late?,,one,two,x,1,\n")
    assert rows[0].notes == {"Note": "one", "Note (2)": "two", "✓": "x", "#": "1", "Empty": ""}
    assert read(tmp_path, sheet_bytes(rows)) == rows
