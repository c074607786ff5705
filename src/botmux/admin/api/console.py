"""The handlers of ConsoleService."""

import asyncio
from pathlib import Path

from botmux.admin.api.router import Router
from botmux.admin.publishing.admin_only import content_folder
from botmux.admin.publishing.drafts import StoredDraft
from botmux.admin.publishing.enrichment import StoredEnrichment
from botmux.admin.publishing.files import present_files, read_file, replaced_files
from botmux.admin.publishing.jobs import Publisher, obstacle
from botmux.admin.reports.diagrams import task_diagram
from botmux.admin.reports.documents import get_document, list_documents
from botmux.admin.reports.traffic import count_traffic
from botmux.errors import NotFoundError
from botmux.messages import tr
from botmux.runtime.release.files import checksum
from botmux.runtime.release.store import ReleaseStore, bot_folder_of, is_release
from botmux.runtime.rpc.api import CALLER, Api
from botmux.v1 import console_pb2 as pb
from botmux.v1.router_pb2 import AskRequest, AskResponse
from botmux.v1.sheets_pb2 import GetSheetRequest, GetSheetResponse
from botmux.version import VERSION


def _sheet_page(root: Path, release_id: str, request: GetSheetRequest) -> GetSheetResponse:
    from botmux.content.sheets.browsing import sheet_page  # The spreadsheet libraries are slow to import.

    if (page := sheet_page(root, request)).file:
        served = content_folder(ReleaseStore(root), release_id)
        # A release of an earlier botmux has no copy of its content.
        page.unpublished = served.is_dir() and not (
            (served / page.file).is_file() and checksum(served / page.file) == checksum(root / page.file)
        )
    return page


class _ConsoleHandlers:
    def __init__(self, router: Router) -> None:
        self._router, self._root = router, router.folder
        self._publisher = Publisher(router.folder, router.location.folder)

    async def get_overview(self, request: pb.GetOverviewRequest) -> pb.GetOverviewResponse:
        stable = self._router.traffic.stable
        return pb.GetOverviewResponse(
            name=bot_folder_of(self._root).resolve().name,
            version=VERSION,
            release=stable.release,
            built=self._router.release().built,
            bots=stable.bots,
            log_days=self._router.stores.log.policy.days,
            obstacle=obstacle(self._root),
        )

    async def ask_as_test(self, request: AskRequest) -> AskResponse:
        return await self._router.assistant.conversations.ask(request, CALLER.get().name, is_test=True)

    async def get_traffic(self, request: pb.GetTrafficRequest) -> pb.GetTrafficResponse:
        stores = self._router.stores
        await stores.log.flush()
        return await count_traffic(stores.database, request, stores.clock())

    async def get_task_diagram(self, request: pb.GetTaskDiagramRequest) -> pb.GetTaskDiagramResponse:
        release = self._router.release()
        if "task" not in release.manifest.parts:
            return pb.GetTaskDiagramResponse()
        return await asyncio.to_thread(lambda: task_diagram(release.part("task"), request))

    async def list_files(self, request: pb.ListFilesRequest) -> pb.ListFilesResponse:
        if is_release(self._root):
            return pb.ListFilesResponse()
        files, replaced = [await asyncio.to_thread(listing, self._root) for listing in (present_files, replaced_files)]
        return pb.ListFilesResponse(files=files, replaced=replaced)

    async def read_file(self, request: pb.ReadFileRequest) -> pb.ReadFileResponse:
        if is_release(self._root):
            raise NotFoundError(tr("this router serves one release's folder, which has no content files"))
        content = await asyncio.to_thread(read_file, self._root, request.name, request.replaced_by)
        return pb.ReadFileResponse(content=content)

    async def get_sheet(self, request: GetSheetRequest) -> GetSheetResponse:
        if is_release(self._root):
            return GetSheetResponse()
        return await asyncio.to_thread(_sheet_page, self._root, self._router.traffic.stable.release, request)

    async def list_documents(self, request: pb.ListDocumentsRequest) -> pb.ListDocumentsResponse:
        return await asyncio.to_thread(list_documents, self._router.release(), request)

    async def get_document(self, request: pb.GetDocumentRequest) -> pb.GetDocumentResponse:
        return await asyncio.to_thread(get_document, self._router.release(), request)

    async def create_draft(self, request: pb.CreateDraftRequest) -> pb.CreateDraftResponse:
        return pb.CreateDraftResponse(draft=await self._publisher.preview(request, self._router.canary_release))

    async def publish_draft(self, request: pb.PublishDraftRequest) -> pb.PublishDraftResponse:
        draft = await asyncio.to_thread(self._publisher.publish, request, self._router.canary_release)
        return pb.PublishDraftResponse(draft=draft)

    async def get_draft(self, request: pb.GetDraftRequest) -> pb.GetDraftResponse:
        draft = await asyncio.to_thread(StoredDraft.named(self._root, request.id).status)
        if draft.state == pb.DRAFT_STATE_PUBLISHED:
            await self._router.rollout.follow_release()
        return pb.GetDraftResponse(draft=draft)

    async def start_enrichment(self, request: pb.StartEnrichmentRequest) -> pb.StartEnrichmentResponse:
        await asyncio.to_thread(self._publisher.enrich)
        return pb.StartEnrichmentResponse()

    async def stop_enrichment(self, request: pb.StopEnrichmentRequest) -> pb.StopEnrichmentResponse:
        await asyncio.to_thread(StoredEnrichment(self._root).stop)
        return pb.StopEnrichmentResponse()

    async def get_enrichment(self, request: pb.GetEnrichmentRequest) -> pb.GetEnrichmentResponse:
        return await asyncio.to_thread(StoredEnrichment(self._root).status, request.with_files)


async def console_api(router: Router) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["ConsoleService"], _ConsoleHandlers(router), "admin")
