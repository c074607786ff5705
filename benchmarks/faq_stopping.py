"""Where messages stop, and what that costs in accuracy and saves in time.

    python benchmarks/faq_stopping.py PACK CACHE

Times are the matcher's CPU time, the encoder included.
"""

import asyncio
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from faq_packs import Pack

from botmux.building.training.matcher import train_matcher
from botmux.content.settings.matching import MatchingSettings
from botmux.language.analysis import Analyzer
from botmux.runtime.bots import Trace
from botmux.search.matching.matcher import Matcher


async def measure(pack: Pack, matcher: Matcher, analyzer: Analyzer) -> str:
    analyses, last_steps, right = list(map(analyzer.analyse, pack.messages)), Counter[str](), 0
    started = time.process_time()
    for analysis, wanted in zip(analyses, pack.wanted, strict=True):
        trace = Trace("faq", True)
        right += [match.entry for match in (await matcher.match(analysis, trace)).matches][:1] == [wanted]
        last_steps[trace.steps[-1].name] += 1
        await asyncio.sleep(0)  # A server's loop turns between messages.
    ms = 1e3 * (time.process_time() - started) / len(analyses)
    shares = " | ".join(f"{last_steps[step] / len(analyses):.0%}" for step in ("exact", "guess", "votes", "rank"))
    return f"{shares} | {100 * right / len(analyses):.1f} | {ms:.2f}"


def main(folder: Path, cache: Path) -> None:
    pack = Pack.read(folder, 3000)
    print(f"| {folder.name} | Exact | Guess | Votes | Full | Top-1 | ms |")
    for name, settings in (("Default", MatchingSettings()), ("Never early", MatchingSettings(early_stop_loss=0))):
        with tempfile.TemporaryDirectory() as scratch:
            context = pack.context(Path(scratch), cache, settings)
            train_matcher(pack.questions, context.out, context, ids=pack.ids)
            matcher, analyzer = (
                Matcher(context.out, context.encoder),
                Analyzer(context.settings.languages, context.rewriter),
            )
            print(f"| {name} | {asyncio.run(measure(pack, matcher, analyzer))} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
