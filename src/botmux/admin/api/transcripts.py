"""The handlers of TranscriptService."""

from botmux.admin.api.router import Router
from botmux.admin.evaluation.kept import Kept, Served, read_kept
from botmux.admin.reports.browsing import list_transcripts
from botmux.admin.reports.fixing.fixer import Fixer
from botmux.admin.reports.names import Names
from botmux.admin.reports.scope import Scope
from botmux.admin.reports.summaries.summariser import Summariser
from botmux.admin.reports.transcript import read_transcript
from botmux.content.editing.editor import Editor
from botmux.errors import NotFoundError
from botmux.messages import tr
from botmux.runtime.lane import Lane
from botmux.runtime.rpc.api import CALLER, Api
from botmux.v1 import transcripts_pb2 as pb
from botmux.v1.answer_pb2 import Candidate

_CASES_LISTED = 50


def _shown(kept: Kept, served: Served) -> pb.KeptCase:
    case, names = served.case_of(kept), Names(served.sheets, {})
    shown = pb.KeptCase(id=kept.id, question=kept.case.text, metadata=kept.case.metadata, author=kept.author)
    shown.time, shown.retired, shown.edited = kept.time, not case, bool(kept.stamps)
    if bot := kept.case.bot:
        answer_id = (case or kept.case).id or ""
        shown.wanted.CopyFrom(Candidate(bot=bot, id=answer_id, question=names.answer(bot, answer_id, kept.name)))
    return shown


class _TranscriptHandlers:
    def __init__(self, router: Router, editor: Editor, summariser: Summariser, reading: Lane) -> None:
        self._router, self._summariser, self._reading = router, summariser, reading
        self._database, self._editor = router.stores.database, editor
        self._fixer = Fixer(router.stores, router.traffic, router.assistant.loader.edits, self._editor)
        self._fixing = Lane(tr("fixes"))

    async def list_transcripts(self, request: pb.ListTranscriptsRequest) -> pb.ListTranscriptsResponse:
        scope = Scope.of(request.scope, self._router.stores.clock())
        async with self._reading:
            counting = not request.page_token and not await self._summariser.catch_up()
            response = await list_transcripts(self._database, request, scope)
        response.counting = counting
        return response

    async def get_transcript(self, request: pb.GetTranscriptRequest) -> pb.GetTranscriptResponse:
        response = await self._transcript(request.id, served := await self._served())
        kept = await read_kept(self._database, await self._editor.history(), "session_id = $1", response.session_id)
        for turn in response.turns:
            turn.kept.extend(_shown(one, served) for turn_id, one in kept if turn_id == turn.id)
        return response

    async def fix_turn(self, request: pb.FixTurnRequest) -> pb.FixTurnResponse:
        async with self._fixing:
            turns = (await self._transcript(request.turn_id, served := await self._served())).turns
            if not (turn := next((turn for turn in turns if turn.id == request.turn_id), None)):
                raise NotFoundError(tr("the log no longer has that conversation."))
            kept, in_effect = await self._fixer.fix(request, turn, served, CALLER.get().name)
        return pb.FixTurnResponse(kept=_shown(kept, await self._served()), in_effect=in_effect)

    async def list_kept_cases(self, request: pb.ListKeptCasesRequest) -> pb.ListKeptCasesResponse:
        every, served = await read_kept(self._database, await self._editor.history()), await self._served()
        cases = [_shown(kept, served) for _, kept in every[request.offset :][:_CASES_LISTED]]
        return pb.ListKeptCasesResponse(cases=cases, total=len(every))

    async def remove_kept_case(self, request: pb.RemoveKeptCaseRequest) -> pb.RemoveKeptCaseResponse:
        async with self._fixing:
            kept = await self._fixer.remove(request.id, request.undo, CALLER.get().name)
        return pb.RemoveKeptCaseResponse(kept=_shown(kept, await self._served()))

    async def _served(self) -> Served:
        return await Served.of(self._router.release(), self._editor)

    async def _transcript(self, turn_id: str, served: Served) -> pb.GetTranscriptResponse:
        async with self._reading:
            await self._summariser.catch_up()
            return await read_transcript(self._database, turn_id, await Names.of(served))


def transcript_api(router: Router, editor: Editor, summariser: Summariser, reading: Lane) -> Api:
    handlers = _TranscriptHandlers(router, editor, summariser, reading)
    return Api(pb.DESCRIPTOR.services_by_name["TranscriptService"], handlers, "admin")
