"""Parses the command line. A command's module is imported only when it is named."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from botmux.errors import BotmuxError
from botmux.messages import Lazy, preferred_language, speaking, tr
from botmux.version import VERSION

_ABOUT = Lazy("""Customer-service assistants in Chinese and English.

A bot is a folder. Every file in it is optional:
  faq.csv, chitchat.csv   question,answer; rows with one id are paraphrases (also .tsv, .xlsx, .xls)
  kg.csv                  subject,relation,object
  tasks.yaml              conversations that collect slots and call a webhook
  docs/                   documents to quote from
  out_of_scope.txt        things to decline, one a line
  bot.yaml                settings

To begin: botmux init mybot && botmux chat mybot""")

# Each command's module, which has `arguments(parser)` and `run(options)`, and its summary.
_COMMANDS = {
    "init": ("init", Lazy("make a small working bot to edit")),
    "import": ("importing", Lazy("make a bot from a help centre on the web, a Rasa project or QnA Maker's files")),
    "enrich": ("enrich", Lazy("have an LLM write customers' wordings for the content")),
    "build": ("build", Lazy("turn the content into a release")),
    "pack-models": ("pack_models", Lazy("pack the models, to build on a machine with no network")),
    "serve": ("serve", Lazy("answer over gRPC and HTTP, with a web console")),
    "ask": ("ask", Lazy("ask one question")),
    "chat": ("chat", Lazy("talk in the terminal")),
    "eval": ("evaluate", Lazy("test a bot on labelled cases")),
    "gaps": ("gaps", Lazy("group the questions that got no good answer into topics")),
    "export": ("export", Lazy("write the content, with its live edits, as sheets")),
    "diff": ("diff", Lazy("show which answers differ between two releases")),
    "releases": ("releases", Lazy("list the releases, or go back to one")),
    "upgrade": ("upgrade", Lazy("rebuild the releases for this version of botmux")),
    "canary": ("canary", Lazy("start, show, promote or abort a canary")),
    "actions": ("actions", Lazy("list the actions that failed, or whose outcome is unknown")),
    "handoffs": ("handoffs", Lazy("list the sessions that wait for a person, or release one")),
    "accounts": ("accounts", Lazy("add, list, change or remove the staff's accounts")),
    "forget": ("forget", Lazy("delete all that a session or a user left")),
}


def _parser(named: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "botmux", description=str(_ABOUT), formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"botmux {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module_name, summary) in _COMMANDS.items():
        said = str(summary)
        command = commands.add_parser(
            name, help=said, description=tr("{sentence}.", sentence=said[0].upper() + said[1:])
        )
        if name == named:
            module = import_module(f"botmux.cli.{module_name}")
            module.arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    locale = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    with speaking(preferred_language(locale)):
        return _run(arguments)


def _run(arguments: Sequence[str] | None) -> int:
    named = "".join((sys.argv[1:] if arguments is None else arguments)[:1])
    if named not in ("build", "upgrade", "pack-models"):
        # A turn's matrices are tiny: a pool of spinning threads would cost more CPU than it saves.
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(name, "1")
    # A build often shares its cores with a server, and PyTorch's threads would spin while they wait for each other.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    options = _parser(named).parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        return int(options.run(options) or 0)
    except (BotmuxError, OSError) as error:
        print(tr("error: {error}", error=error), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
