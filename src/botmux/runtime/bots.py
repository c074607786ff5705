"""What every bot implements, and where the built-in ones are found."""

import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from botmux.content.settings.bot import Settings
from botmux.errors import InvalidRequestError
from botmux.messages import LANGUAGE, Lazy, terms, tr, worded_in
from botmux.search.models.encoder import Encoder
from botmux.v1.answer_pb2 import Step
from botmux.v1.bot_pb2 import (
    CommitRequest,
    CommitResponse,
    CompleteRequest,
    CompleteResponse,
    DescribeResponse,
    ProposeRequest,
    ProposeResponse,
)

# In the order of building: the graph comes first because the others use its names.
BUILT_IN = ("kg", "faq", "task", "chitchat", "reader")
MAX_DESCRIBED = 3000
_NAMES = terms(Lazy("kg"), Lazy("faq"), Lazy("task"), Lazy("chitchat"), Lazy("reader"), Lazy("router"))


def bot_name(name: str) -> Lazy | str:
    """A bot's name in messages. Only the built-in ones are translated."""
    return _NAMES.get(name, name)


class Bot(Protocol):
    """BotService without the gRPC. Slow steps go through botmux.search.models.workers, never on the event loop."""

    async def describe(self) -> DescribeResponse: ...

    async def propose(self, request: ProposeRequest) -> ProposeResponse: ...

    async def commit(self, request: CommitRequest) -> CommitResponse:
        raise InvalidRequestError(tr("this bot has no actions to commit"))

    async def complete(self, request: CompleteRequest) -> CompleteResponse:
        return CompleteResponse()


@dataclass(frozen=True)
class Part:
    """One service's share of a release."""

    folder: Path
    settings: Settings
    encoder: Encoder


def load_bot(name: str, part: Part) -> Bot:
    """Imports only this bot's engine, so that a service pays for no other's libraries."""
    bot: Bot = import_module(f"botmux.services.{name}.engine").load(part)
    return bot


class Trace:
    """Times the steps of a turn, if the request asked for them."""

    def __init__(self, service: str, wanted: bool) -> None:
        self.steps: list[Step] = []
        self.wanted = wanted
        # It is sent to bots in other processes, which word their own steps.
        self.language = LANGUAGE.get() if wanted else ""
        self._service = service
        self._since = time.perf_counter()

    def step(self, name: str, detail: object = "") -> None:
        """Records what was done since the last step. The detail is worded only if the steps are wanted."""
        if self.wanted:
            now, detail = time.perf_counter(), worded_in(self.language, detail)
            self.steps.append(
                Step(service=self._service, name=name, detail=detail, milliseconds=1e3 * (now - self._since))
            )
            self._since = now
