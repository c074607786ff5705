import asyncio
import threading

from botmux.search.models import workers
from botmux.search.models.workers import Workers


def test_brief_work_stays_on_the_loop_and_only_a_backlog_goes_to_threads(monkeypatch):
    monkeypatch.setattr(workers, "_MOST_TOGETHER", 2)
    pool, here = Workers("test"), threading.get_ident()

    def work():
        return threading.get_ident() == here

    async def ran_here():
        together = await asyncio.gather(*(pool.run(work, brief=True) for _ in range(3)))
        return together, await pool.run(work, brief=True), await pool.run(work)

    assert asyncio.run(ran_here()) == ([True, True, False], True, False)


def test_brief_work_that_comes_together_is_done_in_one_go_whoever_fails_or_leaves():
    pool, events = Workers("test"), []

    async def turn(number):
        for _ in range(3 * number):
            await asyncio.sleep(0)
        await pool.run(lambda: events.append(f"work {6 // (number - 1)}"), brief=True)
        events.append("rest")

    async def scenario():
        turns = [asyncio.create_task(turn(number)) for number in range(4)]
        for _ in range(2):
            await asyncio.sleep(0)
        turns[0].cancel()
        return [type(result) for result in await asyncio.gather(*turns, return_exceptions=True)]

    assert asyncio.run(scenario()) == [asyncio.CancelledError, ZeroDivisionError, type(None), type(None)]
    assert events == ["work 6", "work 3", "rest", "rest"]
