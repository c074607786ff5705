"""Parses the command line. A command's module is imported only when it runs."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from botmux.errors import BotmuxError
from botmux.version import VERSION

_ABOUT = """Customer-service assistants in Chinese and English.

A bot is a folder. Every file in it is optional:
  faq.csv, chitchat.csv   question,answer; rows with one id are paraphrases (also .tsv, .xlsx, .xls)
  kg.csv                  subject,relation,object
  tasks.yaml              conversations that collect slots and call a webhook
  docs/                   documents to quote from
  out_of_scope.txt        things to decline, one a line
  bot.yaml                settings

To begin: botmux init mybot && botmux chat mybot"""


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text} is not NAME=VALUE")
    return name, value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("botmux", description=_ABOUT, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", action="version", version=f"botmux {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, module: str, summary: str, more: str = "", folder: str = "the bot folder"
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}. {more}")
        added.set_defaults(module=module)
        added.add_argument("folder", metavar="DIR", type=Path, help=folder)
        return added

    fresh = "It builds first if the content changed."
    either = "a bot folder, or the HOST:PORT of a running router"

    init = command("init", "init", "make a small working bot to edit", folder="a new or empty folder")
    init.add_argument(
        "--language", choices=("en", "zh"), default="en", help="en: a lamp shop (default); zh: 社保服务台"
    )

    command("build", "build", "turn the content into a release", "If it fails, the last release stays in use.")

    serve = command("serve", "serve", "answer over gRPC", fresh, "a bot folder, or one release's folder")
    serve.add_argument("--port", type=_port, default=50051, help="default: %(default)s; 0 takes a free one")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s. There is no authentication or TLS.")
    layout = serve.add_mutually_exclusive_group()
    layout.add_argument("--split", action="store_true", help="run each bot in a process of its own")
    layout.add_argument("--only", metavar="SERVICE", help="run one alone: router, faq, kg, task, chitchat or reader")
    serve.add_argument(
        "--peer", type=_pair, action="append", default=[], metavar="BOT=HOST:PORT", help="where the router finds a bot"
    )
    serve.add_argument("--state", type=Path, metavar="FOLDER", help="where sessions are kept (default: DIR/.botmux)")
    serve.add_argument("--until-eof", action="store_true", help="stop when standard input closes")

    ask = command("ask", "ask", "ask one question", fresh, either)
    ask.add_argument("text", metavar="TEXT", help="the message")
    ask.add_argument("--json", action="store_true", help="print the whole AskResponse")
    ask.add_argument("--session", default="", metavar="ID", help="go on with this conversation")
    chat = command("chat", "chat", "talk in the terminal", f"{fresh} Ctrl-D leaves.", either)
    for talking in (ask, chat):
        talking.add_argument("--explain", action="store_true", help="show each step, its result and its time")
        talking.add_argument(
            "--meta", type=_pair, action="append", default=[], metavar="NAME=VALUE", help="request metadata"
        )

    evaluate = command(
        "eval", "evaluate", "test a bot on labelled cases", f"{fresh} Exits with 1 if a limit is missed."
    )
    evaluate.add_argument(
        "cases",
        metavar="CASES",
        type=Path,
        help="a table of question and id (empty: no answer), JSONL, or conversations in YAML",
    )
    evaluate.add_argument("--html", type=Path, metavar="FILE", help="write a report with a coverage/error plot")
    evaluate.add_argument(
        "--min-right", type=float, default=80, metavar="PERCENT", help="cases handled right (default: %(default)s)"
    )
    evaluate.add_argument(
        "--max-wrong", type=float, default=10, metavar="PERCENT", help="wrong answers (default: %(default)s)"
    )

    actions = command("actions", "actions", "list the actions that failed, or whose outcome is unknown")
    actions.add_argument("--all", action="store_true", help="also those that are done, rejected or resolved")
    actions.add_argument("--resolve", metavar="KEY", help="take one off the list, once it has been dealt with")
    handoffs = command("handoffs", "handoffs", "list the sessions that wait for a person, or release one")
    handoffs.add_argument(
        "--release", metavar="SESSION", help="let the bot answer it again; DIR may then be a router's HOST:PORT"
    )
    for listing in (actions, handoffs):
        listing.add_argument("--json", action="store_true", help="one JSON object a line")
        listing.add_argument("--state", type=Path, metavar="FOLDER", help="as given to serve (default: DIR/.botmux)")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if options.module != "build":
        # A turn's matrices are tiny: a pool of spinning threads would cost more CPU than it saves.
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(name, "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        return int(import_module(f"botmux.cli.{options.module}").run(options) or 0)
    except (BotmuxError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
