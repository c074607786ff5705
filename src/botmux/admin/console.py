"""The handlers of ConsoleService."""

from botmux.admin.router import Router
from botmux.rpc.api import Api
from botmux.v1 import console_pb2


class _Handlers:
    def __init__(self, router: Router) -> None:
        self._router = router


async def console_api(router: Router) -> Api:
    return Api(console_pb2.DESCRIPTOR.services_by_name["ConsoleService"], _Handlers(router), "admin")
