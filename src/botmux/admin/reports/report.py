"""Makes a manager's report from the tallies."""

from collections import Counter, defaultdict
from itertools import pairwise

from botmux.admin.reports.names import Names
from botmux.admin.reports.scope import Scope, tallies_in
from botmux.admin.reports.waiting import count_waits
from botmux.router.policy.choices import SMALL_TALK
from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import Sql
from botmux.v1 import reports_pb2 as pb
from botmux.v1.answer_pb2 import TASK_RESULT_FINISHED, TASK_RESULT_UNSPECIFIED, TaskResult

MOST_CHANNELS = 50
# The excerpts under one heading of a document are one answer.
_RANKED_ANSWERS = f"""SELECT bot, id, name, times, liked, disliked, by_use, by_dislike FROM (
    SELECT *, ROW_NUMBER() OVER (ORDER BY bot = '{SMALL_TALK}', times DESC, bot, id) AS by_use,
        ROW_NUMBER() OVER (ORDER BY disliked DESC, times, bot, id) AS by_dislike
    FROM (
        SELECT sums.bot, MIN(sums.id) AS id, MIN(name) AS name,
            SUM(times) AS times, SUM(liked) AS liked, SUM(disliked) AS disliked
        FROM (
            SELECT name AS bot, detail AS id, SUM(times) AS times, SUM(liked) AS liked, SUM(disliked) AS disliked
            FROM {{tallies}} GROUP BY detail, name
        ) AS sums LEFT JOIN answer_names ON answer_names.bot = sums.bot AND answer_names.id = sums.id
        GROUP BY sums.bot, COALESCE(CASE WHEN sums.bot = 'reader' THEN name END, sums.id)
    ) AS answers
) AS ranked WHERE by_use <= {{most}} OR by_dislike <= {{most}}"""


def _figures(resolutions: Counter[int]) -> pb.ConversationFigures:
    asked = resolutions.total() - resolutions[pb.RESOLUTION_SMALL_TALK]
    return pb.ConversationFigures(
        conversations=resolutions.total(),
        resolutions={
            pb.Resolution.Name(pb.Resolution.ValueType(number)): times for number, times in resolutions.items()
        },
        resolved_share=resolutions[pb.RESOLUTION_RESOLVED] / asked if asked else None,
    )


async def _sums(
    sql: Sql, columns: str, kind: str, start: int, end: int, channel: str | None
) -> list[tuple[str, str, int]]:
    tallies, values = tallies_in(kind, start, end, channel)
    rows = await sql.run(f"SELECT {columns}, SUM(times) FROM {tallies} GROUP BY 1, 2", *values)
    return [(first, second, int(times)) for first, second, times in rows]


async def _tasks(sql: Sql, scope: Scope, names: Names) -> list[pb.TaskFigures]:
    tasks: dict[str, pb.TaskFigures] = {}
    sums = await _sums(sql, "name, detail", "task", scope.start, scope.end, scope.channel)
    for name, detail, times in sorted(sums, key=lambda row: (-row[2], row)):
        number, _, step = detail.partition(" ")
        result = TaskResult.ValueType(int(number))
        task = tasks.setdefault(name, pb.TaskFigures(task=name, title=names.answer("task", name, name)))
        task.started += times
        task.results[TaskResult.Name(result)] += times
        if result not in (TASK_RESULT_FINISHED, TASK_RESULT_UNSPECIFIED):
            task.steps.add(step=step, name=names.step(name, step), result=result, times=times)
    return sorted(tasks.values(), key=lambda task: (-task.started, task.task))


async def _add_answers(report: pb.GetReportResponse, sql: Sql, scope: Scope, names: Names, most: int) -> None:
    tallies, values = tallies_in("answer", scope.start, scope.end, scope.channel)
    rows, used, disliked = await sql.run(_RANKED_ANSWERS.format(tallies=tallies, most=most), *values), {}, {}
    async for bot, answer_id, logged, *amounts, by_use, by_dislike in in_slices(rows):
        answer = pb.AnswerFigures(bot=bot, id=answer_id, name=names.answer(bot, answer_id, logged))
        answer.editable = bool(names.entry(bot, answer_id))
        answer.times, answer.liked, answer.disliked = map(int, amounts)
        if by_use <= most and bot != SMALL_TALK:
            used[by_use] = answer
        if by_dislike <= most and answer.disliked:
            disliked[by_dislike] = answer
    report.most_used.extend(used[place] for place in sorted(used))
    report.most_disliked.extend(disliked[place] for place in sorted(disliked))


async def make_report(sql: Sql, scope: Scope, names: Names, most_answers: int) -> pb.GetReportResponse:
    report, whole = pb.GetReportResponse(), (scope.start, scope.end, scope.channel)
    # A statement for each period, so that none holds a connection for long.
    for start, end in pairwise(scope.edges()):
        sums = await _sums(sql, "name, detail", "resolution", start, end, scope.channel)
        report.periods.add(start=start, figures=_figures(Counter({int(name): times for name, _, times in sums})))
    total: Counter[int] = Counter()
    channels: defaultdict[str, Counter[int]] = defaultdict(Counter)
    async for channel, name, times in in_slices(await _sums(sql, "channel, name", "resolution", *whole)):
        channels[channel][int(name)] += times
        total[int(name)] += times
    waits = await count_waits(sql, scope)
    report.total.CopyFrom(_figures(total))
    report.waiting.CopyFrom(waits[None].figures())
    for channel in sorted(channels, key=lambda channel: (-channels[channel].total(), channel))[:MOST_CHANNELS]:
        report.channels.add(channel=channel, figures=_figures(channels[channel]), waiting=waits[channel].figures())
    report.tasks.extend(await _tasks(sql, scope, names))
    await _add_answers(report, sql, scope, names, most_answers)
    report.test_chats = sum(times for *_, times in await _sums(sql, "name, detail", "test", *whole))
    return report
