"""What is read from the log, and what it speaks for. The turns are written here, into real stores."""

import asyncio
import math
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from botmux.admin.learning import history
from botmux.admin.learning.failures import failed_wordings, kind_of
from botmux.admin.learning.history import LoggedAnswer, read_history
from botmux.admin.learning.settled import SCHEMA, SettledGaps
from botmux.admin.learning.suggestions import suggestions_of
from botmux.admin.learning.user_questions import UserQuestion
from botmux.content.editing.merged_entries import FileEntries, MergedEntries
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.log.turns import LogPolicy
from botmux.router.sessions.owner import Owner
from botmux.router.stores import open_stores
from botmux.runtime.stores.database import migrate
from botmux.runtime.stores.location import Location
from botmux.v1 import learning_pb2 as pb
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED
from botmux.v1.content_pb2 import Entry
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP, AskResponse, FeedbackRequest

ENTRIES = {
    "hours": Entry(
        id="hours", questions=["When are you open?", "Are you there?"], answers=["From 9. Call 5550142999."]
    ),
    "refund": Entry(id="refund", questions=["Refunds?", "怎么退款"], answers=["In a week.", "一周内。"]),
}
ADD, REMOVE, REVISE = pb.SuggestionKind.values()[1:]
SHOP = Owner("shop")


def turn(text, outcome=OUTCOME_ANSWERED, entry="", **more):
    return {"text": text, "outcome": outcome, "entry": entry, **more}


def pick(question, entry, **more):
    return [turn(question, OUTCOME_CLARIFY), turn("2", entry=entry, picked=True, **more)]


async def write(log, sessions):
    numbers = count(1)
    for session, turns in enumerate(sessions):
        for one in turns:
            number, entry, owner = next(numbers), one["entry"], one.get("owner", SHOP)
            response = AskResponse(outcome=one["outcome"], session_id=f"s{session}", turn_id=f"t{number:05}")
            if entry:
                response.text = one.get("reply", ENTRIES[entry].answers[0])
                response.candidates.add(bot="faq", id=entry, confidence=one.get("confidence", 0.5))
            flags = one.get("private", False), one.get("picked", False)
            at, bot = one.get("at", float(number)), one.get("bot", "faq" * bool(entry))
            log.add(LoggedTurn(at, owner, "stable", one["text"], {}, response, bot, (), *flags, 0))
            if feedback := {name: one[name] for name in ("rating", "chosen_id") if name in one}:
                request = FeedbackRequest(session_id=response.session_id, turn_id=response.turn_id, **feedback)
                await log.add_feedback(request, one.get("rater", owner))
    await log.flush()


def read(sessions, location=None, since=0.0):
    async def run():
        async with open_stores(location or Location(), LogPolicy(days=30)) as stores:
            await write(stores.log, sessions)
            return await read_history(stores.database, since)

    return asyncio.run(run())


def suggested(*sessions):
    found = asyncio.run(suggestions_of(read(sessions).exchanges, MergedEntries("faq", FileEntries(ENTRIES), []), {}))
    return [(one.kind, one.entry.id, one.question.text, one.sessions, one.against) for one in found]


def test_each_question_is_read_with_what_came_of_it(location):
    sessions = [
        [turn("answered", entry="hours"), turn("declined", OUTCOME_DECLINED), turn("left", OUTCOME_CLARIFY)],
        [turn("passed on", bot="fallback")],
        pick("picked", "refund"),
        pick("picked in vain", "refund", rating=RATING_DOWN),
        [turn("after a silence", OUTCOME_CLARIFY), *pick("", "hours")],
        [turn("clicked", OUTCOME_CLARIFY, chosen_id="hours")],
        [turn("12 Baker Street", OUTCOME_DECLINED, private=True), turn("🥲 13800138000", OUTCOME_DECLINED)],
        [turn("earlier", OUTCOME_CLARIFY), turn("secret", OUTCOME_CLARIFY, private=True), pick("", "hours")[1]],
    ]
    assert {one.question.text: (kind_of(one), one.picked) for one in read(sessions, location).exchanges} == {
        "declined": ("declined", None),
        "left": ("unresolved", None),
        "passed on": ("declined", None),
        "picked": ("", ("faq", "refund")),
        "picked in vain": ("disliked", ("faq", "refund")),
        "after a silence": ("", ("faq", "hours")),
        "clicked": ("", ("faq", "hours")),
        "earlier": ("unresolved", None),
    }


def test_only_a_turns_owner_can_rate_it(location):
    alice = Owner.of("shop", "alice")
    raters = {"own": alice, "user": Owner.of("shop", "bob"), "no user": SHOP, "key": Owner.of("other", "alice")}
    sessions = [[turn(name, entry="hours", owner=alice, rater=who, rating=RATING_DOWN)] for name, who in raters.items()]
    assert [one.question.text for one in read(sessions, location).exchanges] == ["own"]


def test_pages_lose_no_turn_when_times_are_equal(location, monkeypatch):
    sessions = [[turn(f"question {number}", OUTCOME_DECLINED, at=float(number // 400))] for number in range(1100)]
    found = read(sessions, location)
    assert [one.question.text for one in found.exchanges] == [f"question {number}" for number in range(1099, -1, -1)]
    assert not found.truncated
    assert len(read([], location, since=2.0).exchanges) == 300
    for limit, value in (("MOST_SCANNED", 200), ("MOST_READ", 600), ("MOST_CHARACTERS", 5000)):
        with monkeypatch.context() as patch:
            patch.setattr(history, limit, value)
            found = read([], location)
        assert found.truncated
        assert found.exchanges[0].question.text == "question 1099"
        assert len(found.exchanges) <= 600


def test_a_wording_counts_once_for_each_user_whatever_its_case():
    alice = Owner.of("shop", "alice")
    sessions = [[turn("Spam?", OUTCOME_DECLINED, owner=alice)] * 3] * 3
    sessions += [[turn(text, OUTCOME_DECLINED)] for text in ("Gift wrap?", "ＧＩＦＴ wrap")]
    wordings = asyncio.run(failed_wordings(read(sessions).exchanges, {}))
    assert [exchanges[-1].question.text for exchanges in wordings] == ["Gift wrap?", "Spam?"]


def test_picks_and_unsure_likes_suggest_a_question():
    assert suggested(
        pick("money back", "refund"),
        [turn("Money back!", entry="refund", rating=RATING_UP)],
        [turn("open when", entry="hours", rating=RATING_UP, confidence=0.97)],
        [turn("钱能退吗", OUTCOME_DECLINED, chosen_id="refund")],
        [turn("no such entry", OUTCOME_DECLINED, chosen_id="gone")],
        pick("are you there", "refund"),
    ) == [(ADD, "refund", "money back", 2, 0), (ADD, "refund", "钱能退吗", 1, 0)]


def test_users_who_disagree_suggest_nothing():
    assert suggested(pick("when", "refund"), pick("when", "hours")) == []
    assert suggested(pick("when", "refund"), [turn("when", entry="refund", rating=RATING_DOWN)]) == []
    assert suggested(*[pick("when", "refund")] * 2, pick("when", "hours")) == [(ADD, "refund", "when", 2, 1)]


def test_a_disliked_sure_answer_is_to_be_revised_until_it_changes():
    disliked = {"entry": "hours", "rating": RATING_DOWN, "confidence": 0.99}
    assert suggested([turn("are you there", **disliked)]) == [(REVISE, "hours", "are you there", 1, 0)]
    assert suggested([turn("are you there", **disliked, reply="From 8.")]) == []
    assert suggested([turn("open?", **disliked | {"confidence": 0.5})]) == []


def test_a_question_is_to_be_removed_where_users_meant_another_entry():
    meant = {"entry": "hours", "rating": RATING_DOWN, "confidence": 0.99, "chosen_id": "refund"}
    assert suggested([turn("are you there", **meant)]) == [(REMOVE, "hours", "are you there", 1, 0)]
    assert suggested([turn("when are you open", **meant)]) == []


@given(st.lists(st.tuples(st.sampled_from(list(ENTRIES)), st.sampled_from([0, RATING_UP, RATING_DOWN])), max_size=6))
def test_a_question_is_never_suggested_for_two_entries(votes):
    sessions = [
        [turn("when", entry=entry, rating=rating)] if rating else pick("when", entry) for entry, rating in votes
    ]
    assert len(suggested(*sessions)) <= 1


def test_masks_are_noticed_and_never_reach_an_id():
    for text in ("order [slot]", "order ［ＮＵＭＢＥＲ］", "call 138 0013 8000", "发到 a@b.cn"):
        assert UserQuestion.of(text).masked
    assert not UserQuestion.of("what is an order number").masked
    assert UserQuestion.of("call 13800138000").id == UserQuestion.of("call [number]").id


def test_a_logged_reply_is_known_masked_or_plain():
    answer = "See [the form](https://example.com/a) or call 400 123 4567."
    plain = "See the form (https://example.com/a) or call [number]."
    for logged in (answer, plain, f"{plain}\nWhich order?"):
        assert LoggedAnswer("faq", "a", logged).is_logged_form_of(answer)
    assert not LoggedAnswer("faq", "a", "See the form").is_logged_form_of(answer)


def test_what_is_settled_lasts_as_long_as_the_log(location):
    async def run():
        async with open_stores(location) as stores:
            await migrate(stores.database, SCHEMA)
            now, faq = [1000.0], MergedEntries("faq", FileEntries({}), ())
            settled = SettledGaps(stores.database, lambda: now[0])
            await settled.dismiss(["a", "b", "a"], undo=False)
            now[0] += 86_400
            await settled.answer(["b"], edit=None)
            assert await settled.until(faq) == {"a": math.inf, "b": 87_400}
            await settled.sweep(days=0.5)
            assert await settled.until(faq) == {"b": 87_400}

    asyncio.run(run())
