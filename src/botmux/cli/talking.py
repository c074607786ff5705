"""What `ask` and `chat` share: reaching an assistant, and printing its reply."""

import re
from argparse import Namespace
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager

from botmux.cli.remote import answered, is_address
from botmux.client import AsyncClient
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF
from botmux.v1.router_pb2 import AskRequest, AskResponse

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@asynccontextmanager
async def asking(options: Namespace) -> AsyncIterator[Callable[[str, str], Coroutine[None, None, AskResponse]]]:
    """Yields a function of text and session id, for a running router or for a bot folder loaded here."""
    target, metadata = options.folder, dict(options.meta)

    def sendable(text: str) -> str:
        return text.encode(errors="replace").decode()

    if is_address(target):
        async with AsyncClient(str(target)) as client:

            async def remote(text: str, session_id: str) -> AskResponse:
                call = client.ask(sendable(text), session_id=session_id, metadata=metadata, explain=options.explain)
                return await answered(target, call)

            yield remote
        return

    from botmux.app.assistant import assistant
    from botmux.app.current import current_release
    from botmux.release.store import WORK_FOLDER

    release = current_release(target)
    async with assistant(release, target / WORK_FOLDER if target != release.folder else None) as conversations:
        yield lambda text, session_id: conversations.ask(
            AskRequest(text=sendable(text), session_id=session_id, metadata=metadata, explain=options.explain)
        )


def show(response: AskResponse) -> None:
    steps = (f"  {s.milliseconds:7.2f} ms  {s.service:9}{s.name:10}{s.detail}" for s in response.steps)
    silent = f"(This session is with a person. To end that: botmux handoffs DIR --release {response.session_id})"
    text = silent if response.outcome == OUTCOME_HANDOFF and not response.text else response.text
    print(_CONTROL.sub("", "\n".join([text, *steps])))
