import pytest
from prometheus_client import REGISTRY

from botmux.errors import UnavailableError
from botmux.router.actions.ledger import Entry
from botmux.router.log import turns as log
from botmux.router.log.pseudonyms import Pseudonyms
from botmux.router.log.turns import FEEDBACK_OF_TURN
from botmux.router.sessions.owner import Owner
from botmux.v1.router_pb2 import RATING_UP, AskResponse, FeedbackRequest
from botmux.v1.session_pb2 import Session

ANYONE, WEB = Owner(), Owner.of("web", "anne")


def turn(opened, turn_id, text="hello", session_id="s", owner=ANYONE):
    response = AskResponse(turn_id=turn_id, session_id=session_id, text="Hi.")
    return log.LoggedTurn(
        opened.now, owner, "stable", text, {"phone": "13800138000"}, response, "faq", (), False, False, 0
    )


def rows(opened, stores, statement):
    opened.run(stores.log.flush())
    return opened.run(stores.database.run(statement))


def test_turns_are_masked_unless_the_operator_says_otherwise(opened):
    for mask in (True, False):
        stores = opened.stores(mask=mask)
        stores.log.add(turn(opened, str(mask), "a@b.cn\0'); DROP TABLE turns"))
        found = rows(opened, stores, "SELECT text, metadata FROM turns ORDER BY id")
    assert found == [
        ("a@b.cn\ufffd'); DROP TABLE turns", '{"phone": "13800138000"}'),
        ("[email]\ufffd'); DROP TABLE turns", '{"phone": "[number]"}'),
    ]


def test_old_turns_and_their_feedback_are_deleted_and_zero_days_keeps_none(opened):
    stores = opened.stores(days=2)
    for name in ("old", "new"):
        stores.log.add(turn(opened, name))
        opened.run(stores.log.add_feedback(FeedbackRequest(session_id="s", turn_id=name, rating=RATING_UP), ANYONE))
        opened.run(stores.log.flush())
        opened.now += 1.5 * 86_400
    opened.run(stores.sweep())
    off = opened.stores(days=0)
    off.log.add(turn(opened, "never"))
    assert rows(opened, off, "SELECT id FROM turns UNION ALL SELECT turn_id FROM feedback") == [("new",), ("new",)]


def test_a_long_reply_is_logged_whole_if_the_operator_wrote_it_and_else_masked_and_cut(opened):
    stores, long = opened.stores(), "Call 020 7946 0958. " * 4500
    for bot in ("faq", "own"):
        (logged := turn(opened, bot)).bot, logged.response.text = bot, long
        stores.log.add(logged)
    assert rows(opened, stores, "SELECT reply FROM turns ORDER BY id") == [(long,), ("Call [number]. " * 200,)]


def leave_rows(opened, stores, name):
    stores.log.add(turn(opened, name, owner=WEB))
    opened.run(stores.log.add_feedback(FeedbackRequest(session_id="s", turn_id=name, rating=RATING_UP), WEB))
    opened.run(stores.ledger.begin(Entry(name, "s", "task", "cancel", {}), Session(caller="web", user=WEB.user)))


def users(opened, stores):
    each = (f"SELECT end_user FROM {table}" for table in ("turns", "feedback", "actions"))
    return [user for (user,) in rows(opened, stores, " UNION ".join(each))]


def test_a_user_s_hash_is_the_same_on_every_router_and_differs_between_installations(opened, elsewhere):
    for name in "ab":
        leave_rows(opened, stores := opened.stores(), name)
        [here] = users(opened, stores)
    leave_rows(elsewhere, other := elsewhere.stores(), "a")
    assert len({here, *users(elsewhere, other), WEB.user}) == 3


def test_the_plain_hashes_of_an_earlier_botmux_are_replaced_and_still_join(opened):
    leave_rows(opened, stores := opened.stores(), "t")
    [keyed] = users(opened, stores)
    for table in ("turns", "feedback", "actions"):
        opened.run(stores.database.run(f"UPDATE {table} SET end_user = $1", WEB.user))
    opened.run(stores.log.add_feedback(FeedbackRequest(session_id="s", turn_id="t", chosen_id="later"), WEB))
    opened.run(stores.sweep())
    assert users(opened, stores) == [keyed]
    assert rows(opened, stores, f"SELECT chosen_id FROM turns JOIN feedback ON {FEEDBACK_OF_TURN}") == [("later",)]


def test_a_session_store_that_lost_its_data_gets_the_key_back(opened_real, valkey):
    running = Pseudonyms(opened_real.stores().sessions)
    before = opened_real.run(running.of("anne"))
    valkey.ask("flushall")
    opened_real.run(running.share_key())
    assert opened_real.run(Pseudonyms(opened_real.stores().sessions).of("anne")) == before


def test_while_postgres_is_down_the_queue_holds_what_it_can_and_counts_the_rest(opened_real, postgres, monkeypatch):
    monkeypatch.setattr(log, "QUEUE_LENGTH", 300)
    stores, dropped = opened_real.stores(), REGISTRY.get_sample_value("botmux_log_dropped_total")
    with postgres.down():
        for number in range(310):
            stores.log.add(turn(opened_real, str(number)))
        with pytest.raises(UnavailableError):
            opened_real.run(stores.log.flush())
    assert REGISTRY.get_sample_value("botmux_log_dropped_total") - dropped == 10
    assert rows(opened_real, stores, "SELECT COUNT(*) FROM turns") == [(300,)]
