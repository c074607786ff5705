"""Serves a Bot as BotService."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from botmux.bots import Bot
from botmux.rpc.handling import handle
from botmux.rpc.host import hosting
from botmux.v1 import bot_pb2_grpc
from botmux.v1.bot_pb2 import (
    CommitRequest,
    CommitResponse,
    DescribeRequest,
    DescribeResponse,
    ProposeRequest,
    ProposeResponse,
)


class _Servicer(bot_pb2_grpc.BotServiceServicer):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    async def Describe(self, request: DescribeRequest, context: Any) -> DescribeResponse:
        return await handle(self._bot.describe(), context)

    async def Propose(self, request: ProposeRequest, context: Any) -> ProposeResponse:
        had = request.analysis.embedding.encoder
        response = await handle(self._bot.propose(request), context)
        if request.analysis.embedding.encoder != had:
            response.embedding.CopyFrom(request.analysis.embedding)
        return response

    async def Commit(self, request: CommitRequest, context: Any) -> CommitResponse:
        return await handle(self._bot.commit(request), context)


def hosting_bot(bot: Bot, host: str = "127.0.0.1", port: int = 0) -> AbstractAsyncContextManager[str]:
    return hosting(
        "botmux.v1.BotService",
        lambda server: bot_pb2_grpc.add_BotServiceServicer_to_server(_Servicer(bot), server),
        host,
        port,
    )
