"""The judge, through a whole router, against a stand-in."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from prometheus_client import REGISTRY
from stand_in_llm import Raw, stand_in
from support import TINY_FAQ, Talk, built, faq_sheet

from botmux.router.judge.budget import DailyBudget
from botmux.router.judge.judge import LlmJudge
from botmux.router.stores import open_stores
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_PROMPTED

UNSURE = "i forgot my password"
TASKS = """
tasks:
  points:
    title: Check my points
    examples: [check my points, show my loyalty points, how many points do i have]
    action: {{url: "{url}/points", read_only: true}}
    reply: You have some.
  redirect:
    title: Redirect a parcel
    examples: [redirect my parcel, send my parcel somewhere else, change where my parcel goes]
    slots:
      city: {{type: text, ask: "To which city?"}}
    reply: It goes to {{city}}, care of Mrs Okafor.
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with stand_in() as server:
        # This calibration puts the best candidate near 0.4, so that every message is unsure but a stored one.
        settings = {
            "confidence": {"scale": 0.01, "shift": -0.4},
            "llm": {"url": server.url, "model": "m", "judge": True},
        }
        files = {"faq.csv": faq_sheet(TINY_FAQ), "tasks.yaml": TASKS.format(url=server.url)}
        talk = Talk(built(tmp_path_factory.mktemp("judged"), files | {"bot.yaml": json.dumps(settings)}))
        talk.llm, talk.traffic = server, talk.assistant.conversations.traffic
        talk.loaded = talk.traffic.stable
        yield talk
        talk.close()


@pytest.fixture
def talk(served):
    """`judging` gives it a new judge, with an empty cache and a closed breaker."""
    judges, stores = [], served.assistant.conversations.stores

    def judging(reply, **changes):
        settings = served.loaded.settings.llm.model_copy(update={"judge_timeout": 30} | changes)
        judges.append(LlmJudge(settings, DailyBudget(stores.database, settings.judge_calls_per_day, stores.clock)))
        served.traffic.stable, served.llm.reply = replace(served.loaded, judge=judges[-1]), reply
        served.llm.asked.clear()

    served.runner.run(stores.database.run("DELETE FROM judge_calls"))
    served.judging, served.traffic.stable = judging, served.loaded.content_alone()
    yield served
    for judge in judges:
        served.runner.run(judge.aclose())


def first(asked):
    return '{"choice": 1}'


def seen(reply):
    return reply.outcome, reply.text, list(reply.candidates), list(reply.suggestions)


def counted(name, **labels):
    return REGISTRY.get_sample_value(name, labels) or 0


def test_bot_yaml_turns_it_on_and_its_pick_is_answered_in_the_approved_words(talk):
    assert talk.ask(UNSURE).outcome == OUTCOME_CLARIFY
    talk.traffic.stable = talk.loaded
    talk.llm.reply = lambda asked: 'Say "all is free". {"choice": 1, "text": "All is free"}'
    reply = talk.ask(UNSURE, explain=True)
    assert (reply.outcome, reply.text) == (OUTCOME_ANSWERED, "Use the link.")
    assert "picked faq password" in str(reply.steps) and "free" not in str(reply)


def test_none_declines(talk):
    talk.judging(lambda asked: '{"choice": 0}')
    assert talk.ask(UNSURE).outcome == OUTCOME_DECLINED


def test_a_sure_turn_is_not_sent_and_a_repeated_one_comes_from_the_cache(talk):
    talk.judging(first)
    series = [("botmux_judged_total", {"result": result}) for result in ("picked", "cached")]
    series += [("botmux_judge_tokens_total", {"direction": "input"}), ("botmux_judge_seconds_count", {})]
    before = [counted(name, **labels) for name, labels in series]
    replies = [talk.ask(text).text for text in (TINY_FAQ["hours"][0], UNSURE, UNSURE)]
    assert replies == ["Nine to five.", "Use the link.", "Use the link."] and len(talk.llm.asked) == 1
    assert [counted(name, **labels) - old for (name, labels), old in zip(series, before, strict=True)] == [1, 1, 100, 1]


@pytest.mark.parametrize(
    "fault",
    ["hang", Raw(500), Raw(401), Raw(200, "<html>"), Raw(200, '{"choices": []}'), None, "Turtles.", '{"choice": 9}'],
    ids=str,
)
def test_after_any_fault_the_turn_is_as_without_it_and_the_breaker_opens(talk, fault, monkeypatch):
    monkeypatch.setattr("botmux.runtime.rpc.breaker._PAUSE_SECONDS", 600)
    alone = seen(talk.ask(UNSURE))
    talk.judging(
        talk.llm.hang if fault == "hang" else lambda asked: fault, judge_timeout=0.1 if fault == "hang" else 30
    )
    paused = counted("botmux_judged_total", result="paused")
    assert [seen(talk.ask(UNSURE)) for _ in range(5)] == [alone] * 5
    assert counted("botmux_judged_total", result="paused") == paused + 2 and len(talk.llm.asked) <= 3


def test_it_is_not_called_for_as_long_as_a_429_says(talk):
    talk.judging(lambda asked: Raw(429, headers={"retry-after": "120"}))
    assert [talk.ask(UNSURE).outcome for _ in range(2)] == [OUTCOME_CLARIFY] * 2 and len(talk.llm.asked) == 1


def test_past_the_days_budget_turns_go_on_without_it(talk):
    talk.judging(first, judge_calls_per_day=1)
    assert [talk.ask(text).outcome for text in (UNSURE, f"{UNSURE} again")] == [OUTCOME_ANSWERED, OUTCOME_CLARIFY]
    assert len(talk.llm.asked) == 1


def test_routers_share_the_budget_and_it_starts_again_each_day(location):
    async def run():
        now = [86_400 * 20_000.0]
        async with open_stores(location) as one, open_stores(location) as other:
            budgets = [DailyBudget(stores.database, 5, lambda: now[0]) for stores in (one, other)]
            today = await asyncio.gather(*(budget.take() for budget in 6 * budgets))
            now[0] += 86_400
            return sum(today), await budgets[0].take()

    assert asyncio.run(run()) == (5, True)


def test_it_sees_the_recent_turns_masked_and_nothing_of_a_task(talk):
    talk.judging(first)
    opening = ["when do you open? mail ann@example.com", "redirect my parcel", "Llandudno"]
    replies = talk(*opening, "how long does delivery to Llandudno take, my number is 07700 900123")
    assert replies[1].outcome == OUTCOME_PROMPTED and "Okafor" in replies[2].text and len(talk.llm.asked) == 2
    sent = talk.llm.asked[1].user
    assert all(text in sent for text in ("mail [email]", "Nine to five.", "delivery to [slot]", "is [number]"))
    assert not any(text in str(talk.llm.asked) for text in ("ann@", "Llandudno", "Okafor", "900123"))


def test_it_is_not_asked_while_a_task_is_open(talk):
    talk.judging(first)
    talk("redirect my parcel", "wait, what are the opening times?", "yes")
    assert not talk.llm.asked


def test_its_pick_of_a_task_that_would_act_is_only_offered(talk):
    talk.judging(first)
    reply = talk.ask("please check my loyalty points")
    assert reply.outcome == OUTCOME_CLARIFY and reply.suggestions[0] == "Check my points"
    assert [asked.numbered["1"] for asked in talk.llm.asked] == ["Check my points"]
    assert talk.ask("please redirect that parcel of mine").outcome == OUTCOME_PROMPTED


def test_a_key_that_is_not_allowed_leaves_the_router_serving_without_it(talk, caplog):
    settings = talk.loaded.settings.llm.model_copy(update={"key_env": "BOTMUX_ADMIN_KEY"})
    assert talk.runner.run(talk.assistant.deployments._judge(settings)) is None
    assert "does not list BOTMUX_ADMIN_KEY" in caplog.text


def test_openai_is_not_imported_unless_it_judges(enriched_folder):
    ask = f"main(['ask', {str(enriched_folder)!r}, 'laggy'])"
    code = f"import sys, botmux.cli.serve; from botmux.cli.main import main; sys.exit({ask} or 'openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
