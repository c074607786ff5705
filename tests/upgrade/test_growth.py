"""What one version of botmux stores, in the hands of another."""

import json
import shutil
from contextlib import closing

import pytest
from support import TINY_FAQ, Talk, botmux, built, faq_sheet, write_files

from botmux.building.upgrade import rebuild
from botmux.content.files.folder import BotFolder
from botmux.content.settings.reading import read_settings
from botmux.errors import BotmuxError
from botmux.router.actions.ledger import Entry
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.log.pseudonyms import Pseudonyms
from botmux.router.log.turns import ConversationLog, LogPolicy
from botmux.router.sessions.owner import Owner
from botmux.runtime.release.formats import PART_FORMATS
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.stores.sqlite_file import connect
from botmux.runtime.wiring.current import release_to_serve
from botmux.services.task.dialogue import state as task_state
from botmux.services.task.dialogue.state import Frame, State
from botmux.v1.content_pb2 import Edit
from botmux.v1.rollout_pb2 import CanaryPlan
from botmux.v1.router_pb2 import FeedbackRequest
from botmux.v1.session_pb2 import Session

HOURS, ANSWER = TINY_FAQ["hours"]


@pytest.fixture
def store(tiny_folder, tmp_path):
    return ReleaseStore(shutil.copytree(tiny_folder, tmp_path / "bot"))


def rewrite(release, change):
    manifest = json.loads((release.folder / "manifest.json").read_bytes())
    change(manifest)
    write_files(release.folder, {"manifest.json": json.dumps(manifest)})


def answer(release):
    with closing(Talk(release)) as talk:
        return talk.ask(HOURS).text


def test_a_newer_version_s_settings_and_fields_are_ignored_but_a_typo_is_refused(store):
    def grow(manifest):
        for section in (manifest, manifest["settings"], manifest["settings"]["router"], manifest["parts"]["faq"]):
            section["novelty"] = 1
        manifest["parts"]["oracle"] = manifest["parts"]["faq"]

    rewrite(store.current(), grow)
    assert answer(store.current()) == ANSWER
    with pytest.raises(BotmuxError, match="novelty is not a setting"):
        built(store.work.parent, {"bot.yaml": "router: {novelty: 1}"})


def test_kept_content_may_have_a_setting_that_this_version_lacks(tmp_path):
    write_files(tmp_path, {"bot.yaml": "{seed: 3, router: {novelty: 1}}"})
    assert read_settings(BotFolder(tmp_path, print, "kept")).seed == 3


def test_a_part_of_another_format_is_never_loaded_and_is_rebuilt_from_the_kept_content(store):
    root, old = store.work.parent, store.current()
    rewrite(old, lambda manifest: manifest["parts"]["faq"].update(format=PART_FORMATS["faq"] + 1, inputs="other"))
    with pytest.raises(BotmuxError, match="botmux upgrade"):
        answer(store.current())
    write_files(root, {"faq.csv": faq_sheet({"hours": (HOURS, "A draft.")})})
    assert rebuild(root, old.id, print, pytest.fail).id == store.current_id() == old.id
    assert answer(store.current()) == ANSWER


def test_a_release_whose_kept_content_was_changed_is_not_rebuilt_from_it(store):
    root, old = store.work.parent, store.current()
    rewrite(old, lambda manifest: manifest.update(code="other"))
    for folder in (root, store.kept_content(old.manifest.content)):
        write_files(folder, {"faq.csv": faq_sheet({"hours": (HOURS, "A draft.")})})
    with pytest.raises(BotmuxError, match="Restore it from a backup"):
        rebuild(root, old.id, print, print)


def test_changed_code_with_the_same_version_rebuilds_and_a_rollback_holds(store):
    root, first = store.work.parent, store.current()
    built(root, {"faq.csv": faq_sheet(TINY_FAQ | {"hours": (HOURS, "Rejected.")})})
    store.make_current(first.id)
    rewrite(first, lambda manifest: manifest.update(code="other"))
    release = release_to_serve(root)
    assert (release.id, release.manifest.is_fresh, answer(release)) == (first.id, True, ANSWER)


def test_content_is_kept_outside_the_release_and_only_while_one_needs_it(store):
    root = store.work.parent
    assert botmux("build", write_files(root, {"bot.yaml": "max_rsik: 1"})).returncode == 2
    assert [path.name for path in (store.work / "content").iterdir()] == [store.current().manifest.content]
    assert not list(store.current().root.rglob("*.csv"))


def test_a_column_that_a_newer_version_added_stops_no_write(store, location):
    with closing(Talk(store.current(), location=location)) as talk:
        stores, run = talk.assistant.conversations.stores, talk.runner.run
        for table in ("actions", "turns", "feedback", "forgotten", "canaries", "edits"):
            run(stores.database.run(f"ALTER TABLE {table} ADD COLUMN novelty TEXT"))
        if not location.sessions_url:
            with closing(connect(location.file("sessions.db"), "OFF")) as db:
                db.executescript("ALTER TABLE sessions ADD novelty; ALTER TABLE replies ADD novelty")
        reply = talk.ask(HOURS, session_id="s", request_id="r")
        assert talk.ask(HOURS, session_id="s", request_id="r").turn_id == reply.turn_id
        log = ConversationLog(stores.database, Pseudonyms(stores.sessions), LogPolicy(1))
        log.add(LoggedTurn(0, Owner(), "stable", HOURS, {}, reply, "faq", (), False, False, 0))
        run(log.flush())
        run(log.add_feedback(FeedbackRequest(session_id="s", turn_id=reply.turn_id), Owner()))
        run(stores.ledger.begin(Entry("key", "s", "task", "cancel", {}), Session()))
        run(stores.forget.session("s", None))
        run(stores.canaries.start(CanaryPlan(release="a"), "b"))

        async def deletion(_):
            return [Edit(bot="faq", id="none")]

        assert run(talk.assistant.loader.edits.append(deletion))


def stored(version, frames, *more):
    return bytes([version]) + json.dumps([frames, {"digest": "key"}, *more]).encode()


def test_a_newer_version_s_fields_in_a_task_s_state_are_kept_and_an_unknown_stage_resumes():
    state = State.load(stored(1, [{"task": "cancel", "language": "en", "key": "k", "stage": "new", "novelty": 1}], 2))
    [frame], unsettled = json.loads(state.dump()[1:])
    assert (frame["key"], frame["stage"], frame["novelty"], unsettled) == ("k", "resume", 1, {"digest": "key"})


@pytest.mark.parametrize("data", [stored(9, [{"task": "cancel", "language": "en"}]), stored(1, [{"name": "cancel"}])])
def test_a_task_that_cannot_be_read_is_lost_and_its_idempotency_key_is_not(data):
    state = State.load(data)
    assert state.fit({}) == "task"
    assert State.load(state.dump()) == State([], {"digest": "key"})


def test_an_older_task_state_is_migrated(monkeypatch):
    monkeypatch.setattr(task_state, "_MIGRATIONS", (lambda frame: {"task": frame["name"], "language": "en"},))
    state = State.load(stored(1, [{"name": "cancel"}]))
    assert state == State.load(state.dump()) == State([Frame("cancel", "en")], {"digest": "key"})


def test_no_number_of_unknown_outcomes_pushes_a_key_out():
    keys = {f"digest{number}": f"key{number}" for number in range(100)}
    assert State.load(State([], keys).dump()).unsettled == keys
