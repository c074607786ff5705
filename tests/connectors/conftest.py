"""A small shop in both languages, and routers that serve it on the public port and share their stores."""

import asyncio
import threading
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
from connectors.stand_ins import Chatwoot, Shop, WeChat
from support import Talk, built

from botmux.channels.listener import hosting_channels
from botmux.content.settings.router import RouterSettings
from botmux.router.api.conversations import Conversations
from botmux.router.canary.traffic import Traffic
from botmux.router.log.turns import LogPolicy
from botmux.router.stores import open_stores
from botmux.runtime.rpc.access import Access
from botmux.runtime.rpc.gate import Gate
from botmux.runtime.rpc.host import Listener
from botmux.runtime.stores.location import Location

TASKS = """
tasks:
  boxes:
    examples: [I want to buy boxes, get me some packing boxes, 我要买纸箱]
    slots:
      size: {type: choice, values: [small, large], ask: {en: "Which size?", zh: 要什么尺寸？}}
      count: {type: number, integer: true, ask: {en: "How many?", zh: 要几个？}}
      label: {ask: {en: "What shall we print on them?", zh: 印什么字？}}
    action: {url: "URL/boxes", timeout: 20}
    reply: {en: "Ordered: {reference}.", zh: "已下单：{reference}。"}
  complain: {examples: [I have a complaint], steps: [{say: That is for our staff.}, handoff]}
"""
TERMS = "".join(f"第{number}条：本店商品售出后七天内可以退换，运费由本店承担。" for number in range(1, 41))
FAQ = f"""id,question,answer,follow ups
hours,When are you open?,We open **9 to 5**. See [our page](https://example.com/hours).,delivery;terms
delivery,How long does delivery take?,Three days.,
postage,运费谁出,运费由本店承担。,
terms,退换货条款是什么,{TERMS},
"""


@pytest.fixture(scope="session")
def stand_ins():
    with Shop().running() as shop, Chatwoot().running() as chatwoot, WeChat().running() as wechat:
        yield shop, chatwoot, wechat


@pytest.fixture(autouse=True)
def backend(stand_ins):
    for stand_in in stand_ins:
        stand_in.reset()
    return stand_ins[0]


@pytest.fixture
def chatwoot(stand_ins):
    return stand_ins[1]


@pytest.fixture
def wechat(stand_ins):
    return stand_ins[2]


@pytest.fixture(scope="session")
def deployment(stand_ins, tmp_path_factory):
    files = {"tasks.yaml": TASKS.replace("URL", stand_ins[0].url), "faq.csv": FAQ, "bot.yaml": "languages: [zh, en]"}
    talk = Talk(built(tmp_path_factory.mktemp("connectors"), files))
    yield talk.assistant.conversations.traffic.stable
    talk.close()


class Routers:
    """They run on a thread, so that a test can call them with ordinary clients."""

    def __init__(self, deployment, location):
        self.deployment, self.location, self._stack = deployment, location, AsyncExitStack()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(60)

    def start(self, environment, **router):
        """One more router, with these settings under `router`. Gives its public URL."""
        settings = self.deployment.settings.model_copy(update={"router": RouterSettings(**router)})
        self.stores = self.run(self._stack.enter_async_context(open_stores(self.location, LogPolicy(1))))
        conversations = Conversations(Traffic(replace(self.deployment, settings=settings)), self.stores)
        listener = Listener(gate=Gate(Access.configured(environment)))
        return self.run(self._stack.enter_async_context(hosting_channels(conversations, listener, environment)))

    def logged(self, columns):
        self.run(self.stores.log.flush())
        return self.run(self.stores.database.run(f"SELECT {columns} FROM turns"))

    def close(self):
        self.run(self._stack.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


@pytest.fixture
def routers(deployment, tmp_path, backend):
    yield (routers := Routers(deployment, Location(tmp_path)))
    backend.go.set()
    routers.close()


@pytest.fixture
def replicas(routers, location):
    """The same, on each kind of store."""
    routers.location = location
    return routers
