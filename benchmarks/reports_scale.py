"""How long Conversations and Reports take to open on a large log.

    python benchmarks/reports_scale.py BOT [--turns 1000000] [--days 29] [--browser]

BOT is a built bot folder, whose own log is not touched. Made-up conversations in both languages, on four channels and
over 2,000 answers, go through the log's own writer into a new SQLite file, or into BOTMUX_DATABASE_URL, which must be
empty. They are summed up, and a server is then asked over HTTP. `--browser` also opens the pages in Chromium.
"""

import asyncio
import random
import shutil
import statistics
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from itertools import accumulate, count, islice
from pathlib import Path
from typing import Any

import httpx
from measuring.product import serving
from measuring.report import progress
from playwright.sync_api import sync_playwright

from botmux.admin.reports.summaries.recount import recount_some
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.log.turns import QUEUE_LENGTH, LogPolicy
from botmux.router.sessions.owner import Owner
from botmux.router.stores import open_stores
from botmux.runtime.stores.location import Location
from botmux.v1 import answer_pb2 as pb
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP, AskResponse

ANSWERS, REPEATS, ZONE = 2000, 5, "Asia/Kolkata"
CHANNELS = ("web", "web", "web", "app", "app", "wechat", "phone")
# Zipf's law.
POPULARITY = list(accumulate(1 / rank for rank in range(1, ANSWERS + 1)))
WORDINGS = (
    ("How do I change the delivery of item {}?", "Open your orders, choose item {} and press Change. " * 4),
    ("请问商品{}的配送方式怎么修改？", "请打开“我的订单”，选择商品{}，然后点击“修改配送”。" * 4),
)
UNANSWERED = (pb.OUTCOME_DECLINED, pb.OUTCOME_CLARIFY, pb.OUTCOME_DECLINED, pb.OUTCOME_HANDOFF)


def made_up_turns(chance: random.Random, start: float, seconds_a_turn: float) -> Iterator[LoggedTurn]:
    """A conversation has 1 to 6 turns. One in ten is a task, and a fifth of the other turns get no answer."""
    done = 0
    for number in count():
        (asked, said), metadata = chance.choice(WORDINGS), {"channel": chance.choice(CHANNELS)}
        session_id, is_task, began = f"{chance.getrandbits(128):032x}", number % 10 == 0, start + done * seconds_a_turn
        for place in range(chance.randint(1, 6)):
            at, (entry,) = began + 20 * place, chance.choices(range(ANSWERS), cum_weights=POPULARITY)
            bot = "task" if is_task else "faq" if chance.random() < 0.8 else ""
            outcome = pb.OUTCOME_ANSWERED if bot else chance.choice(UNANSWERED)
            best = pb.Candidate(bot="faq", id=f"q{entry:010x}", question=asked.format(entry), confidence=0.9)
            step = pb.TaskProgress(task=f"task{number % 7}", result=pb.TASK_RESULT_FINISHED)
            if is_task and place < 3:
                outcome, step.result = pb.OUTCOME_PROMPTED, pb.TASK_RESULT_ABANDONED
                step.open, step.step = True, f"slot:slot{place}"
            reply = AskResponse(outcome=outcome, text=said.replace("{}", str(entry)), candidates=[best])
            reply.session_id, reply.turn_id = session_id, f"{int(1000 * at):011x}{chance.getrandbits(48):012x}"
            text, done = asked.format(entry), done + 1
            yield LoggedTurn(
                at, Owner(), "stable", text, metadata, reply, bot, (), False, False, 0.004, [step] * is_task
            )


async def fill(state: Path, turns: int, days: float) -> None:
    chance, seconds = random.Random(0), 86_400 * days
    async with open_stores(Location.configured(state)) as stores:
        if await stores.database.run("SELECT 1 FROM turns LIMIT 1"):
            raise SystemExit("The database is not empty.")
        stores.log.policy, started = LogPolicy(days + 1), time.perf_counter()
        made = islice(made_up_turns(chance, time.time() - seconds - 200, seconds / turns), turns)
        while batch := list(islice(made, QUEUE_LENGTH)):
            for turn in batch:
                stores.log.add(turn)
            await stores.log.flush()
            await stores.database.run_many(
                "INSERT INTO feedback (turn_id, at, session_id, caller, end_user, rating, chosen_bot, chosen_id)"
                " VALUES ($1, $2, $3, '', '', $4, 'faq', '')",
                [
                    (t.response.turn_id, t.at, t.response.session_id, chance.choice((RATING_UP, RATING_DOWN)))
                    for t in batch[::20]
                ],
            )
            await stores.database.run_many(
                "INSERT INTO handoffs (key, session_id, caller, end_user, channel, in_inbox, is_test, asked_at,"
                " taken_at, ended_at) VALUES ($1, $2, '', '', $3, 1, 0, $4, $5, $5)",
                [
                    (
                        t.response.turn_id,
                        t.response.session_id,
                        t.metadata["channel"],
                        t.at,
                        t.at + 600 * chance.random(),
                    )
                    for t in batch
                    if t.response.outcome == pb.OUTCOME_HANDOFF
                ],
            )
        print(f"logging {turns:,} turns: {time.perf_counter() - started:.0f} s")
        started, cpu = time.perf_counter(), time.process_time()
        while await recount_some(stores.database):
            pass
        each = 1e6 * (time.process_time() - cpu) / turns
        print(f"summing them up: {time.perf_counter() - started:.0f} s, and {each:.0f} µs of this process's CPU a turn")


def timed(name: str, work: Callable[[], object]) -> None:
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    print(f"{1000 * statistics.median(seconds):7.0f} ms, at most {1000 * max(seconds):5.0f} ms  {name}")


def time_calls(url: str, days: int) -> None:
    with httpx.Client(base_url=f"{url}/v1/", timeout=120) as client:

        def call(method: str, **request: object) -> Any:
            return client.post(method, json=request).raise_for_status().json()

        def search_everything(**request: object) -> None:
            token = ""
            while token := call("list_transcripts", page_token=token, **request)["next_page_token"]:
                pass

        today = date.today()
        whole = {"first_day": str(today - timedelta(days)), "time_zone": ZONE}
        timed("the report, while the server checks the log as it starts", partial(call, "get_report", scope=whole))
        while (report := call("get_report", scope=whole))["counting"]:
            time.sleep(1)
        print(f"{report['total']['conversations']:,} conversations")
        yesterday = dict.fromkeys(("first_day", "last_day"), str(today - timedelta(1)))
        for name, scope in {"the whole log": {}, "one channel": {"channel": "app"}, "one day": yesterday}.items():
            timed(f"the report on {name}", partial(call, "get_report", scope=whole | scope))
        timed("the export", partial(call, "export_report", scope=whole))
        searches: dict[str, dict[str, object]] = {
            "the first page": {},
            "one outcome, bot and channel": {"resolution": 2, "bot": "task", "scope": whole | {"channel": "phone"}},
            "a common word": {"query": "配送"},
            "a rare word": {"query": "1777"},
            "a word that nobody said, first response": {"query": "zebra"},
        }
        for name, request in searches.items():
            timed(f"conversations: {name}", partial(call, "list_transcripts", **request))
        timed("conversations: that word, to the end of the log", partial(search_everything, query="zebra"))
        first = call("list_transcripts")["transcripts"][0]["id"]
        timed("one conversation", partial(call, "get_transcript", id=first))


def time_pages(url: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(timezone_id=ZONE)

        def open_page(before: str, name: str, shown: str) -> None:
            page.goto(before)
            page.wait_for_selector(shown, state="detached")
            page.goto(f"{url}/#/{name}")
            page.wait_for_selector(shown)

        for name, shown in (("reports", ".stat"), ("conversations", "a.logged")):
            timed(
                f"the page {name}, with the whole console loaded afresh", partial(open_page, "about:blank", name, shown)
            )
            timed(f"the page {name}, from another page", partial(open_page, f"{url}/#/tasks", name, shown))


def run(options: Namespace, state: Path) -> None:
    progress(f"making {options.turns:,} turns")
    asyncio.run(fill(state, options.turns, options.days))
    with serving(options.bot, f"--state={state}", f"--log-days={options.days + 1}") as server:
        time_calls(url := f"http://127.0.0.1:{server.http_port}", options.days + 1)
        if options.browser:
            time_pages(url)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("bot", type=Path)
    parser.add_argument("--turns", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=29, help="how many days they are spread over")
    parser.add_argument("--browser", action="store_true")
    with tempfile.TemporaryDirectory() as state:
        run(parser.parse_args(), Path(state))


if __name__ == "__main__":
    main()
