"""Measures what visitors who only wait cost one router: the median turn through the widget, without and with them.

    python benchmarks/idle_visitors.py [--visitors 2000] [--seconds 60]

A visitor holds a request open only while with a person, so each has asked for one and waits for an agent.
"""

import asyncio
import resource
import tempfile
import time
from argparse import ArgumentParser
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

import aiohttp
import uvloop
import yaml
from measuring.load import percentile
from measuring.processes import HOST, Server, free_port
from measuring.product import botmux, build, copy_content, sample_cases
from measuring.report import Row, progress, table

SHOP = Path(__file__).resolve().parent.parent / "examples/shop"
ORIGIN = "https://shop.example.com"
# So that turns fall evenly among the visitors' requests, and the router is not kept busy.
PAUSE_SECONDS = 0.05
COLUMNS = {
    "visitors": "Idle visitors",
    "turns": "Turns",
    "p50_ms": "Median turn, ms",
    "p99_ms": "99th percentile, ms",
    "idle_cpu": "CPU with no turns, % of a core",
    "memory_mb": "Memory, MB",
}


class Visitor:
    """Each has an address of its own, as the router is told by what it takes for a proxy."""

    count = 0

    def __init__(self, client: aiohttp.ClientSession) -> None:
        Visitor.count += 1
        self._client, self._session = client, ""
        self._headers = {"Origin": ORIGIN, "X-Forwarded-For": f"2001:db8:{Visitor.count:x}::1"}

    async def call(self, name: str, **fields: object) -> Any:
        body = {"session": self._session, **fields}
        async with self._client.post(f"/widget/{name}", json=body, headers=self._headers) as response:
            return await response.json()

    async def arrive(self) -> "Visitor":
        self._session = (await self.call("session"))["session"]
        return self

    async def wait(self) -> None:
        while True:
            assert await self.call("receive", wait=True) == {"messages": [], "open": True}


async def measured(client: aiohttp.ClientSession, server: Server, texts: list[str], seconds: float) -> Row:
    before = server.cpu_seconds()
    await asyncio.sleep(seconds / 2)
    idle_cpu = 100 * (server.cpu_seconds() - before) / (seconds / 2)
    latencies: list[float] = []
    messages, end = cycle(texts), time.monotonic() + seconds
    # Whole rounds, so that both medians are of the same messages.
    while time.monotonic() < end or len(latencies) % len(texts):
        visitor = await Visitor(client).arrive()
        await asyncio.sleep(PAUSE_SECONDS)
        started = time.perf_counter()
        await visitor.call("ask", text=next(messages))
        latencies.append(1000 * (time.perf_counter() - started))
    speed = {"turns": len(latencies), "p50_ms": median(latencies), "p99_ms": percentile(latencies, 99)}
    return speed | {"idle_cpu": idle_cpu, "memory_mb": server.memory_mb()}


async def compare(port: int, server: Server, visitors: int, seconds: float) -> list[Row]:
    texts = [case.text for case in sample_cases(SHOP / "tests/routing.csv", 100)]
    connector = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(f"http://{HOST}:{port}", connector=connector, raise_for_status=True) as client:
        for text in texts:  # Fills the router's caches.
            await (await Visitor(client).arrive()).call("ask", text=text)
        rows = [{"visitors": 0, **await measured(client, server, texts, seconds)}]
        progress(f"{visitors} visitors ask for a person")
        # If any of them fails, so does the run.
        async with asyncio.TaskGroup() as group:
            waiting = []
            for _ in range(visitors):
                visitor = await Visitor(client).arrive()
                assert (await visitor.call("ask", text="talk to a person"))["outcome"] == "handoff"
                waiting.append(group.create_task(visitor.wait()))
            rows.append({"visitors": visitors, **await measured(client, server, texts, seconds)})
            for task in waiting:
                task.cancel()
    return rows


def main() -> None:
    parser = ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--visitors", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=60, help="of turns, with and without them")
    options, port = parser.parse_args(), free_port()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder:
        copy_content(SHOP, bot := Path(folder) / "bot")
        settings = yaml.safe_load((bot / "bot.yaml").read_bytes()) | {"router": {"inbox": {"wait_minutes": 600}}}
        (bot / "bot.yaml").write_text(yaml.safe_dump(settings))
        build(bot)
        command = botmux(bot.parent, "serve", bot, "--port", 0, "--public-port", port)
        environment = {"BOTMUX_WIDGET_ORIGINS": ORIGIN, "BOTMUX_TRUSTED_PROXIES": "1"}
        with replace(command, environment=environment).serving("The public endpoint") as server:
            rows = uvloop.run(compare(port, server, options.visitors, options.seconds))
    print(table(COLUMNS, rows))
    print(f"The median turn takes {rows[1]['p50_ms'] / rows[0]['p50_ms']:.2f} times as long.")


if __name__ == "__main__":
    main()
