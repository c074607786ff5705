import pytest

from botmux.admin.reports import browsing
from botmux.errors import InvalidRequestError, NotFoundError
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, TaskProgress
from botmux.v1.reports_pb2 import RESOLUTION_UNANSWERED
from botmux.v1.router_pb2 import RATING_DOWN


def test_a_search_finds_every_word_in_messages_of_any_case_or_script_and_in_replies(log):
    log.turn("a", "請問怎麼開發票？", reply="在「我的訂單」申請。", ago=40)
    log.turn("b", "Où est le CAFÉ", reply="Next to the Station.", ago=30)
    log.turn("b", "is it 100% sure", ago=29)
    log.turn("c", "call me on 13800138000", ago=20, earlier=True)
    log.turn("d", "ring 020 7946 0958", ago=10)
    found = {
        "发票": "請",
        "訂單": "請",
        "ｃａｆｅ sure": "O",
        "station?": "O",
        "发票，申請": "請",
        "\u200b": "",
        "%": "O",
        "CALL": "c",
        "[number]": "r",
        "7946": "",
        "cafe 发票": "",
        "c_f": "",
        "'; --\0!": "",
    }
    assert {query: "".join(text[0] for text in log.openings(query=query)) for query in found} == found
    log.turn("session-7", "why")
    assert log.openings(query="session-7") == ["why"]


def test_a_conversation_is_listed_by_its_first_request_that_was_logged(memory_log):
    for ago, text in ((90, "hello"), (80, "[private]"), (70, "my wheel wobbles")):
        memory_log.turn("a", text, ago=ago)
    assert memory_log.openings() == ["my wheel wobbles"]


def test_conversations_are_filtered_by_outcome_bot_channel_and_day(log):
    log.turn("a", "old", "kg", channel="App", ago=86_400)
    log.turn("b", "declined", "", channel="web", ago=3)
    log.turn("c", "disliked", thumb=RATING_DOWN, ago=2)
    log.turn("d", "own", "faq_two", ago=1)
    assert log.openings() == ["own", "disliked", "declined", "old"]
    assert log.openings(resolution=RESOLUTION_UNANSWERED) == ["declined"]
    assert log.openings(only_missed=True) == ["disliked", "declined"]
    assert log.openings(bot="faq") == ["disliked"]
    assert log.openings(scope={"channel": "APP"}) == log.openings(scope={"last_day": "2027-03-29"}) == ["old"]
    assert log.openings(scope={"channel": ""}) == ["own", "disliked"]
    assert log.openings(scope={"first_day": "2027-03-30", "time_zone": "+13:00"})[-1] == "old"
    assert log.page().channels == ["", "app", "web"]


@pytest.mark.parametrize("patience", [0, 600])
def test_pages_give_each_match_once_and_say_how_far_they_have_read(log, monkeypatch, patience):
    monkeypatch.setattr(browsing, "STRETCH", 4)
    monkeypatch.setattr(browsing, "PATIENCE_SECONDS", patience)
    for number in range(30):  # Three begin at each moment.
        log.turn(f"s{number}", f"{'rare' if number % 4 == 0 else 'common'} {number}", ago=100 - number // 3)
    pages = [log.page(query="rare", limit=3)]
    while token := pages[-1].next_page_token:
        assert all(one.started >= pages[-1].read_back_to for one in pages[-1].transcripts)
        pages.append(log.page(query="rare", limit=3, page_token=token))
    assert [one.opening for page in pages for one in page.transcripts] == [f"rare {n}" for n in range(28, -1, -4)]
    assert (len(pages) == 3) == bool(patience)


def test_a_transcript_is_one_conversation_and_offers_a_wording_for_each_turn(log):
    log.turn("s", "last week", ago=7 * 86_400)
    log.turn("s", "postage", "", outcome=OUTCOME_CLARIFY, ago=4)
    pick = log.turn("s", "2", picked=True, ago=3, thumb=RATING_DOWN)
    log.turn("s", "where is parcel 123456789", ago=2)
    asking = TaskProgress(task="track", step="slot:order_number", open=True)
    log.turn("s", "[private]", "task", ago=1, progress=[asking])
    turns = log.transcript(pick).turns
    assert [(turn.question, turn.masked) for turn in turns] == [
        *[("postage", False)] * 2,
        ("where is parcel [number]", True),
        ("", False),
    ]
    assert (turns[1].rating, turns[1].best.question) == (RATING_DOWN, "About a?")
    assert turns[-1].task_step == "Asked for: order number"


def test_what_an_earlier_botmux_forgot_is_not_shown_before_the_next_audit(log, monkeypatch):
    turn_id = log.turn("s")
    log.count()
    monkeypatch.setattr(log, "count", lambda: None)
    log.run(log.sql.run("DELETE FROM turns"))
    assert not log.openings()
    with pytest.raises(NotFoundError):
        log.transcript(turn_id)


@pytest.mark.parametrize(
    "fields", [{"limit": 201}, {"query": "a b c d e f g h i"}, {"query": "a" * 201}, {"page_token": "nan x"}]
)
def test_a_request_past_the_limits_is_refused(memory_log, fields):
    with pytest.raises(InvalidRequestError):
        memory_log.page(**fields)
