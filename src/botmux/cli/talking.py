"""What `ask` and `chat` share: reaching an assistant, and printing its reply."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager

from botmux.cli.options import TESTS_ONLY, add_folder, add_state, pair
from botmux.cli.remote import EITHER, calling, is_address
from botmux.client import AsyncClient
from botmux.messages import LANGUAGE, tr
from botmux.runtime.rpc.access import first_key, tls_of
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF
from botmux.v1.router_pb2 import AskRequest, AskResponse

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def add_talking(parser: ArgumentParser) -> None:
    parser.epilog = tr("{tests_only} To a router it sends BOTMUX_API_KEY, if that is set.", tests_only=TESTS_ONLY)
    add_folder(parser, EITHER)
    parser.add_argument("--explain", action="store_true", help=tr("show each step, its result and its time"))
    parser.add_argument(
        "--meta", type=pair, action="append", default=[], metavar="NAME=VALUE", help=tr("request metadata")
    )
    add_state(parser)


@asynccontextmanager
async def asking(options: Namespace) -> AsyncIterator[Callable[[str, str], Coroutine[None, None, AskResponse]]]:
    """Yields a function of text and session id, for a running router or for a bot folder loaded here."""
    target, metadata = options.folder, dict(options.meta)

    def sendable(text: str) -> str:
        return text.encode(errors="replace").decode()

    if is_address(target):
        key = first_key("BOTMUX_API_KEY", "BOTMUX_ADMIN_KEY")
        async with AsyncClient(str(target), api_key=key, tls=tls_of(os.environ), language=LANGUAGE.get()) as client:

            async def remote(text: str, session_id: str) -> AskResponse:
                call = client.ask(sendable(text), session_id=session_id, metadata=metadata, explain=options.explain)
                with calling(target):
                    return await call

            yield remote
        return

    from botmux.runtime.wiring.assistant import open_assistant
    from botmux.runtime.wiring.current import location_of, release_to_ask

    release = release_to_ask(target, options.state)
    async with open_assistant(release, location_of(target, options.state)) as assistant:
        yield lambda text, session_id: assistant.conversations.ask(
            AskRequest(text=sendable(text), session_id=session_id, metadata=metadata, explain=options.explain)
        )


def show(response: AskResponse) -> None:
    steps = (f"  {s.milliseconds:7.2f} ms  {s.service:9}{s.name:10}{s.detail}" for s in response.steps)
    silent = tr(
        "(This session is with a person. To end that: botmux handoffs DIR --release {session_id})",
        session_id=response.session_id,
    )
    text = silent if response.outcome == OUTCOME_HANDOFF and not response.text else response.text
    print(_CONTROL.sub("", "\n".join([text, *steps])))
