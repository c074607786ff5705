"""Serves conversations as RouterService."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from typing import Any

from botmux.router.conversation import Conversations
from botmux.router.converse import converse
from botmux.rpc.handling import handle
from botmux.rpc.host import hosting
from botmux.v1 import router_pb2_grpc
from botmux.v1.router_pb2 import (
    AskRequest,
    AskResponse,
    ConverseRequest,
    ConverseResponse,
    ReleaseSessionRequest,
    ReleaseSessionResponse,
)


class _Servicer(router_pb2_grpc.RouterServiceServicer):
    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations

    async def Ask(self, request: AskRequest, context: Any) -> AskResponse:
        return await handle(self._conversations.ask(request), context)

    async def Converse(self, request_iterator: Any, context: Any) -> AsyncIterator[ConverseResponse]:
        events: AsyncIterator[ConverseRequest] = request_iterator
        responses = converse(self._conversations, events)
        while response := await handle(anext(responses, None), context):
            yield response

    async def ReleaseSession(self, request: ReleaseSessionRequest, context: Any) -> ReleaseSessionResponse:
        return ReleaseSessionResponse(released=await handle(self._conversations.release(request.session_id), context))


def hosting_router(conversations: Conversations, host: str, port: int) -> AbstractAsyncContextManager[str]:
    servicer = _Servicer(conversations)
    return hosting(
        "botmux.v1.RouterService",
        lambda server: router_pb2_grpc.add_RouterServiceServicer_to_server(servicer, server),
        host,
        port,
    )
