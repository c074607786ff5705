"""The handlers of ReportService, and the upkeep of the summaries that it shares with TranscriptService."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from botmux.admin.api.content import editor_of
from botmux.admin.api.router import Router
from botmux.admin.api.transcripts import transcript_api
from botmux.admin.evaluation.kept import Served
from botmux.admin.reports.export import exported
from botmux.admin.reports.names import Names
from botmux.admin.reports.report import make_report
from botmux.admin.reports.scope import Scope
from botmux.admin.reports.summaries.summariser import Summariser
from botmux.content.editing.editor import Editor
from botmux.errors import UnavailableError
from botmux.messages import tr
from botmux.runtime.background import repeating
from botmux.runtime.lane import Lane
from botmux.runtime.rpc.api import Api
from botmux.v1 import reports_pb2 as pb

_SUMMARISE_SECONDS = 2
_DAYS, _ANSWERS_SHOWN, _ANSWERS_EXPORTED = 30, 20, 1000


class _ReportHandlers:
    def __init__(self, router: Router, editor: Editor, summariser: Summariser, reading: Lane) -> None:
        self._router, self._summariser, self._reading, self._editor = router, summariser, reading, editor

    async def get_report(self, request: pb.GetReportRequest) -> pb.GetReportResponse:
        return await self._report(self._scope(request.scope), _ANSWERS_SHOWN)

    async def export_report(self, request: pb.ExportReportRequest) -> pb.ExportReportResponse:
        report = await self._report(scope := self._scope(request.scope), _ANSWERS_EXPORTED)
        if report.counting:
            raise UnavailableError(
                tr("the log is still being counted, so the file would be incomplete. Try again shortly.")
            )
        return await asyncio.to_thread(exported, report, scope)

    def _scope(self, asked: pb.ReportScope) -> Scope:
        return Scope.of(asked, self._router.stores.clock(), _DAYS)

    async def _report(self, scope: Scope, most_answers: int) -> pb.GetReportResponse:
        names = await Names.of(await Served.of(self._router.release(), self._editor))
        async with self._reading:
            counting = not await self._summariser.catch_up()
            report = await make_report(self._router.stores.database, scope, names, most_answers)
        report.counting = counting
        return report


@asynccontextmanager
async def report_apis(router: Router) -> AsyncIterator[list[Api]]:
    summariser = Summariser(router.stores)
    # One read at a time, so that the database keeps connections free for the turns.
    shared = router, editor_of(router), summariser, Lane(tr("reports and searches"))
    reports = Api(pb.DESCRIPTOR.services_by_name["ReportService"], _ReportHandlers(*shared), "admin")
    async with repeating("summing up the log", _SUMMARISE_SECONDS, summariser.keep_up):
        yield [reports, transcript_api(*shared)]
