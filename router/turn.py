"""The values that a turn passes from one step to the next."""

import time
from dataclasses import dataclass, field

from botmux.content.settings.bot import Settings
from botmux.content.settings.router import HandoffWebhook
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.policy.situation import Message
from botmux.router.sessions.owner import Owner
from botmux.runtime.bots import Trace
from botmux.v1.router_pb2 import AskRequest
from botmux.v1.session_pb2 import StoredReply


@dataclass(frozen=True, slots=True)
class Turn:
    request: AskRequest
    message: Message
    session_id: str
    owner: Owner
    now: float
    # Whether it came before the reply to the last message was out.
    early: bool
    trace: Trace
    # Whether someone else could have taken the session's earlier turns: its id is guessable, and it has no user.
    is_exposed: bool
    # Whether staff are trying the assistant out.
    is_test: bool = False
    # As Caller.may_act.
    may_act: bool = True
    started: float = field(default_factory=time.perf_counter)

    @property
    def id(self) -> str:
        """The same each time that the turn is taken, and for a repeat of its request."""
        return self.request.request_id or f"{self.now}/{self.started}"

    def handoff_hook(self, settings: Settings) -> HandoffWebhook | None:
        return settings.router.handoff if self.may_act else None


@dataclass(frozen=True, slots=True)
class Finished:
    reply: StoredReply
    # None for a repeated request, which is not a turn of its own.
    logged: LoggedTurn | None = None
