"""What routing costs on a bot with several kinds of content, and how well it does.

python benchmarks/routing_cost.py BOT CASES
"""

import asyncio
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, median

from botmux.admin.evaluation.cases import read_cases
from botmux.admin.evaluation.results import CaseResult
from botmux.runtime.wiring.assistant import open_assistant
from botmux.runtime.wiring.current import current_release
from botmux.runtime.wiring.deployments import warm_up_here
from botmux.v1.router_pb2 import AskRequest


def line(name: str, turns: list[tuple[CaseResult, float]]) -> str:
    results, spent = zip(*turns, strict=True)
    steps = [step for result in results for step in result.reply.steps]
    asked = Counter(step.detail.partition(":")[0] for step in steps if step.name == "propose")
    by_router = sum(step.name == "classify" and "encoder" in step.detail for step in steps)
    routed = [result.best.bot == result.case.bot for result in results if result.case.answerable]
    return (
        f"{name:9}{len(turns):5} routed {fmean(routed or [0]):6.1%} right {fmean(r.right for r in results):6.1%}"
        f" wrong {fmean(r.wrong for r in results):5.1%} | CPU median {median(spent):5.2f} mean {fmean(spent):5.2f} ms"
        f" | router encodes {by_router / len(turns):4.0%}, asks {asked.total() / len(turns):.2f} bots: {dict(asked)}"
    )


async def measure(bot: Path, cases: Path) -> None:
    turns: dict[str, list[tuple[CaseResult, float]]] = {}
    async with open_assistant(current_release(bot), edits=()) as assistant:
        await warm_up_here(assistant.conversations.traffic.stable)
        for case in read_cases(cases):
            started = time.process_time()
            reply = await assistant.conversations.ask(AskRequest(text=case.text, explain=True))
            turns.setdefault(case.bot or "nobody", []).append(
                (CaseResult(case, reply), 1e3 * (time.process_time() - started))
            )
    for name, some in [*sorted(turns.items()), ("all", [turn for kind in turns.values() for turn in kind])]:
        print(line(name, some))


if __name__ == "__main__":
    asyncio.run(measure(Path(sys.argv[1]), Path(sys.argv[2])))
