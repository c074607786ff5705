import subprocess

import pytest
from support import ROOT, write_files

from botmux.admin.publishing.files import read_file

OLD = {"faq.csv": "old", "docs/gone.md": "old", ".botmux/current": "0123456789ab"}


def files(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def packed(folder, content):
    folder.mkdir()
    return subprocess.run(["tar", "-C", write_files(folder, content), "-cz", "."], capture_output=True).stdout


def put(folder, archive):
    return subprocess.run([ROOT / "deploy/put-content", folder], input=archive, capture_output=True)


def test_the_content_is_replaced_and_the_releases_and_changed_files_are_kept(tmp_path):
    bot, new = write_files(tmp_path / "my bot", OLD), {"faq.csv": "new", "docs/办事 指南.md": "new", "-rf": "new"}
    assert put(bot, packed(tmp_path / "new", new | {".botmux/current": "other", ".git/HEAD": ""})).returncode == 0
    (kept,) = (f".botmux/replaced/{folder.name}" for folder in (bot / ".botmux/replaced").iterdir())
    replaced = {f"{kept}/faq.csv": "old", f"{kept}/docs/gone.md": "old"}
    assert files(bot) == new | replaced | {".botmux/current": "0123456789ab"}
    assert read_file(bot, "faq.csv", kept.rpartition("/")[2]) == b"old"
    assert put(bot, packed(tmp_path / "same", new)).returncode == 0
    assert len(list((bot / ".botmux/replaced").iterdir())) == 1


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-4], lambda data: data[:60], bytes.upper])
def test_an_upload_that_is_cut_short_or_spoiled_changes_nothing(tmp_path, spoil):
    bot = write_files(tmp_path / "bot", OLD)
    assert put(bot, spoil(packed(tmp_path / "new", {"faq.csv": "new"}))).returncode
    assert files(bot) == OLD


def test_an_empty_folder_is_refused(tmp_path):
    bot = write_files(tmp_path / "bot", OLD)
    assert b"holds no content" in put(bot, packed(tmp_path / "new", {})).stderr
    assert files(bot) == OLD
