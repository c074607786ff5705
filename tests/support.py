"""Builds bots for tests."""

import asyncio
import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import AsyncExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from botmux.building.build import build
from botmux.building.context import BuildContext
from botmux.building.encoders import default_encoder
from botmux.building.training.model_cache import exported
from botmux.building.vectors import VectorCache
from botmux.content.files.folder import BotFolder
from botmux.content.files.yaml_files import read_yaml
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, Settings
from botmux.language.analysis import Analyzer
from botmux.language.detection import languages_of
from botmux.language.rewriting import Rewriter
from botmux.router.building.verifier import write_verifier
from botmux.router.policy.features import options_of
from botmux.router.policy.verifier import Verifier
from botmux.runtime.bots import Part, Trace, load_bot
from botmux.runtime.rpc.bot_server import BotHandlers, bot_api
from botmux.runtime.rpc.host import Listener, hosting
from botmux.runtime.wiring.assistant import open_assistant
from botmux.runtime.wiring.deployments import Layout
from botmux.search.models.encoder import Encoder
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED
from botmux.v1.bot_pb2 import ProposeRequest, ProposeResponse
from botmux.v1.router_pb2 import AskRequest

ROOT = Path(__file__).resolve().parent.parent
TINY_FAQ = {
    "postage": ("Who pays for return postage?", "We do."),
    "delivery": ("How long does delivery take?", "Three days."),
    "password": ("How do I reset my password?", "Use the link."),
    "hours": ("When is the shop open?", "Nine to five."),
}


def faq_sheet(entries):
    return "id,question,answer\n" + "".join(f"{name},{asked},{answer}\n" for name, (asked, answer) in entries.items())


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def build_context(work, *languages):
    """For one step of a build, with the stock encoder of these languages."""
    encoder = Encoder(exported("encoder", MULTILINGUAL_ENCODER if "zh" in languages else ENGLISH_ENCODER, work, print))
    vectors = VectorCache(work / "cache", encoder, print)
    return BuildContext(work, Settings(languages=languages), encoder, vectors, Rewriter({}), tuple, print, work)


class LoneBot:
    """One service, built from `root` into `work` and asked with no router but its verifier."""

    def __init__(self, name, root, work, names=()):
        self.warnings = []
        folder = BotFolder(root, self.warnings.append)
        settings = read_yaml(folder, root / "bot.yaml", Settings).value if (root / "bot.yaml").exists() else Settings()
        content = __import__(f"botmux.services.{name}.builder", fromlist=["read"]).read(folder, settings)
        languages = settings.languages or languages_of(content.texts())
        settings = settings.model_copy(update={"languages": languages})
        model = settings.encoder or default_encoder(settings, {name: content})
        self.name, self.settings = name, settings.model_copy(update={"encoder": model})
        self.encoder = encoder = Encoder(exported("encoder", model, root, print))
        rewriter = Rewriter(settings.synonyms)
        self.out = work / name
        self.out.mkdir(parents=True, exist_ok=True)
        vectors = VectorCache(work / "cache", encoder, print)
        self._context = BuildContext(self.out, self.settings, encoder, vectors, rewriter, lambda: names, print, root)
        self.report = content.build(self._context)
        self.bot = load_bot(name, Part(self.out, self.settings, encoder))
        self.analyzer = Analyzer(languages, rewriter)

    def request(self, text, **fields):
        return ProposeRequest(analysis=self.analyzer.analyse(text), **fields)

    @cached_property
    def _verifier(self):
        write_verifier(folder := self.out.with_name(f"{self.name}-verifier"), self._context)
        return Verifier(folder, self.settings)

    def propose(self, text, **fields):
        """The proposal for the candidate that the verifier accepts, or a refusal. Candidates have its probabilities."""
        return asyncio.run(self._verified(self.request(text, **fields)))

    async def _verified(self, request):
        proposal = await self.bot.propose(request)
        if request.chosen or proposal.continues:
            return proposal
        options = list(options_of(self.name, proposal, 1))
        ranked = await self._verifier.verify(request.analysis.query, options, {}, Trace("", False))
        candidates, best = [one.candidate() for one in ranked], ranked and ranked[0]
        if not best or best.probability < 1 - self.settings.max_risk or best.option.evidence.offer_only:
            return ProposeResponse(outcome=OUTCOME_DECLINED, candidates=candidates, steps=proposal.steps)
        if proposal.outcome == OUTCOME_CLARIFY:
            return proposal
        if proposal.outcome == OUTCOME_DECLINED or best.option is not options[0]:
            request.chosen = candidates[0].id
            proposal = await self.bot.propose(request)
        del proposal.candidates[:]
        proposal.candidates.extend(candidates)
        return proposal


class Talk:
    """A whole assistant in this process, and one conversation after another with it."""

    def __init__(self, release, peers=None, location=None):
        self.runner, self._stack = asyncio.Runner(), AsyncExitStack()
        opening = open_assistant(release, location, Layout(peers or {}))
        self.assistant = self.runner.run(self._stack.enter_async_context(opening))

    def ask(self, text, **fields):
        return self.runner.run(self.assistant.conversations.ask(AskRequest(text=text, **fields)))

    def __call__(self, *texts, **fields):
        """The replies to these messages, sent in one new session."""
        session_id = uuid.uuid4().hex
        return [self.ask(text, session_id=session_id, **fields) for text in texts]

    def close(self):
        self.runner.run(self._stack.aclose())
        self.runner.close()


def built(root, files):
    return build(write_files(root, files), lambda line: None, lambda line: None)


def botmux(*arguments, stdin="", env=None):
    command = [sys.executable, "-m", "botmux", *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=600, env=environment)


@contextmanager
def serving(*arguments, env=None, stderr=None):
    """Yields the process of `botmux serve` on free ports, with its gRPC `address` and, for a router, its `url`."""
    command = [sys.executable, "-m", "botmux", "serve", "--port", "0", "--until-eof", *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    with subprocess.Popen(command, text=True, env=os.environ | (env or {}), **pipes) as process:
        service, *_, process.address = process.stdout.readline().split()
        if service in ("botmux", "router"):
            process.url = process.stdout.readline().split()[-1]
        yield process


def eventually(check, seconds=60):
    """The first true result. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return result


def hosting_bot(bot, listener=None):
    return hosting([bot_api(BotHandlers(bot))], listener or Listener())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def alike(reply):
    """A reply without what is new on every turn."""
    reply.ClearField("turn_id")
    return reply
