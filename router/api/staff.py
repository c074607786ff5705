"""The handlers of StaffService. The commands for staff call them too, when they are given a folder."""

from botmux.router.api.limits import check_named
from botmux.router.handoff.transfer import waiting
from botmux.router.stores import Stores
from botmux.runtime.rpc.api import Api
from botmux.v1 import staff_pb2 as pb


class Staff:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    async def list_handoffs(self, request: pb.ListHandoffsRequest) -> pb.ListHandoffsResponse:
        return pb.ListHandoffsResponse(sessions=await waiting(self._stores))

    async def forget(self, request: pb.ForgetRequest) -> pb.ForgetResponse:
        if request.HasField("user_id"):
            check_named(user_id=request.user_id)
            return pb.ForgetResponse(files_cleared=await self._stores.forget.user(request.user_id, None))
        check_named(session_id=request.session_id)
        return pb.ForgetResponse(files_cleared=await self._stores.forget.session(request.session_id, None))


def staff_api(stores: Stores) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["StaffService"], Staff(stores), "admin")
