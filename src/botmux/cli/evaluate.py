"""botmux eval"""

import asyncio
import logging
from argparse import Namespace
from collections.abc import Sequence

from botmux.app.assistant import assistant
from botmux.app.current import current_release
from botmux.content.yaml_files import YAML_SUFFIXES
from botmux.evaluation.cases import Case, read_cases
from botmux.evaluation.report import html_report
from botmux.evaluation.results import Result, confusions, figures
from botmux.evaluation.scripts import run_script
from botmux.release.store import Release
from botmux.v1.router_pb2 import AskRequest
from botmux.webhooks import Delivery, mocked_webhooks

# Enough to keep every core's encoder busy.
_AT_ONCE = 16


async def _no_call(*_: object) -> Delivery:
    return Delivery("done", "mocked", {})


async def _ask_all(release: Release, cases: Sequence[Case]) -> list[Result]:
    results: list[Result] = []
    async with assistant(release) as conversations:
        for start in range(0, len(cases), _AT_ONCE):
            some = cases[start : start + _AT_ONCE]
            results += map(
                Result, some, await asyncio.gather(*(conversations.ask(AskRequest(text=case.text)) for case in some))
            )
    return results


def run(options: Namespace) -> bool:
    """Whether a limit was missed."""
    logging.disable(logging.WARNING)  # What mocked actions have to say is of no use to staff.
    if options.cases.suffix.lower() in YAML_SUFFIXES:
        return not run_script(options.folder, options.cases)
    cases = read_cases(options.cases)
    release = current_release(options.folder, or_last=False)
    with mocked_webhooks(_no_call):
        results = asyncio.run(_ask_all(release, cases))
    found = figures(results)
    print(f"Release {release.id} on {len(cases):,} cases")
    for name, value in found.items():
        print(f"{value:7.1f}%  {name}")
    if confused := confusions(results):
        print("Most confused", *(f"{times:8}  {wanted} → {got}" for wanted, got, times in confused), sep="\n")
    if options.html:
        options.html.write_text(html_report(results, release.id, release.manifest.settings.max_risk), "utf-8")
    missed = [f"under {options.min_right:g}% handled right"] * (found["handled right"] < options.min_right)
    missed += [f"over {options.max_wrong:g}% wrong answers"] * (found["wrong answers"] > options.max_wrong)
    print(f"Failed: {' and '.join(missed)}." if missed else "Passed.")
    return bool(missed)
