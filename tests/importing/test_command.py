import pytest
from support import write_files

from botmux.cli.main import main

KB = {"kb.qna": "# ? When do you open?\n```\n=At nine.\n```\n[FAQ](https://example.com/faq)\n"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_it_says_what_it_wrote_and_what_it_left(tmp_path, capsys):
    assert main(["import", str(write_files(tmp_path, KB) / "kb.qna"), str(tmp_path / "new/bot")]) == 0
    printed, written = capsys.readouterr().out, contents(tmp_path / "new/bot")
    assert written.keys() == {"faq.csv", ".import-report.txt"}
    assert b"'=At nine." in written["faq.csv"], "Excel would run it as a formula"
    for text in (printed, written[".import-report.txt"].decode()):
        assert "faq: 1 entry" in text
        assert "kb.qna, line 5: https://example.com/faq" in text


@pytest.mark.parametrize("name", ["faq.csv", "FAQ.xlsx"])
def test_it_writes_nothing_where_a_file_is_in_the_way(tmp_path, capsys, name):
    bot = write_files(tmp_path / "bot", {name: "mine"})
    assert main(["import", str(write_files(tmp_path / "source", KB)), str(bot)]) == 2
    assert f"already has {name}" in capsys.readouterr().err
    assert contents(bot) == {name: b"mine"}


def test_it_adds_to_a_bot_whose_files_are_not_in_the_way(tmp_path):
    mine = {"chitchat.csv": b"mine", ".import-report.txt": b"earlier"}
    bot = write_files(tmp_path / "bot", mine)
    assert main(["import", str(write_files(tmp_path / "source", KB)), str(bot)]) == 0
    assert contents(bot).keys() == {*mine, "faq.csv", ".import-report-2.txt"}
    assert mine.items() <= contents(bot).items()


def test_a_source_that_cannot_be_imported_leaves_no_folder(tmp_path, capsys):
    write_files(tmp_path, {"long.qna": f"# ? {'a' * 2001}\n```\nb\n```\n"})
    for source, message in (("missing", "there is no"), ("long.qna", "over the limit")):
        assert main(["import", str(tmp_path / source), str(tmp_path / "bot")]) == 2
        assert message in capsys.readouterr().err
    assert not (tmp_path / "bot").exists()
