"""Which commands change what customers get. test_state_machine.py mixes them at random."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from rollout.untrained import Killed, killed_at, untrained
from support import TINY_FAQ, faq_sheet, write_files

from botmux.admin.publishing.drafts import store_draft
from botmux.admin.publishing.preview import preview
from botmux.admin.publishing.publish import publish
from botmux.building.build import Builder
from botmux.cli.main import main
from botmux.errors import BotmuxError
from botmux.runtime.release.store import KEPT_RELEASES, ReleaseStore, content_digest
from botmux.runtime.stores.location import Location
from botmux.runtime.wiring.current import release_to_ask, release_to_serve, release_to_test
from botmux.v1.console_pb2 import DRAFT_STATE_PUBLISHED, Upload

HOURS = TINY_FAQ["hours"][0]
CHAT = {"chitchat.csv": "问题,答案\n你好,您好！\n"}


def faq(hours, **others):
    return {"faq.csv": faq_sheet(TINY_FAQ | {"hours": (HOURS, hours)} | others)}


class Folder:
    def __init__(self, root):
        self.root, self.store = root, ReleaseStore(root)
        self.first = self.build(faq("Nine to five."))

    def build(self, files, candidate=False, progress=str):
        return Builder(write_files(self.root, files), progress, str, Location()).build(candidate).id

    def restart_publishes(self, files):
        return release_to_serve(write_files(self.root, files)).manifest.content == content_digest(self.root)

    def previewed(self, files):
        stored = store_draft(self.root, [Upload(name=name, content=text.encode()) for name, text in files.items()], [])
        preview(stored, draft := stored.read(), Location())
        stored.write(draft)
        return stored, draft


@pytest.fixture
def folder(tmp_path):
    with untrained():
        yield Folder(tmp_path)


def test_testing_publishes_nothing_pushes_no_release_out_and_does_not_hold_back_the_next_start(folder):
    for number in range(KEPT_RELEASES + 1):
        write_files(folder.root, faq(f"Draft {number}."))
        assert release_to_test(folder.root).manifest.content == content_digest(folder.root)
    assert release_to_ask(folder.root).id == release_to_test(folder.root).id
    assert [release.id for release in folder.store.all()] == [folder.first] == [folder.store.current_id()]
    assert folder.restart_publishes({})


@pytest.mark.parametrize(
    ("edit", "passes", "is_published"),
    [({}, False, False), ({}, True, False), (CHAT, False, False), (CHAT, True, True), (faq("Ten."), False, True)],
)
def test_a_restart_does_not_publish_what_failed_its_tests(folder, edit, passes, is_published):
    def tested(passed):
        folder.store.note_test(release_to_test(folder.root).manifest.content, passed)

    write_files(folder.root, faq("Never."))
    tested(False)
    write_files(folder.root, edit)
    if passes:
        tested(True)
    assert folder.restart_publishes({}) == is_published
    assert folder.build({}) == folder.store.current_id()


def test_eval_and_the_next_start_both_say_what_is_withheld_and_how_to_go_on(folder, capsys):
    write_files(folder.root, faq("Never."))
    advice = f"To publish the folder as it is, run: botmux build {folder.root}\n"
    for passes in (False, True):  # Lowering the limit does not undo the failure.
        with patch("botmux.cli.evaluate._passes", return_value=passes), patch("logging.disable"):
            assert main(["eval", str(folder.root)]) == int(not passes)
        assert f"will keep release {folder.first} until you mend them. {advice}" in capsys.readouterr().out
    assert not folder.restart_publishes({})
    assert f"failed botmux eval: {HOURS}. {advice}" in capsys.readouterr().err


def test_eval_takes_a_candidate_s_files_where_ask_takes_the_current_release(folder):
    candidate = folder.build(faq("Never."), candidate=True)
    assert (release_to_test(folder.root).id, release_to_ask(folder.root).id) == (candidate, folder.first)


@pytest.mark.parametrize("candidate", [False, True])
@pytest.mark.parametrize(
    ("turned_down", "edit", "is_published"),
    [
        (faq("Never."), {}, False),
        (faq("Never."), CHAT, False),
        (faq("Never."), {"notes.txt": "Anything"}, False),
        (faq("Never."), faq("Never.", gifts=("Gift cards?", "Yes.")), False),
        (faq("Never."), faq("Ten to six."), True),
        (faq("Never."), faq("Nine to five.") | CHAT, True),
        ({"faq.csv": faq_sheet({"hours": TINY_FAQ["hours"]})}, CHAT, False),
        (CHAT, faq("Ten to six."), False),
        ({"bot.yaml": "max_risk: 0.9"}, {"bot.yaml": "{max_risk: 0.9, seed: 1}"}, False),
        ({"bot.yaml": "max_risk: 0.9"}, {"bot.yaml": "max_risk: 0.2"}, True),
        (
            {"docs/退货.md": "# 退货\n\n不能退货。"},
            {"docs/退货.md": "# 退货\n\n不能退货。\n\n# 换货\n\n可以换。"},
            False,
        ),
    ],
)
def test_a_restart_publishes_an_edit_unless_part_of_what_was_turned_down_is_left(
    folder, candidate, turned_down, edit, is_published
):
    folder.build(turned_down, candidate)
    folder.store.make_current(folder.first)
    assert folder.restart_publishes(edit) == is_published
    assert (folder.store.current_id() != folder.first) == is_published


def test_what_was_turned_down_long_ago_stays_out_and_is_named_until_someone_builds_it(folder, capsys):
    folder.build(faq("Never."))
    folder.store.make_current(folder.first)
    assert folder.restart_publishes(faq("Ten to six."))
    assert not folder.restart_publishes(faq("Never.") | CHAT)
    assert f"{HOURS}. To publish the folder as it is, run: botmux build" in capsys.readouterr().err
    assert folder.build({}) == folder.store.current_id()


def test_a_restart_publishes_a_return_to_files_that_nobody_turned_down(folder):
    folder.build(faq("Ten to six."))
    assert folder.restart_publishes(faq("Nine to five."))


def test_a_rollback_during_a_build_or_a_publish_holds_through_a_restart(folder):
    second = folder.build(faq("Ten to six."))
    with pytest.raises(BotmuxError, match=f"switched to release {folder.first}"):
        folder.build(CHAT, progress=lambda line: folder.store.make_current(folder.first))
    assert release_to_serve(folder.root).id == folder.first

    stored, draft = folder.previewed(faq("Never."))
    with pytest.MonkeyPatch.context() as patch, pytest.raises(BotmuxError, match="changed since the preview"):
        patch.setattr(type(stored), "write", lambda *_: folder.store.make_current(second))
        publish(stored, draft, Location())
    assert release_to_serve(folder.root).id == second
    assert "Never." not in (folder.root / "faq.csv").read_text()


def test_of_two_builds_the_one_that_waited_has_the_newer_content(folder):
    write_files(folder.root, faq("Older."))
    with ThreadPoolExecutor(2) as pool:
        with folder.store.building():
            builds = [pool.submit(folder.build, {}) for _ in range(2)]
            write_files(folder.root, faq("Newer."))
        assert {build.result() for build in builds} == {folder.store.current_id()}
    assert folder.store.current().manifest.content == content_digest(folder.root)


def test_a_rollback_from_a_release_that_is_no_longer_current_is_refused(folder, capsys):
    second, third = folder.build(faq("Ten to six.")), folder.build(CHAT)
    assert main(["releases", str(folder.root), "--use", folder.first, "--from", second]) == 2
    assert f"release {third} has replaced {second}" in capsys.readouterr().err
    assert folder.store.current_id() == third


def test_a_candidate_with_nothing_new_is_not_called_one(folder):
    stored, draft = folder.previewed({})
    draft.candidate = True
    publish(stored, draft, Location())
    assert (draft.release, draft.candidate) == (folder.first, False)


def test_a_file_that_is_edited_after_a_publish_was_killed_is_not_overwritten(folder):
    stored, draft = folder.previewed(faq("Uploaded.") | CHAT)
    for step in range(100):
        with pytest.raises(Killed), killed_at(step):
            publish(stored, draft, Location())
        if folder.store.journal.is_pending:
            break
    write_files(folder.root, faq("Edited."))
    folder.store.recover()
    assert stored.read().state == DRAFT_STATE_PUBLISHED
    assert (folder.root / "chitchat.csv").exists()
    assert "Edited." in (folder.root / "faq.csv").read_text()


@pytest.mark.parametrize(("call", "number"), [("fsync", errno.ENOSPC), ("link", errno.EXDEV)])
def test_a_full_disk_or_a_file_that_is_a_mount_point_fails_a_publish_whole(folder, monkeypatch, call, number):
    stored, draft = folder.previewed(faq("Uploaded.") | CHAT)
    real = getattr(os, call)

    def failing(*arguments, **options):
        if (folder.root / ".chitchat.csv.new").exists():
            raise OSError(number, os.strerror(number))
        real(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(BotmuxError, match=os.strerror(number)):
        patch.setattr(os, call, failing)
        publish(stored, draft, Location())
    assert {path.name for path in folder.root.iterdir()} == {".botmux", "faq.csv"}
    assert release_to_serve(folder.root).id == folder.first


def test_folders_that_cannot_be_removed_as_on_nfs_fail_no_build_and_no_upload(folder, monkeypatch):
    def rmdir(path, **_):
        raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY))

    with monkeypatch.context() as patch:
        patch.setattr(os, "rmdir", rmdir)
        ids = [folder.build(faq(f"Version {number}.")) for number in range(KEPT_RELEASES + 1)]
        for _ in range(22):
            store_draft(folder.root, [], [])
    assert {release.id for release in folder.store.all()} == set(ids[1:])


def test_candidates_never_push_out_the_current_release(folder):
    for number in range(KEPT_RELEASES + 1):
        folder.build(faq(f"Version {number}."), candidate=True)
    assert folder.store.current().id == folder.first
