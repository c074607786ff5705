"""The handlers of ContentService."""

from botmux.admin.router import Router
from botmux.rpc.api import Api
from botmux.v1 import content_pb2


class _Handlers:
    def __init__(self, router: Router) -> None:
        self._router = router

    async def list_entries(self, request: object) -> None:
        raise NotImplementedError

    get_entry = add_entry = change_entry = delete_entry = list_edits = undo_edit = list_entries
    list_clashes = resolve_clash = export_entries = list_entries


async def content_api(router: Router) -> Api:
    return Api(content_pb2.DESCRIPTOR.services_by_name["ContentService"], _Handlers(router), "admin")
