"""Follow-ups, limited entries and suggestions."""

import asyncio
from datetime import UTC, datetime

import pytest
from support import built

from botmux.content.editing.entries import version_of
from botmux.content.editing.limits import Limit, plain_conditions
from botmux.language.values.time_zones import time_zone
from botmux.language.values.written_dates import iso_moment
from botmux.router.api.handlers import router_api
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.wiring.assistant import open_assistant
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED
from botmux.v1.content_pb2 import Entry
from botmux.v1.router_pb2 import AskRequest, SuggestRequest

FAQ = """id,question,answer,follow ups,only for,from,until
returns,How do I return a parcel?,Post it.,staff_deal|Is there a winter sale?|postage|Track my order,,,
staff_deal,How big is the secret staff discount?,Secret.,,channel=intranet|desk; region=eu,,
postage,How much is the postage?,Five.,,,,
postage,What does delivery cost?,,,,,
postage_uk,How much is the postage?,Four pounds.,,region=uk,,
sale,Is there a winter sale?,Half price.,,,2001-12-01,2001-12-24
"""
STAFF = {"channel": "Desk", "region": "EU"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("limits")
    built(root, {"faq.csv": FAQ, "chitchat.csv": "question,answer,追问\nhello,Hi!,returns|staff_deal|no_such_id\n"})
    return root


def suggested(bot, text, **fields):
    handlers = router_api(bot.assistant.conversations).handlers
    return list(bot.runner.run(handlers.suggest(SuggestRequest(text=text, **fields))).suggestions)


@pytest.mark.parametrize("metadata", [{}, {"channel": "desk"}, {"channel": "web", "region": "eu"}])
def test_a_limited_entry_shows_nowhere_for_others(folder, desk, metadata):
    bot = desk(folder)
    bot.add("faq", Entry(questions=["Where is the secret staff door?"], answers=["Secret."], only_for="channel=app"))
    for text in ("How big is the secret staff discount?", "Where is the secret staff door?", "staff", "hello"):
        reply = bot.ask(text, metadata=metadata)
        assert "secret" not in str(reply).lower()
        assert not [question for question in suggested(bot, text[:18], metadata=metadata) if "secret" in question]
    assert bot.ask("staff discount", metadata=STAFF).text == "Secret."
    assert bot.ask("which is the staff door", metadata={"channel": "app"}).text == "Secret."
    assert suggested(bot, "secret", metadata=STAFF) == ["How big is the secret staff discount?"]


def test_follow_ups_are_buttons_for_what_the_request_may_see(folder, desk):
    bot, staff, postage = desk(folder), "How big is the secret staff discount?", "How much is the postage?"
    assert bot.ask("how do I return a parcel").suggestions == [postage, "Track my order"]
    assert bot.ask("how do I return a parcel", metadata=STAFF).suggestions == [staff, postage, "Track my order"]
    assert bot.ask("hello").suggestions == ["How do I return a parcel?"]
    assert bot.ask("hello", metadata=STAFF).suggestions == ["How do I return a parcel?", staff]
    bot.delete("faq", "postage")
    assert bot.ask("how do I return a parcel").suggestions == ["Track my order"]


def test_a_limited_entry_answers_in_the_place_of_the_general_one(folder, desk):
    bot = desk(folder)
    for text in ("How much is the postage?", "what does delivery cost"):
        assert bot.ask(text).text == "Five."
        assert bot.ask(text, metadata={"region": "uk"}).text == "Four pounds."


def test_a_limit_can_be_set_live(folder, desk):
    bot = desk(folder)
    old = bot.sheet("faq").entries["returns"]
    bot.change("faq", Entry(id=old.id, questions=old.questions, answers=old.answers, only_for="a=b"), version_of(old))
    assert bot.ask(old.questions[0]).outcome != OUTCOME_ANSWERED
    assert bot.ask(old.questions[0], metadata={"a": "b"}).text == "Post it."


def test_an_entry_holds_from_its_first_day_to_the_end_of_its_last(folder):
    async def answers():
        now = [0.0]
        async with open_assistant(ReleaseStore(folder).current(), clock=lambda: now[0]) as assistant:
            for moment in ("11-30 23:59", "12-01 00:00", "12-24 23:59", "12-25 00:00"):
                now[0] = datetime.fromisoformat(f"2001-{moment}").replace(tzinfo=UTC).timestamp()
                reply = await assistant.conversations.ask(AskRequest(text="Is there a winter sale?"))
                yield "sale" in [candidate.id for candidate in reply.candidates]

    async def listed():
        return [seen async for seen in answers()]

    assert asyncio.run(listed()) == [False, True, True, False]


def test_dates_and_conditions_are_read_as_people_write_them():
    for typed in ("2030/1/31", "2030年1月31日", "２０３０．１．３１", "31.01.2030", "1/31/2030", "Jan 31, 2030"):
        assert iso_moment(typed) == "2030-01-31"
    assert iso_moment("1/31/2030 1:05:00 PM") == iso_moment("2030-01-31T13:05") == "2030-01-31 13:05"
    for typed in ("1/2/2030", "2030-02-30", "31/1/30", "47514", "2030-01-31 09:00+08:00"):
        with pytest.raises(ValueError, match="Write"):
            iso_moment(typed)
    for typed in ("region=eu;channel=web|app", "Channel: App, Web, Region: EU", "channel＝app、web\nregion = eu"):
        assert plain_conditions(typed) == "channel=app|web; region=eu"
    for typed in ("app", "channel=", "channel!=app", "channel=app region=eu"):
        with pytest.raises(ValueError, match="Write"):
            plain_conditions(typed)
    assert Limit.of("", "1970-01-02", "", time_zone("Asia/Shanghai")).start == 16 * 3600
    assert Limit.of("", "", "9999-12-31", UTC).allows({}, 2e9)


def test_suggestions_complete_what_is_typed_and_follow_edits(folder, desk):
    bot = desk(folder)
    assert suggested(bot, "how") == ["How much is the postage?", "How do I return a parcel?"]
    assert suggested(bot, "how", limit=1) == suggested(bot, "POST") == ["How much is the postage?"]
    assert suggested(bot, "returning parc") == ["How do I return a parcel?"]
    assert suggested(bot, "") == suggested(bot, "🥲") == suggested(bot, "zebra") == []
    bot.delete("faq", "returns")
    bot.add("faq", Entry(questions=["How do zebras sleep?"], answers=["Upright."]))
    assert suggested(bot, "how do") == ["How do zebras sleep?"]


def test_suggestions_take_chinese_and_pinyin(shebao_folder, desk):
    bot, question = desk(shebao_folder), "公积金贷款额度是多少"
    bot.add("faq", Entry(questions=[question], answers=["六十万。"]))
    for typed in ("公积金贷", "貸款額度", "gongjijindai", "gong ji jin d", "gjjdk", "daikuan", "公积金dai"):
        assert suggested(bot, typed)[0] == question, typed
    found = suggested(bot, "shebaoka")
    assert found
    assert all("社保卡" in text and bot.ask(text).outcome == OUTCOME_ANSWERED for text in found)
