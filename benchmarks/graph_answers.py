"""Scores the graph bot alone, with and without its examples: python benchmarks/graph_answers.py BOT_FOLDER CASES

CASES has a JSON object a line: {"text", "values"}, with no values where the question should be declined.
"""

import argparse
import asyncio
import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from botmux.admin.evaluation.dry_run import dry_replies
from botmux.building.build import build
from botmux.runtime.wiring.assistant import open_assistant
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED


async def score(root: Path, cases: list[dict[str, Any]]) -> str:
    release = await asyncio.to_thread(build, root, lambda line: None, lambda line: None)
    async with open_assistant(release) as assistant:
        started = time.process_time()
        replies = await dry_replies(assistant.conversations.traffic.stable, [(case["text"], {}) for case in cases])
    milliseconds = 1e3 * (time.process_time() - started) / len(cases)
    first = handled = wrong = 0
    for case, reply in zip(cases, replies, strict=True):
        values = reply.candidates[0].values[:1] if reply.candidates else []
        right = any(value in case.get("values", ()) for value in values)
        first, answered = first + right, reply.outcome == OUTCOME_ANSWERED
        handled += right and answered if case.get("values") else not answered
        wrong += answered and not right
    return (
        f"first value right {first / sum(bool(case.get('values')) for case in cases):.1%}, "
        f"handled right {handled / len(cases):.1%}, wrong {wrong / len(cases):.1%}, {milliseconds:.1f} ms of CPU"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", type=Path)
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_text("utf-8").split("\n") if line]
    with tempfile.TemporaryDirectory() as scratch:
        for title, name in (("without examples", "kg.csv"), ("with examples", "kg_examples.csv")):
            shutil.copyfile(options.folder / name, Path(scratch) / name)
            print(f"{title}: {asyncio.run(score(Path(scratch), cases))}")


if __name__ == "__main__":
    main()
