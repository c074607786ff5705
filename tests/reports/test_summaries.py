"""The summaries against a plain recount of the log, whatever has happened to it."""

import json
import random
from collections import Counter
from datetime import date, datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

import pytest

from botmux.admin.reports.summaries import audit, conversations, recount, summariser
from botmux.router.log.turns import FEEDBACK_OF_TURN
from botmux.router.sessions.owner import Owner
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED, OUTCOME_HANDOFF
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP

LONGEST = 4
KINDS = [("faq", OUTCOME_ANSWERED)] * 4 + [("", OUTCOME_DECLINED), ("", OUTCOME_HANDOFF), ("kg", OUTCOME_ANSWERED)]
DERIVED = ("transcripts", "tallies", "stale_sessions", "turn_notes", "answer_names")


def recounted(log):
    """Each conversation, as its turns' time, channel, outcome, bot, answer and thumb."""
    statement = (
        "SELECT turns.session_id, turns.at, metadata, outcome, bot, best_id, rating"
        f" FROM turns LEFT JOIN feedback ON {FEEDBACK_OF_TURN} ORDER BY 1, 2"
    )
    found = []
    for _, rows in groupby(log.run(log.sql.run(statement)), key=lambda row: row[0]):
        own = []
        for _, at, metadata, outcome, *rest in rows:
            waits = own and own[-1][-1][2] == outcome == OUTCOME_HANDOFF
            if not own or len(own[-1]) == LONGEST or (at - own[-1][-1][0] > 1800 and not waits):
                own.append([])
            own[-1].append((at, json.loads(metadata).get("channel", "").lower(), outcome, *rest))
        found += own
    return found


def resolution(turns):
    if any(turn[2] == OUTCOME_HANDOFF for turn in turns):
        return "RESOLUTION_HANDED_OFF"
    if turns[-1][2] == OUTCOME_DECLINED:
        return "RESOLUTION_UNANSWERED"
    return "RESOLUTION_DISLIKED" if turns[-1][5] == RATING_DOWN else "RESOLUTION_RESOLVED"


def check(log, chance):
    zone = ZoneInfo(chance.choice(["UTC", "Europe/London", "Asia/Kathmandu", "America/St_Johns"]))
    first = date(2027, 3, 26) + timedelta(chance.randrange(3))
    days, channel = [first + timedelta(day) for day in range(chance.randint(2, 5))], chance.choice([None, "", "web"])
    report = log.report(first_day=str(first), last_day=str(days[-1]), time_zone=zone.key, channel=channel)
    every = recounted(log)
    assert sorted(
        (one.started, one.turns) for one in log.page(limit=200, scope={"last_day": "2028-01-01"}).transcripts
    ) == sorted((turns[0][0], len(turns)) for turns in every)
    on_day = [
        [c for c in every if datetime.fromtimestamp(c[0][0], zone).date() == day and channel in (None, c[0][1])]
        for day in days
    ]
    assert [dict(period.figures.resolutions) for period in report.periods] == [
        Counter(map(resolution, d)) for d in on_day
    ]
    chosen = [turns for day in on_day for turns in day]
    assert dict(report.total.resolutions) == Counter(map(resolution, chosen))
    assert {one.channel: one.figures.conversations for one in report.channels} == Counter(c[0][1] for c in chosen)
    given = Counter(turn[3:] for turns in chosen for turn in turns if turn[2] == OUTCOME_ANSWERED)
    assert {(one.bot, one.id): (one.times, one.liked, one.disliked) for one in report.most_used} == {
        key[:2]: (sum(n for k, n in given.items() if k[:2] == key[:2]), *(given[*key[:2], r] for r in (1, 2)))
        for key in given
    }
    return len(chosen)


@pytest.mark.parametrize("seed", range(2))
def test_the_summaries_equal_a_plain_recount_whatever_comes_late_is_rated_is_forgotten_or_expires(
    log, seed, monkeypatch
):
    monkeypatch.setattr(conversations, "MOST_TURNS", LONGEST)
    monkeypatch.setattr(recount, "SESSIONS_AT_ONCE", 3)
    monkeypatch.setattr(recount, "TURNS_AT_ONCE", 11)
    monkeypatch.setattr(audit, "TURNS_AT_ONCE", 25)
    chance, logged, checked = random.Random(seed), [], 0
    # Around midnights in the zones that are asked about, so that conversations straddle them.
    moments = [86_400 * day + 3600 * hour for day in range(4) for hour in (9.5, 12, 17.75)]
    for step in range(200):
        session, action = f"s{chance.randrange(6)}", chance.random()
        if action < 0.7 or not logged:
            (bot, outcome), earlier = chance.choice(KINDS), chance.random() < 0.25
            owner = Owner() if earlier else Owner.of("", chance.choice(["", "", "anne"]))
            about = {
                "outcome": outcome,
                "channel": chance.choice(["", "Web", "app"]),
                "earlier": earlier,
                "owner": owner,
            }
            ago = chance.choice(moments) + chance.uniform(-2500, 2500)
            logged.append((session, log.turn(session, "why", bot, chance.choice("abc"), ago=ago, **about), owner))
        elif action < 0.85:
            session, turn_id, owner = chance.choice(logged)
            log.rate(session, turn_id, chance.choice([RATING_UP, RATING_DOWN]), owner)
        elif action < 0.86:
            log.run(log.stores.log.forget_session(session, chance.choice([None, Owner()])))
        elif action < 0.87:
            log.run(log.stores.log.forget_user(Owner.of("", "anne")))
        elif action < 0.88:  # As an earlier botmux forgets, and changes a thumb.
            log.run(log.sql.run("DELETE FROM turns WHERE session_id = $1", session))
            log.run(log.sql.run("UPDATE feedback SET rating = 3 - rating WHERE turn_id = $1", chance.choice(logged)[1]))
        else:
            log.run(log.stores.log.flush())
            log.run(recount.recount_some(log.sql))
        if 0.85 <= action < 0.87:  # The marks of forgetting would keep all the late turns out.
            log.run(log.sql.run("DELETE FROM forgotten"))
        checked += check(log, chance) if step % 40 == 39 else 0
    log.now += 86_400 * 27.5
    log.run(log.stores.sweep())
    assert checked + check(log, chance) > 20
    log.now += 86_400 * 33
    log.run(log.stores.sweep())
    assert [log.run(log.sql.run(f"SELECT * FROM {table}")) for table in DERIVED] == [[]] * len(DERIVED)


def test_this_version_s_own_changes_need_no_audit(log, monkeypatch):
    log.count()
    monkeypatch.setattr(audit, "_UNCOUNTED", nothing := "SELECT 1 FROM turns WHERE at < $1 AND at > $2")
    monkeypatch.setattr(audit, "_CHANGED", nothing)
    turn_id = log.turn("s")
    log.turn("other")
    assert log.report().total.resolved_share == 1
    log.rate("s", turn_id, RATING_DOWN)
    assert log.report().total.resolved_share == 0.5
    log.run(log.stores.forget.session("other", None))
    assert dict(log.report().total.resolutions) == {"RESOLUTION_DISLIKED": 1}


def test_forgetting_leaves_no_word_of_a_session_in_the_summaries_and_spares_another_owner_s_turns(log):
    anne = Owner.of("web", "anne")
    log.turn("shared", "my secret", owner=anne, channel="secret channel", ago=9000, test=True)
    log.turn("shared", "a later user", owner=Owner.of("web", "bob"))
    log.count()
    log.run(log.stores.forget.user("anne", None))
    assert "secret" not in str([log.run(log.sql.run(f"SELECT * FROM {table}")) for table in DERIVED])
    assert log.openings(with_test_chats=True) == ["a later user"]


def test_a_page_waits_only_briefly_and_says_that_counting_goes_on(log, monkeypatch):
    monkeypatch.setattr(summariser, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(recount, "SESSIONS_AT_ONCE", 2)
    for number in range(7):
        log.turn(f"s{number}", earlier=True)
    assert not log.run(log.summariser.catch_up())
    log.run(log.summariser.keep_up())
    assert log.report().total.conversations == 7
