"""`make run`: serves a bot and the examples' demo backend, and chats with it until the chat ends."""

import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

BACKEND = Path(__file__).resolve().parent.parent / "examples/backend.py"
BOTMUX = [sys.executable, "-m", "botmux"]


def main(bot: str, port: str) -> int:
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        backend = stack.enter_context(subprocess.Popen([sys.executable, BACKEND], stdin=subprocess.DEVNULL))
        stack.callback(backend.terminate)
        command = [*BOTMUX, "serve", bot, "--port", port, "--until-eof"]
        server = stack.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        assert server.stdout
        if not (announced := server.stdout.readline()):
            return 1
        print(announced, server.stdout.readline(), sep="", end="", flush=True)
        return subprocess.run([*BOTMUX, "chat", announced.split()[-1]]).returncode
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
