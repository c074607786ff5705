import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY

from botmux.errors import ForbiddenError, UnavailableError
from botmux.router.actions.ledger import Entry
from botmux.router.log import turns as log
from botmux.router.log.masking import PRIVATE, masked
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


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("我的手机是13800138000，请回电", "我的手机是[number]，请回电"),
        ("电话１３８－００１３－８０００", "电话[number]"),
        ("幺三八零零幺三八零零零", "[number]"),
        ("身份证11010519491231002X丢了", "身份证[number]丢了"),
        ("call +44 (0)20 7946 0958 or (415) 555-2671", "call [number] or [number]"),
        ("card 4111 1111 1111 1111 was declined", "card [number] was declined"),
        ("SSN 078-05-1120, NI QQ 12 34 56 C, HKID A123456(7)", "SSN [number], NI [number], HKID [number]"),
        ("it is four one five five five five two six seven one", "it is [number]"),
        ("发到Li.Lei+a@Example.com.cn好吗", "发到[email]好吗"),
        ("write to zoë.müller@example.de", "write to [email]"),
        ("on 2027-03-10 or 10/03/2027 I paid 1,299.50 for 3 KD2048", None),
    ],
)
def test_personal_numbers_and_addresses_are_masked_and_the_rest_is_kept(text, kept):
    assert masked(text) == (kept or text)


def test_slot_values_are_masked_however_typed_and_one_that_cannot_be_found_hides_all():
    assert masked("把ＫＤ２０４８改寄到成都", ["KD2048", "成都"]) == "把[slot]改寄到[slot]"
    assert masked("come the day after tomorrow", ["2027-03-12"]) == PRIVATE
    assert masked("is Anne's parcel late", (), ["anne", "2027-03-12"]) == "is [slot]'s parcel late"


@given(
    st.text(max_size=20),
    st.text("0123456789", min_size=11, max_size=19),
    st.sampled_from(["", " ", "-"]),
    st.text(max_size=20),
)
def test_no_long_number_survives_whatever_stands_around_it(before, digits, gap, after):
    number = gap.join(digits[start : start + 4] for start in range(0, len(digits), 4))
    assert number not in masked(f"{before} {number} {after}")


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


def test_forgetting_takes_all_that_a_session_left_even_from_another_router_s_queue(opened):
    here, there = opened.stores(), opened.stores()
    for name in ("s", "other"):
        session = Session(lifetime_seconds=60, caller=WEB.caller, user=WEB.user)
        opened.run(here.sessions.save(name, session, 0))
        opened.run(here.ledger.begin(Entry(name, name, "task", "cancel", {"order": "KD2048"}), session))
        opened.run(here.log.add_feedback(FeedbackRequest(session_id=name, turn_id=name, rating=RATING_UP), WEB))
        here.log.add(turn(opened, name, session_id=name, owner=WEB))
    opened.run(here.log.flush())
    with pytest.raises(ForbiddenError):
        opened.run(here.forget("s", Owner.of("web", "bob")))
    queued = turn(opened, "queued", owner=WEB)
    opened.run(here.forget("s", WEB))
    there.log.add(queued)
    for table in ("turns", "feedback", "actions"):
        assert rows(opened, there, f"SELECT session_id FROM {table}") == [("other",)]
    assert opened.run(here.sessions.load("s")).version == 0


def test_once_a_session_has_expired_its_log_is_still_only_its_owner_s_to_delete(opened):
    stores = opened.stores()
    stores.log.add(turn(opened, "t", owner=WEB))
    for owner, left in ((Owner.of("app", "anne"), [("t",)]), (None, [])):
        opened.run(stores.forget("s", owner))
        assert rows(opened, stores, "SELECT id FROM turns") == left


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
