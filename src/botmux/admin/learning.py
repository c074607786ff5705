"""The handlers of LearningService."""

from botmux.admin.router import Router
from botmux.rpc.api import Api
from botmux.v1 import learning_pb2


class _Handlers:
    def __init__(self, router: Router) -> None:
        self._router = router

    async def list_gaps(self, request: object) -> None:
        raise NotImplementedError

    answer_gap = dismiss_gap = list_suggestions = accept_suggestions = dismiss_suggestions = list_gaps


async def learning_api(router: Router) -> Api:
    return Api(learning_pb2.DESCRIPTOR.services_by_name["LearningService"], _Handlers(router), "admin")
