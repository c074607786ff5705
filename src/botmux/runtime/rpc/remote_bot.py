"""A Bot in other processes."""

from botmux.runtime.bots import Bot
from botmux.runtime.rpc.replicas import Replicas
from botmux.v1 import bot_pb2
from botmux.v1.bot_pb2 import (
    CommitRequest,
    CommitResponse,
    CompleteRequest,
    CompleteResponse,
    DescribeRequest,
    DescribeResponse,
    ProposeRequest,
    ProposeResponse,
)

PROPOSE_SECONDS = 10
COMMIT_SECONDS = 90
_LOAD_SECONDS = 60
_METHODS = dict(bot_pb2.DESCRIPTOR.services_by_name["BotService"].methods_by_name)


class RemoteBot(Bot):
    """Raises UnavailableError where the call fails."""

    def __init__(self, replicas: Replicas, release: str = "") -> None:
        self._replicas, self._release = replicas, release

    async def warm_up(self) -> list[str]:
        """Has every replica load the release. Gives the release that each will answer from."""
        request = DescribeRequest(release=self._release, brief=True)
        return [told.release for told in await self._replicas.call_all(_METHODS["Describe"], request, _LOAD_SECONDS)]

    async def describe(self) -> DescribeResponse:
        request = DescribeRequest(release=self._release)
        response: DescribeResponse = await self._replicas.call(_METHODS["Describe"], request, _LOAD_SECONDS, True)
        return response

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        request.release = self._release
        response: ProposeResponse = await self._replicas.call(_METHODS["Propose"], request, PROPOSE_SECONDS, True)
        if response.HasField("embedding"):
            request.analysis.embedding.CopyFrom(response.embedding)
        return response

    async def commit(self, request: CommitRequest) -> CommitResponse:
        """Never retried automatically, since only the operator's backend knows whether a repeat is harmless."""
        request.release = self._release
        response: CommitResponse = await self._replicas.call(_METHODS["Commit"], request, COMMIT_SECONDS, False)
        return response

    async def complete(self, request: CompleteRequest) -> CompleteResponse:
        request.release = self._release
        response: CompleteResponse = await self._replicas.call(_METHODS["Complete"], request, PROPOSE_SECONDS, True)
        return response
