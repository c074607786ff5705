"""The handlers of LearningService."""

from botmux.admin.router import Router
from botmux.rpc.api import Api
from botmux.v1 import learning_pb2


class _Handlers:
    def __init__(self, router: Router) -> None:
        self._router = router


async def learning_api(router: Router) -> Api:
    return Api(learning_pb2.DESCRIPTOR.services_by_name["LearningService"], _Handlers(router), "admin")
