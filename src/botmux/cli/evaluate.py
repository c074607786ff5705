"""botmux eval"""

import asyncio
import json
import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from botmux.admin.evaluation.calibration import Calibration, fit_confidence
from botmux.admin.evaluation.cases import LabelledCase, read_cases
from botmux.admin.evaluation.dry_run import dry_replies
from botmux.admin.evaluation.report import html_report
from botmux.admin.evaluation.results import FIGURES, CaseResult, confusions, figures
from botmux.admin.evaluation.sandbox import sandbox
from botmux.admin.evaluation.scripts import run_script
from botmux.cli.options import TESTS_ONLY, add_folder, add_state, number
from botmux.content.files.yaml_files import YAML_SUFFIXES
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.store import Release
from botmux.runtime.wiring.current import release_to_test, store_of

_FIT = "confidence:\n  scale: {0.scale:g}\n  shift: {0.shift:g}"


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr("{tests_only} Exits with 1 if a limit is missed.", tests_only=TESTS_ONLY)
    add, percent = parser.add_argument, number(0, 100)
    add_folder(parser)
    add("cases", metavar="CASES", type=Path, help=tr("a table of question and id (empty: no answer), JSONL, or YAML"))
    add("--html", type=Path, metavar="FILE", help=tr("write a report with a coverage/error plot"))
    add("--json", type=Path, metavar="FILE", help=tr("write the figures as JSON"))
    add("--fit", action="store_true", help=tr("fit the confidence to the cases, and print the lines for bot.yaml"))
    add(
        "--min-right",
        type=percent,
        default=80,
        metavar="PERCENT",
        help=tr("cases handled right (default: %(default)s)"),
    )
    add("--max-wrong", type=percent, default=10, metavar="PERCENT", help=tr("wrong answers (default: %(default)s)"))
    add_state(parser)


async def _ask_all(release: Release, cases: Sequence[LabelledCase], state: Path | None) -> list[CaseResult]:
    async with sandbox(release, state) as assistant:
        replies = await dry_replies(assistant.conversations.traffic.stable, [(case.text, {}) for case in cases])
    return list(map(CaseResult, cases, replies))


def _print_fit(fit: Calibration) -> None:
    print(
        tr("Confidence fitted to {cases:,} {cases:case|cases}", cases=fit.cases),
        tr("     now   fitted  (cross-validated)"),
        sep="\n",
    )
    for name in ("solved", "precision", "calibration error"):
        print(
            *(f"{side[name]:7.1f}%" if name in side else f"{'-':>8}" for side in (fit.before, fit.after)),
            f" {FIGURES[name]}",
        )
    if fit.after["calibration error"] >= fit.before["calibration error"]:
        print(tr("The fit is no better calibrated than what is in force, so bot.yaml can stay as it is."))
    print(tr("To use the fit, put this in bot.yaml:"))
    print(_FIT.format(fit.settings))


def _passes(release: Release, cases: Sequence[LabelledCase], options: Namespace) -> bool:
    results = asyncio.run(_ask_all(release, cases, options.state))
    found = figures(results)
    print(tr("Release {id} on {count:,} {count:case|cases}", id=release.id, count=len(cases)))
    for name, value in found.items():
        print(f"{value:7.1f}%  {FIGURES[name]}")
    if confused := confusions(results):
        print(tr("Most confused"), *(f"{times:8}  {wanted} → {got}" for wanted, got, times in confused), sep="\n")
    settings = release.manifest.settings
    if options.html:
        options.html.write_text(html_report(results, release.id, settings.max_risk), "utf-8")
    if options.json:
        summary = {"release": release.id, "cases": len(cases), "figures": found}
        options.json.write_text(json.dumps(summary, indent=2) + "\n", "utf-8")
    if options.fit:
        _print_fit(fit_confidence(results, settings.confidence, settings.max_risk))
    missed = []
    if found["handled right"] < options.min_right:
        missed.append(tr("under {min_right:g}% handled right", min_right=options.min_right))
    if found["wrong answers"] > options.max_wrong:
        missed.append(tr("over {max_wrong:g}% wrong answers", max_wrong=options.max_wrong))
    print(tr("Failed: {missed:and}.", missed=missed) if missed else tr("Passed."))
    return not missed


def run(options: Namespace) -> bool:
    """Whether a limit was missed."""
    logging.disable(logging.WARNING)  # What mocked actions have to say is of no use to staff.
    is_script = options.cases.suffix.lower() in YAML_SUFFIXES
    if is_script and (options.fit or options.json):
        raise BotmuxError(tr("--fit and --json need labelled cases, in a table or JSONL, and not scripts."))
    if is_script and not options.cases.is_file():
        raise BotmuxError(tr("{path} is not a file.", path=options.cases))
    cases = [] if is_script else read_cases(options.cases)
    release = release_to_test(options.folder, options.state)
    passed = run_script(release, options.cases, options.state) if is_script else _passes(release, cases, options)
    if store := store_of(options.folder):
        store.note_test(release.manifest.content, passed)
    return not passed
