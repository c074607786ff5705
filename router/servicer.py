"""Serves conversations as RouterService."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from botmux.router.conversation import Conversations
from botmux.rpc.handling import handle
from botmux.rpc.host import hosting
from botmux.v1 import router_pb2_grpc
from botmux.v1.router_pb2 import AskRequest, AskResponse


class _Servicer(router_pb2_grpc.RouterServiceServicer):
    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations

    async def Ask(self, request: AskRequest, context: Any) -> AskResponse:
        return await handle(self._conversations.ask(request), context)


def hosting_router(conversations: Conversations, host: str, port: int) -> AbstractAsyncContextManager[str]:
    servicer = _Servicer(conversations)
    return hosting(
        "botmux.v1.RouterService",
        lambda server: router_pb2_grpc.add_RouterServiceServicer_to_server(servicer, server),
        host,
        port,
    )
