"""botmux chat"""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from contextlib import AsyncExitStack, suppress

from botmux.cli.talking import add_talking, asking, show
from botmux.errors import BotmuxError
from botmux.messages import tr


def arguments(parser: ArgumentParser) -> None:
    add_talking(parser)


def run(options: Namespace) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401  (importing it gives input() editing and history)
    interactive, session_id, stack = sys.stdin.isatty(), "", AsyncExitStack()
    # Input is read between runs of the loop, so that Ctrl-C interrupts it.
    with asyncio.Runner() as runner:
        ask = runner.run(stack.enter_async_context(asking(options)))
        if interactive:
            print(tr("Type a message. Ctrl-D leaves."))
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                try:
                    response = runner.run(ask(input("> " if interactive else ""), session_id))
                except BotmuxError as error:
                    print(tr("error: {error}", error=error), file=sys.stderr)
                    continue
                session_id = response.session_id
                show(response)
        runner.run(stack.aclose())
