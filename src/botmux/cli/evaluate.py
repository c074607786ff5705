"""botmux eval"""

import asyncio
import json
import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from botmux.admin.evaluation.calibration import Calibration, fit_confidence
from botmux.admin.evaluation.cases import LabelledCase, read_cases
from botmux.admin.evaluation.dry_run import results_of
from botmux.admin.evaluation.kept import cases_under, kept_at
from botmux.admin.evaluation.promotion import cases_of
from botmux.admin.evaluation.report import html_report
from botmux.admin.evaluation.results import FIGURES, CaseResult, confusions, figures
from botmux.admin.evaluation.sandbox import sandbox
from botmux.admin.evaluation.scripts import read_script, run_script
from botmux.cli.options import TESTS_ONLY, add_folder, add_state, number
from botmux.cli.printing import print_line
from botmux.content.files.yaml_files import YAML_SUFFIXES
from botmux.errors import BotmuxError, warn
from botmux.messages import tr
from botmux.runtime.release.store import Release, bot_folder_of
from botmux.runtime.wiring.current import location_of, release_to_test, store_of, to_publish

_FIT = "confidence:\n  scale: {0.scale:g}\n  shift: {0.shift:g}"


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr("{tests_only} Exits with 1 if a limit is missed.", tests_only=TESTS_ONLY)
    add, percent = parser.add_argument, number(0, 100)
    add_folder(parser)
    about = tr("a table of question and id (empty: no answer), JSONL, or YAML (default: the cases in DIR/tests/)")
    # With nargs="?", argparse would refuse it after an option.
    add("cases", metavar="[CASES]", type=Path, help=about).required = False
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


@dataclass(frozen=True)
class _Results:
    filed: list[CaseResult]
    kept: list[CaseResult]
    # The kept cases, as the bot judged them before they were fixed.
    estimated: list[CaseResult]
    retired: int


async def _ask_all(release: Release, cases: Sequence[LabelledCase], state: Path | None) -> _Results:
    async with sandbox(release, state) as assistant:
        log, deployment = assistant.loader.edits, assistant.conversations.traffic.stable
        every = await kept_at(location_of(bot_folder_of(release.root), state), log.edits)
        kept = [(one, case) for one, case in zip(every, await cases_under(release, log, every), strict=True) if case]
        return _Results(
            await results_of(deployment, cases),
            await results_of(deployment, [case for _, case in kept]),
            [one.as_estimated(release.manifest.settings.confidence) for one, _ in kept],
            len(every) - len(kept),
        )


def _print_figures(results: Sequence[CaseResult], release: Release) -> None:
    print(tr("Release {id} on {count:,} {count:case|cases}", id=release.id, count=len(results)))
    for name, value in figures(results).items():
        print(f"{value:7.1f}%  {FIGURES[name]}")
    if confused := confusions(results):
        print(tr("Most confused"), *(f"{times:8}  {wanted} → {got}" for wanted, got, times in confused), sep="\n")


def _print_kept(results: _Results) -> None:
    """Kept cases are reported separately. Most are stored questions by now, so they would inflate the figures."""
    if kept := results.kept:
        right = sum(result.right for result in kept)
        print(tr("Kept from conversations: {right:,} of {count:,} handled right", right=right, count=len(kept)))
    for miss in (result for result in kept if not result.right):
        print_line(f"  {miss.case.text} → {miss.got if miss.answered else tr('(no answer)')}")
    if results.retired:
        print(tr("Kept, and not run since the entry is gone or has expired: {count:,}", count=results.retired))


def _limits_missed(results: Sequence[CaseResult], options: Namespace) -> list[str]:
    found, missed = figures(results), []
    if found["handled right"] < options.min_right:
        missed.append(tr("under {min_right:g}% handled right (--min-right)", min_right=options.min_right))
    if found["wrong answers"] > options.max_wrong:
        missed.append(tr("over {max_wrong:g}% wrong answers (--max-wrong)", max_wrong=options.max_wrong))
    return missed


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
    results, settings = asyncio.run(_ask_all(release, cases, options.state)), release.manifest.settings
    if not (results.filed or results.kept):
        raise BotmuxError(tr("there are no test cases. Name a file of them, put one in tests/, or fix a logged turn."))
    if results.filed:
        _print_figures(results.filed, release)
    _print_kept(results)
    if options.html:
        options.html.write_text(html_report(results.filed or results.kept, release.id, settings.max_risk), "utf-8")
    if options.json:
        summary = {"release": release.id, "cases": len(cases), "figures": figures(results.filed)}
        if results.kept:
            summary["kept"] = {"cases": len(results.kept), "figures": figures(results.kept)}
        options.json.write_text(json.dumps(summary, indent=2) + "\n", "utf-8")
    if options.fit:
        _print_fit(fit_confidence([*results.filed, *results.estimated], settings.confidence, settings.max_risk))
    missed = _limits_missed(results.filed, options) if results.filed else []
    if results.kept and (of_kept := _limits_missed(results.kept, options)):
        missed.append(tr("{missed:and} among the kept cases", missed=of_kept))
    print(tr("Failed: {missed:and}.", missed=missed) if missed else tr("Passed."))
    return not missed


def run(options: Namespace) -> bool:
    """Whether a limit was missed."""
    logging.disable(logging.WARNING)  # What mocked actions have to say is of no use to staff.
    is_script = options.cases and options.cases.suffix.lower() in YAML_SUFFIXES
    if is_script and (options.fit or options.json):
        raise BotmuxError(tr("--fit and --json need labelled cases, in a table or JSONL, and not scripts."))
    if is_script and options.html:
        warn(tr("--html needs labelled cases, so no report is written for a script."))
    # Both are read first, so that a fault in them does not wait for a build.
    script = read_script(options.cases) if is_script else None
    cases = [] if is_script else read_cases(options.cases) if options.cases else cases_of(options.folder)
    release = release_to_test(options.folder, options.state)
    passed = run_script(release, script, options.state) if script else _passes(release, cases, options)
    if store := store_of(options.folder):
        store.note_test(release.manifest.content, passed)
        if (state := store.state()).failed == release.manifest.content:
            note = tr(
                "These files have failed a test, so botmux serve will keep release {id} until you mend them. {advice}",
                id=state.current.id,
                advice=to_publish(options.folder),
            )
            print(note)
    return not passed
