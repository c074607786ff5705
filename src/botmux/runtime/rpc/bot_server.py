"""Serves a Bot as BotService."""

from botmux.messages import LANGUAGE
from botmux.runtime.bots import Bot
from botmux.runtime.rpc.api import Api, Repeated
from botmux.v1 import bot_pb2
from botmux.v1.bot_pb2 import DescribeRequest, DescribeResponse, ProposeRequest, ProposeResponse


class BotHandlers:
    def __init__(self, bot: Bot, release: str = "") -> None:
        self._bot, self._release = bot, release
        self.commit, self.complete = bot.commit, bot.complete

    async def describe(self, request: DescribeRequest) -> DescribeResponse:
        response = DescribeResponse() if request.brief else await self._bot.describe()
        response.release = self._release
        return response

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        LANGUAGE.set(request.explain_language or "en")
        had = request.analysis.embedding.encoder
        response = await self._bot.propose(request)
        if request.analysis.embedding.encoder != had:
            response.embedding.CopyFrom(request.analysis.embedding)
        return response

    def propose_each(self) -> Repeated:
        return Repeated(self.propose)


def bot_api(handlers: object) -> Api:
    return Api(bot_pb2.DESCRIPTOR.services_by_name["BotService"], handlers, "service")
