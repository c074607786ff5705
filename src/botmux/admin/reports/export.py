"""Writes a report as one CSV file: its tables one under another, each below its title."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from botmux.admin.reports.names import TASK_RESULTS
from botmux.admin.reports.scope import Scope
from botmux.messages import Lazy, tr
from botmux.runtime.bots import bot_name
from botmux.v1 import answer_pb2 as answer
from botmux.v1 import reports_pb2 as pb

Cells = Sequence[object]

_RESOLUTIONS = {
    pb.RESOLUTION_RESOLVED: Lazy("Resolved"),
    pb.RESOLUTION_HANDED_OFF: Lazy("Handed off"),
    pb.RESOLUTION_UNANSWERED: Lazy("Unanswered"),
    pb.RESOLUTION_DISLIKED: Lazy("Disliked"),
    pb.RESOLUTION_ABANDONED: Lazy("Task abandoned"),
    pb.RESOLUTION_SMALL_TALK: Lazy("Only small talk"),
}
_CONVERSATIONS = (Lazy("Conversations"), Lazy("Resolved without a person"), *_RESOLUTIONS.values())
_WAITING = (
    *(Lazy("Taken by an agent"), Lazy("Still waiting"), Lazy("Not taken")),
    *(Lazy("Median wait (seconds)"), Lazy("90% taken within (seconds)")),
)


def _conversations(figures: pb.ConversationFigures) -> Cells:
    share = f"{figures.resolved_share:.1%}" if figures.HasField("resolved_share") else ""
    return figures.conversations, share, *(figures.resolutions.get(pb.Resolution.Name(one), 0) for one in _RESOLUTIONS)


def _waiting(figures: pb.WaitingFigures) -> Cells:
    seconds = (round(figures.median_seconds), round(figures.p90_seconds)) if figures.taken else ("", "")
    return figures.taken, figures.waiting, figures.missed, *seconds


def _table(title: str, header: Cells, rows: Iterable[Cells]) -> Iterator[Cells]:
    yield from ((), (title,), header, *rows)


def _answers(title: str, answers: Iterable[pb.AnswerFigures]) -> Iterator[Cells]:
    header = tr("Question"), tr("Bot"), tr("Times given"), tr("Thumbs up"), tr("Thumbs down")
    return _table(title, header, ((a.name, bot_name(a.bot), a.times, a.liked, a.disliked) for a in answers))


def _rows(report: pb.GetReportResponse, scope: Scope) -> Iterator[Cells]:
    everyone, nameless = tr("All channels"), tr("No channel")
    form = "%Y-%m-%d %H:%M" if scope.first == scope.last else "%Y-%m-%d"
    yield scope.first, scope.last, scope.zone, everyone if scope.channel is None else scope.channel or nameless
    channels = [(one.channel or nameless, one.figures, one.waiting) for one in report.channels]
    channels += [(everyone, report.total, report.waiting)] * (scope.channel is None)
    yield from _table(
        tr("By channel"),
        (tr("Channel"), *_CONVERSATIONS, *_WAITING),
        ((name, *_conversations(figures), *_waiting(waiting)) for name, figures, waiting in channels),
    )
    yield from _table(
        tr("Over time"),
        (tr("Date"), *_CONVERSATIONS),
        ((f"{datetime.fromtimestamp(p.start, scope.zone):{form}}", *_conversations(p.figures)) for p in report.periods),
    )
    yield from _table(
        tr("Tasks"),
        (tr("Task"), tr("Begun"), *TASK_RESULTS.values()),
        (
            (t.title, t.started, *(t.results.get(answer.TaskResult.Name(r), 0) for r in TASK_RESULTS))
            for t in report.tasks
        ),
    )
    yield from _table(
        tr("Where tasks stop"),
        (tr("Task"), tr("Step"), tr("Result"), tr("Times")),
        (
            (task.title, step.name, TASK_RESULTS[step.result], step.times)
            for task in report.tasks
            for step in task.steps
        ),
    )
    yield from _answers(tr("Most used answers"), report.most_used)
    yield from _answers(tr("Most disliked answers"), report.most_disliked)


def exported(report: pb.GetReportResponse, scope: Scope) -> pb.ExportReportResponse:
    # The spreadsheet libraries are slow to import, and most servers never export.
    from botmux.content.files.writing import table_bytes

    header = tr("First day"), tr("Last day"), tr("Time zone"), tr("Channel")
    data = table_bytes(".csv", header, ([str(cell) for cell in row] for row in _rows(report, scope)))
    return pb.ExportReportResponse(name=f"report-{scope.first}-{scope.last}.csv", data=data)
