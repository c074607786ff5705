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

from botmux.building.build import build
from botmux.language.analysis import Analyzer
from botmux.language.rewriting import Rewriter
from botmux.runtime.bots import Part, load_bot
from botmux.search.models.encoder import Encoder
from botmux.v1.bot_pb2 import ProposeRequest


async def score(root: Path, cases: list[dict[str, Any]]) -> str:
    release = build(root, lambda line: None, lambda line: None)
    settings = release.manifest.settings
    bot = load_bot("kg", Part(release.folder / "kg", settings, Encoder(release.folder / "encoder")))
    analyzer = Analyzer(settings.languages, Rewriter(settings.synonyms))
    requests = [
        ProposeRequest(analysis=analyzer.analyse(c["text"]), min_confidence=1 - settings.max_risk) for c in cases
    ]
    started = time.process_time()
    replies = [await bot.propose(request) for request in requests]
    milliseconds = 1e3 * (time.process_time() - started) / len(cases)
    first = handled = wrong = 0
    for case, reply in zip(cases, replies, strict=True):
        values = reply.candidates[0].values[:1] if reply.candidates else []
        right = any(value in case.get("values", ()) for value in values)
        first += right
        handled += bool(right and reply.text) if case.get("values") else not reply.text
        wrong += bool(reply.text) and not right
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
