import asyncio
import threading
import time

from botmux.models import workers
from botmux.models.workers import Workers


def test_brief_work_stays_on_the_loop_and_only_a_backlog_goes_to_threads(monkeypatch):
    monkeypatch.setattr(workers, "_MOST_HELD", 0.001)
    pool, here = Workers("test"), threading.get_ident()

    def work():
        time.sleep(0.002)
        return threading.get_ident() == here

    async def ran_here():
        together = await asyncio.gather(*(pool.run(work, brief=True) for _ in range(3)))
        return together, await pool.run(work, brief=True), await pool.run(work)

    assert asyncio.run(ran_here()) == ([True, False, False], True, False)
