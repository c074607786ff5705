import random

import pytest
from servers import all_bytes

from botmux.errors import ForbiddenError
from botmux.router import forgetting
from botmux.router.actions.ledger import Entry
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.sessions.owner import Owner
from botmux.runtime.stores import sqlite_file
from botmux.v1.router_pb2 import RATING_UP, AskResponse, FeedbackRequest
from botmux.v1.session_pb2 import Session, StoredReply

ANNE, ANNE_IN_APP, BOB = Owner.of("web", "anne"), Owner.of("app", "anne"), Owner.of("web", "bob")


@pytest.fixture(autouse=True)
def restless(monkeypatch):
    monkeypatch.setattr(forgetting, "_REST", 0)


def queue(opened, stores, name, owner, text="hello"):
    response = AskResponse(turn_id=f"{name}{random.getrandbits(64)}", session_id=name)
    stores.log.add(LoggedTurn(opened.now, owner, "stable", text, {}, response, "faq", (), False, False, 0))


def talk(opened, stores, name, owner, text="hello"):
    """Leaves the text in the session, in a stored reply, in the log and in the record of actions."""
    session = Session(lifetime_seconds=60, caller=owner.caller, user=owner.user, subject=text)
    version = opened.run(stores.sessions.load(name)).version
    opened.run(stores.sessions.save(name, session, version, StoredReply(request_id=str(version), heard=text)))
    opened.run(stores.ledger.begin(Entry(f"{name}{version}", name, "task", "cancel", {"order": text}), session))
    opened.run(stores.log.add_feedback(FeedbackRequest(session_id=name, turn_id=name, rating=RATING_UP), owner))
    queue(opened, stores, name, owner, text)


def left(opened, stores):
    async def everywhere():
        await stores.log.flush()
        each = (f"SELECT session_id FROM {table}" for table in ("turns", "feedback", "actions"))
        logged = {name for (name,) in await stores.database.run(" UNION ".join(each))}
        return logged | {name async for name, *_ in stores.sessions.scan()}

    return opened.run(everywhere())


def test_forgetting_takes_all_that_a_session_left_even_from_another_router_s_queue(opened):
    here, there = opened.stores(), opened.stores()
    for name in ("s", "other"):
        talk(opened, here, name, ANNE)
    opened.run(here.log.flush())
    with pytest.raises(ForbiddenError):
        opened.run(here.forget.session("s", BOB))
    opened.run(here.forget.session("s", ANNE))
    queue(opened, there, "s", ANNE)
    assert left(opened, there) == {"other"}
    opened.now += 2
    queue(opened, there, "s", ANNE)
    assert left(opened, there) == {"s", "other"}


def test_once_a_session_has_expired_its_log_is_still_only_its_owner_s_to_delete(opened):
    stores = opened.stores()
    queue(opened, stores, "s", ANNE)
    for owner, kept in ((ANNE_IN_APP, {"s"}), (None, set())):
        opened.run(stores.forget.session("s", owner))
        assert left(opened, stores) == kept


def test_forgetting_a_user_takes_their_sessions_live_or_not_under_one_key_or_under_all(opened):
    here, there = opened.stores(), opened.stores()
    for name, owner in (("old", ANNE), ("app", ANNE_IN_APP), ("bob", BOB), ("nobody", Owner("web"))):
        talk(opened, here, name, owner)
    opened.run(here.log.flush())
    opened.run(here.sessions.delete("app"))
    opened.run(here.database.run("UPDATE turns SET end_user = $1 WHERE session_id = 'old'", ANNE.user))
    opened.now += 100
    talk(opened, there, "new", ANNE)
    opened.run(here.forget.user("anne", "web"))
    assert left(opened, there) == {"app", "bob", "nobody"}
    opened.run(here.forget.user("anne", None))
    assert left(opened, there) == {"bob", "nobody"}


def test_nothing_of_a_forgotten_session_is_in_the_files_while_routers_have_them_open(elsewhere):
    opened, chance = elsewhere, random.Random(0)
    here, there = opened.stores(), opened.stores()
    names = [f"conversation-{letter}-" for letter in "abcdefgh"]
    # Rows of many sizes, so that pages are split, merged and overflow.
    for name in chance.choices(names, k=120):
        talk(opened, chance.choice((here, there)), name, ANNE, f"said in {name}" * chance.choice((1, 4, 30, 300)))
    opened.run(here.log.flush())
    for name in names:
        assert name.encode() in all_bytes(opened.location.folder)
        assert opened.run(here.forget.session(name, None))
        opened.run(there.log.flush())
        assert name.encode() not in all_bytes(opened.location.folder)


def test_a_large_file_is_rebuilt_only_for_staff_and_a_client_is_told_so(elsewhere, monkeypatch):
    monkeypatch.setattr(sqlite_file, "QUICK_REBUILD_BYTES", 0)
    talk(elsewhere, stores := elsewhere.stores(), "s", ANNE, "a secret")
    assert [elsewhere.run(stores.forget.session("s", owner)) for owner in (ANNE, None)] == [False, True]


def test_valkey_s_files_are_written_afresh_and_postgres_is_not_claimed_to_be_clear(opened_real, valkey):
    stores = opened_real.stores()
    talk(opened_real, stores, "s", ANNE, "a secret of Anne's")
    assert b"a secret of Anne's" in all_bytes(valkey.folder)
    assert not opened_real.run(stores.forget.session("s", None))
    assert b"a secret of Anne's" not in all_bytes(valkey.folder)
