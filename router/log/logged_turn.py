"""One turn as the conversation log takes it, and its masked row."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from botmux.router.log.masking import PRIVATE, masked, masked_metadata
from botmux.router.log.slot_values import SlotValues
from botmux.router.sessions.owner import Owner
from botmux.runtime.stores.database import Row, storable
from botmux.v1.answer_pb2 import Candidate, TaskProgress
from botmux.v1.router_pb2 import AskResponse

# These reply only with what the operator has published, which is about nobody.
_QUOTING_BOTS = ("faq", "chitchat", "reader")
# Any other reply is cut to this length, which bounds what a turn costs to mask.
_REPLY_CHARACTERS = 4000


@dataclass(slots=True)
class LoggedTurn:
    at: float
    owner: Owner
    side: str
    text: str
    metadata: Mapping[str, str]
    response: AskResponse
    # The one that replied. Empty where the router spoke for itself.
    bot: str
    # The session's slot values, past and present, and its user's id.
    values: Sequence[str]
    # Whether it was said to a task that had asked for something, or to a person. Then any of it may be a value.
    private: bool
    # Whether it took one of the choices of a "did you mean".
    picked: bool
    seconds: float
    progress: Sequence[TaskProgress] = ()
    is_test: bool = False

    def _masked(self) -> tuple[str, str, dict[str, str]]:
        response, is_task = self.response, self.bot == "task"
        # One character identifies nobody, and is a word of many texts.
        values = SlotValues(value for value in self.values if len(value) > 1)
        given = [value for value in response.slots.values() if value not in self.values] if is_task else []
        # A task's reply repeats slots and the backend's data. So may its question, put again after another's reply.
        if is_task or response.slots:
            reply = PRIVATE
        else:
            reply = response.text if self.bot in _QUOTING_BOTS else masked(response.text[:_REPLY_CHARACTERS], values)
        text = PRIVATE if self.private else masked(self.text, values, given)
        return text, reply, masked_metadata(self.metadata, values) if self.metadata else {}

    def row(self, user: str, mask: bool) -> Row:
        response = self.response
        best = response.candidates[0] if response.candidates else Candidate()
        text, reply, metadata = self._masked() if mask else (self.text, response.text, dict(self.metadata))
        return (
            *(response.turn_id, self.at, response.session_id, self.owner.caller, user),
            *(response.release, self.side, response.language, storable(text), storable(reply)),
            json.dumps(metadata, ensure_ascii=False) if metadata else "{}",
            *(response.outcome, self.bot, best.bot, storable(best.id), best.confidence, int(self.picked), self.seconds),
        )
