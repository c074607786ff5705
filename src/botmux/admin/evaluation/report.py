"""The HTML report of `botmux eval`: one file, with no script and nothing fetched."""

import math
from collections.abc import Iterable, Sequence
from html import escape

from botmux.admin.evaluation.results import FIGURES, CaseResult, confusions, coverage_curve, figures
from botmux.messages import LANGUAGE, Lazy, terms, tr
from botmux.v1.answer_pb2 import Outcome

_MAX_MISSES = 500
_OUTCOMES = terms(
    Lazy("answered"), Lazy("prompted"), Lazy("clarify"), Lazy("declined"), Lazy("handoff"), Lazy("unavailable")
)
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #1c2430 }
table { border-collapse: collapse; margin-bottom: 2rem }
th, td { text-align: left; padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #dde2e8; vertical-align: top }
svg { max-width: 40rem; font-size: 12px } svg line { stroke: #dde2e8 }
polyline { fill: none; stroke: #2563c9; stroke-width: 2 } circle { fill: #2563c9 } circle.now { fill: #d9480f }
"""


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ("".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows)
    head = "".join(f"<th>{header}</th>" for header in headers)
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in (head, *lines))}</table>"


def _plot(curve: Sequence[tuple[float, float, float]], max_risk: float) -> str:
    top = 5 * math.ceil(max([1, *(wrong for _, _, wrong in curve)]) / 5)

    def at(answered: float, wrong: float) -> tuple[float, float]:
        return round(60 + 5.4 * answered, 1), round(300 - 280 * wrong / top, 1)

    parts = []
    for step in range(6):
        x, y = at(20 * step, top * step / 5)
        parts.append(
            f'<line x1="{x}" x2="{x}" y1="20" y2="300"/><text x="{x}" y="318" text-anchor="middle">{20 * step}%</text>'
        )
        parts.append(
            f'<line x1="60" x2="600" y1="{y}" y2="{y}"/>'
            f'<text x="54" y="{y + 4}" text-anchor="end">{top * step / 5:g}%</text>'
        )
    parts.append(f'<polyline points="{" ".join("{},{}".format(*at(*point[1:])) for point in curve)}"/>')
    for risk, answered, wrong in curve:
        now = risk == round(max_risk, 2)
        if now or risk in (0.05, 0.2, 0.4, 0.9):
            x, y = at(answered, wrong)
            parts.append(f'<circle class="{"now" * now}" cx="{x}" cy="{y}" r="{6 if now else 3.5}"/>')
            y += 18 if now and y < 280 else -6
            parts.append(f'<text x="{x - 9}" y="{y}" text-anchor="end">{tr("now ") * now}{risk:g}</text>')
    across, up, title = tr("cases answered"), tr("answers that are wrong"), tr("Coverage and error")
    parts.append(f'<text x="330" y="340" text-anchor="middle">{across}</text>')
    parts.append(f'<text transform="translate(14 160) rotate(-90)" text-anchor="middle">{up}</text>')
    return f'<svg viewBox="0 0 630 350" role="img" aria-label="{title}">{"".join(parts)}</svg>'


def html_report(results: Sequence[CaseResult], release: str, max_risk: float) -> str:
    misses = sorted((result for result in results if not result.right), key=lambda r: (not r.wrong, -r.best.confidence))
    rows = (
        (
            r.case.text,
            r.wanted,
            _OUTCOMES[Outcome.Name(r.reply.outcome).removeprefix("OUTCOME_").lower()],
            r.got,
            f"{r.best.confidence:.2f}",
        )
        for r in misses[:_MAX_MISSES]
    )
    title = tr("Release {id} on {count:,} {count:case|cases}", id=escape(release), count=len(results))
    meanings = tr(
        "Solved: answerable cases answered rightly. Precision: answers that are right. Helped: answerable cases"
        " solved, or offered the right choice among the first three."
    )
    dots = tr(
        "Each dot is a value of <code>max_risk</code> in bot.yaml. A lower one gives fewer answers, and fewer wrong"
        " ones."
    )
    missed = tr(
        "Misses ({shown:,} of {count:,}), the surest wrong answers first",
        shown=min(len(misses), _MAX_MISSES),
        count=len(misses),
    )
    return f"""<!doctype html>
<html lang="{LANGUAGE.get()}"><meta charset="utf-8"><title>botmux eval</title><style>{_STYLE}</style>
<h1>{title}</h1>
{_table((tr("Figure"), tr("Share")), ((FIGURES[name], f"{value:.1f}%") for name, value in figures(results).items()))}
<p>{meanings}</p>
<h2>{tr("Coverage and error")}</h2>
<p>{dots}</p>
{_plot(coverage_curve(results), max_risk)}
<h2>{tr("Most confused")}</h2>
{_table((tr("Wanted"), tr("Got"), tr("Times")), confusions(results, 20))}
<h2>{missed}</h2>
{_table((tr("Message"), tr("Wanted"), tr("Outcome"), tr("First candidate"), tr("Confidence")), rows)}
</html>
"""
