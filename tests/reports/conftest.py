import asyncio
import itertools
import json
from contextlib import AsyncExitStack

import pytest

from botmux.admin.reports.browsing import list_transcripts
from botmux.admin.reports.names import Names
from botmux.admin.reports.report import make_report
from botmux.admin.reports.scope import Scope
from botmux.admin.reports.summaries import summariser
from botmux.admin.reports.transcript import read_transcript
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.log.turns import LogPolicy
from botmux.router.sessions.owner import Owner
from botmux.router.stores import open_stores
from botmux.runtime.stores.location import Location
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED, Candidate
from botmux.v1.reports_pb2 import ReportScope
from botmux.v1.router_pb2 import AskResponse, FeedbackRequest
from botmux.v1.transcripts_pb2 import ListTranscriptsRequest

# Noon in UTC on 2027-03-30, two days after the clocks went forward in Europe.
NOW = 1_806_408_000.0
NO_NAMES = Names({}, {})


class Log:
    """A router's stores with no bots, under a clock that the test sets."""

    def __init__(self, location):
        self.now, self._numbers = NOW, itertools.count()
        self._runner, self._stack = asyncio.Runner(), AsyncExitStack()
        self.run = self._runner.run
        self.stores = self.run(self._stack.enter_async_context(open_stores(location, None, lambda: self.now)))
        self.stores.log.policy, self.sql = LogPolicy(30), self.stores.database
        self.summariser = summariser.Summariser(self.stores)

    def turn(self, session, text="a question", bot="faq", answer="a", *, ago=60, outcome=None, thumb=0, **more):
        """`earlier` logs it as commit f748cd1 did, behind this router's back."""
        turn_id, at, owner = f"t{next(self._numbers):05}", self.now - ago, more.get("owner", Owner())
        outcome, reply = outcome or (OUTCOME_ANSWERED if bot else OUTCOME_DECLINED), more.get("reply", "A reply.")
        metadata = {"channel": more["channel"]} if more.get("channel") else {}
        if more.get("earlier"):
            values = turn_id, at, session, owner.caller, "", "r", "stable", "en", text, reply, json.dumps(metadata)
            insert = f"INSERT INTO turns VALUES ({', '.join(f'${n}' for n in range(1, 19))})"
            self.run(self.sql.run(insert, *values, outcome, bot, bot, answer, 0.9, 0, 0.01))
        else:
            best = Candidate(bot=bot or "faq", id=answer, question=more.get("name", f"About {answer}?"))
            response = AskResponse(turn_id=turn_id, session_id=session, outcome=outcome, text=reply, candidates=[best])
            notes = more.get("picked", False), 0.01, more.get("progress", ()), more.get("test", False)
            self.stores.log.add(LoggedTurn(at, owner, "stable", text, metadata, response, bot, (), False, *notes))
        if thumb:
            self.rate(session, turn_id, thumb, owner)
        return turn_id

    def rate(self, session, turn_id, thumb, owner=Owner()):  # noqa: B008  (it is frozen)
        self.run(
            self.stores.log.add_feedback(FeedbackRequest(session_id=session, turn_id=turn_id, rating=thumb), owner)
        )

    def count(self):
        assert self.run(self.summariser.catch_up())

    def scope(self, **fields):
        return Scope.of(ReportScope(**fields), self.now, 30)

    def report(self, most=20, **scope):
        self.count()
        return self.run(make_report(self.sql, self.scope(**scope), NO_NAMES, most))

    def page(self, **fields):
        self.count()
        request = ListTranscriptsRequest(**fields)
        return self.run(list_transcripts(self.sql, request, Scope.of(request.scope, self.now)))

    def openings(self, **fields):
        return [one.opening for one in self.page(**fields).transcripts]

    def transcript(self, turn_id):
        self.count()
        return self.run(read_transcript(self.sql, turn_id, NO_NAMES))

    def close(self):
        self.run(self._stack.aclose())
        self._runner.close()


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(summariser, "PATIENCE_SECONDS", 600)


@pytest.fixture
def log(location):
    yield (opened := Log(location))
    opened.close()


@pytest.fixture
def memory_log():
    """For what no store bears on."""
    yield (opened := Log(Location()))
    opened.close()
