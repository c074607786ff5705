import asyncio
import random

import numpy as np
import pytest

from botmux.admin.reports.traffic import count_traffic
from botmux.errors import InvalidRequestError
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.log.turns import LogPolicy
from botmux.router.sessions.owner import Owner
from botmux.router.stores import open_stores
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED, Candidate
from botmux.v1.console_pb2 import GetTrafficRequest
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP, AskResponse, FeedbackRequest

MIDNIGHT = 20_000 * 86_400
NOW = MIDNIGHT + 12.5 * 3600


def counted(location, turns, *requests):
    """Each turn is its time, the bot that replied, the best candidate's bot, its seconds and its thumb."""

    async def run():
        async with open_stores(location, LogPolicy(30), lambda: NOW) as stores:
            owner = Owner.of("", "")
            for number, (at, bot, best, seconds, rating) in enumerate(turns):
                ids = {"session_id": "s", "turn_id": str(number)}
                outcome, candidates = OUTCOME_ANSWERED if bot else OUTCOME_DECLINED, [Candidate(bot=best)] * bool(best)
                response = AskResponse(outcome=outcome, candidates=candidates, **ids)
                stores.log.add(LoggedTurn(at, owner, "stable", "hi", {}, response, bot, (), False, False, seconds))
                if rating:
                    await stores.log.add_feedback(FeedbackRequest(rating=rating, **ids), owner)
            await stores.log.flush()
            return [await count_traffic(stores.database, GetTrafficRequest(**fields), NOW) for fields in requests]

    return asyncio.run(run())


def test_turns_are_counted_by_period_bot_and_outcome(location):
    turns = [
        (NOW, "faq", "faq", 0.002, RATING_UP),
        (MIDNIGHT + 12 * 3600, "", "faq", 0.002, RATING_DOWN),
        (MIDNIGHT + 12 * 3600 - 0.001, "kg", "kg", 0.002, 0),
        (MIDNIGHT - 3600, "", "", 0.002, 0),
        (NOW - 2 * 86_400, "faq", "faq", 0.002, RATING_UP),
    ]
    days = {"period_seconds": 86_400, "periods": 2}
    hours, faq, utc, beijing = counted(location, turns, {}, {"bot": "faq"}, days, days | {"utc_offset_minutes": 480})
    assert hours.start == MIDNIGHT - 11 * 3600
    assert {n: period.turns for n, period in enumerate(hours.periods) if period.turns} == {10: 1, 22: 1, 23: 2}
    assert {bot: tally.turns for bot, tally in hours.bots.items()} == {"faq": 2, "kg": 1, "router": 1}
    assert faq.total == hours.bots["faq"]
    assert faq.total.outcomes == {"OUTCOME_ANSWERED": 1, "OUTCOME_DECLINED": 1}
    assert (faq.total.liked, faq.total.disliked) == (1, 1)
    assert [[period.turns for period in reply.periods] for reply in (utc, beijing)] == [[1, 3], [0, 4]]


def test_latency_is_within_a_twentieth_of_the_exact_quantile(location):
    draw = random.Random(0)
    seconds = [draw.lognormvariate(-5, 1.5) for _ in range(500)]
    (reply,) = counted(location, [(NOW, "faq", "faq", one, 0) for one in seconds], {})
    exact = 1e3 * np.quantile(seconds, [0.5, 0.95], method="inverted_cdf")
    assert [reply.total.p50_milliseconds, reply.total.p95_milliseconds] == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize("fields", [{"periods": 201}, {"period_seconds": 1}])
def test_too_fine_a_report_is_refused(fields):
    with pytest.raises(InvalidRequestError):
        asyncio.run(count_traffic(None, GetTrafficRequest(**fields), NOW))
