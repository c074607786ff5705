import random

import pytest

from botmux.errors import BotmuxError, UnavailableError
from botmux.router.sessions.store import HANDED_OFF_SECONDS
from botmux.runtime.stores.location import Location
from botmux.v1.session_pb2 import Session, StoredReply


def session(subject="", **fields):
    return Session(subject=subject, **{"format": 1, "lifetime_seconds": 600} | fields)


def test_of_many_saves_from_one_version_exactly_one_is_stored_with_its_reply(opened):
    routers = [opened.stores().sessions for _ in range(2)]
    for version in range(3):
        saves = (
            routers[n % 2].save("s", session(str(n)), version, StoredReply(request_id=f"{version}-{n}"))
            for n in range(6)
        )
        stored = opened.together(*saves)
        assert sum(stored) == 1
        loaded = [opened.run(routers[0].load("s", f"{version}-{n}")) for n in range(6)]
        assert [one.reply is not None for one in loaded] == stored
        assert (loaded[0].version, loaded[0].session.subject) == (version + 1, str(stored.index(True)))


def test_random_saves_waits_and_deletions_agree_with_a_model(opened):
    sessions, model, chance = opened.stores().sessions, {}, random.Random(0)
    ids = ["a", "A", "a b", "会话", "reply:x", "{a}*"]
    for step in range(400):
        name, request, move = chance.choice(ids), chance.choice("xyz"), chance.random()
        expires, subject, replies = model.get(name, (0, "", {}))
        if expires <= opened.now:
            subject, replies = "", {}
        loaded = opened.run(sessions.load(name, request))
        assert (loaded.session.subject, loaded.reply and loaded.reply.heard) == (subject, replies.get(request))
        if move < 0.6:
            reply = StoredReply(request_id=request, heard=str(step))
            assert not opened.run(sessions.save(name, session("late"), loaded.version + 1, reply))
            assert opened.run(sessions.save(name, session(str(step)), loaded.version, reply))
            model[name] = opened.now + 600, str(step), replies | {request: str(step)}
        elif move < 0.7:
            opened.run(sessions.delete(name))
            model.pop(name, None)
        elif move < 0.8:
            opened.run(sessions.sweep())
        else:
            opened.now += 250


def test_a_turn_under_way_does_not_bring_a_deleted_session_back(opened):
    sessions = opened.stores().sessions
    opened.run(sessions.save("s", session("secret"), 0))
    loaded = opened.run(sessions.load("s"))
    opened.run(sessions.delete("s"))
    assert not opened.run(sessions.save("s", loaded.session, loaded.version))


def test_a_session_that_a_person_has_outlasts_its_lifetime(opened):
    sessions = opened.stores().sessions
    opened.run(sessions.save("s", session(handoff_key="k"), 0))
    opened.now += HANDED_OFF_SECONDS - 1
    opened.run(sessions.sweep())
    assert opened.run(sessions.load("s")).session.handoff_key == "k"


def test_a_session_of_a_later_format_is_left_alone(opened):
    sessions = opened.stores().sessions
    opened.run(sessions.save("s", session(format=2), 0))
    with pytest.raises(UnavailableError, match="newer"):
        opened.run(sessions.load("s"))


def test_valkey_expires_a_session_by_itself_and_keeps_it_through_a_crash(opened_real, valkey):
    sessions = opened_real.stores().sessions
    opened_real.run(sessions.save("s", session("kept"), 0))
    assert 0 < int(valkey.ask("ttl", "botmux:1:session:s")) <= 600
    with valkey.down(), pytest.raises(UnavailableError):
        opened_real.run(sessions.load("s"))
    assert opened_real.run(sessions.load("s")).session.subject == "kept"


@pytest.mark.parametrize("variable", ["BOTMUX_SESSIONS_URL", "BOTMUX_DATABASE_URL"])
def test_a_url_of_the_wrong_kind_is_named_without_its_password(monkeypatch, variable):
    monkeypatch.setenv(variable, "mysql://root:hunter2@127.0.0.1/db")
    with pytest.raises(BotmuxError, match=variable) as refused:
        Location.configured(None)
    assert "hunter2" not in str(refused.value)
