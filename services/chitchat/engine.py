"""Makes small talk, going through an entry's replies in turn."""

from botmux.runtime.bots import Bot, Part
from botmux.search.entries.bot import EntryBot
from botmux.v1.bot_pb2 import ProposeRequest, ProposeResponse

# The state is this version byte, and the number of replies given so far.
_STATE_VERSION = b"\x01"


class ChitChat(EntryBot):
    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        turn = int.from_bytes(request.state[1:]) if request.state[:1] == _STATE_VERSION else 0
        response = await self.answer(request, turn)
        response.state = _STATE_VERSION + ((turn + 1) % 2**16).to_bytes(2)
        return response


def load(part: Part) -> Bot:
    return ChitChat("chitchat", part)
