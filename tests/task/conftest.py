"""A parcel bot in both languages, a real backend for it, and routers that share its stores."""

import asyncio
import json
import re
import threading
import uuid
from contextlib import AsyncExitStack, ExitStack, closing
from copy import copy
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import built

from botmux.admin.api.inbox import inbox_api
from botmux.content.settings.router import RouterSettings
from botmux.router.api.conversations import Conversations
from botmux.router.canary.traffic import Traffic
from botmux.router.deployment import Deployment
from botmux.router.handoff.deadlines import meet_deadlines
from botmux.router.handoff.events import send_events
from botmux.router.handoff.outbox import receive
from botmux.router.handoff.tables import records_where
from botmux.router.policy.models import RouterModels
from botmux.router.policy.overlay import EditOverlay
from botmux.router.sessions.owner import Owner
from botmux.router.stores import open_stores
from botmux.runtime.bots import Bot, load_bot
from botmux.runtime.rpc.access import Caller
from botmux.runtime.rpc.api import CALLER
from botmux.runtime.stores.location import Location
from botmux.runtime.wiring.loading import Loader, bots_of
from botmux.v1.router_pb2 import AskRequest

TASKS = r"""
tasks:
  redirect:
    title: 改寄
    examples:
      - 帮我把[KD2048](order)改寄到[成都](city)
      - 我要改寄
      - 改寄到[北京](city)
      - 包裹换个城市寄
      - 单号[KD1234](order)的那箱要改寄
    slots:
      order: {type: text, pattern: 'KD\d{4}', label: 单号, ask: 订单号是多少？, why: 要用单号找到包裹。}
      city: {type: choice, values: [成都, 北京, {上海: [魔都]}], label: 城市, ask: 寄到哪里？}
    action: {url: "URL/redirect", timeout: 1}
    reply: 订单 {order} 将寄往{city}。
  pickup:
    examples: [预约上门取件, 叫快递员来取件, "[明天](day)来取件", "[周五](day)[上午十点](time)上门取件"]
    slots:
      address: {label: 地址, ask: 取件地址是哪里？}
      day: {type: date, min: 今天, ask: 哪天取件？}
      time: {type: time, ask: 几点取件？}
      worth: {type: money, currency: CNY, ask: 物品价值多少？}
    reply: 已约好。
  cancel:
    title: {zh: 取消订单, en: Cancel an order}
    examples: [取消订单, 我要取消订单, 帮我把订单取消掉, "取消[KD2048](order)", cancel my order,
               please cancel the order, "I want to cancel order [KD3001](order)"]
    slots:
      order: {type: pattern, pattern: 'KD\d{4}', ask: {zh: 要取消哪个订单？, en: "Which order?"}}
    action: {url: "URL/cancel", timeout: 1}
    reply: {zh: 已取消。, en: Cancelled.}
  boxes:
    title: Buy boxes
    examples: [I want to buy boxes, "buy [2](quantity) boxes", "send me [five](quantity) [large](size) boxes",
               "I need [3](quantity) boxes for floor [4](floor)", get me some packing boxes]
    slots:
      quantity: {type: number, integer: true, min: 1, max: 10, ask: "How many?"}
      floor: {type: number, ask: "Which floor?"}
      size: {type: choice, values: [small, large, 007, no], default: small}
      lift: {type: yes/no, when: {floor: {min: 3}}, ask: "Is there a lift?"}
      customer: {ask: "Whose account?", label: account}
    action: {url: "URL/boxes", timeout: 1}
    reply: "{quantity} boxes are coming for {customer}. Reference: {ticket.id}."
  balance:
    examples: [what is my balance, how much credit do I have, show my account balance]
    slots:
      customer: {from_client: true, label: account}
    action: {url: "URL/balance", read_only: true, timeout: 1}
    reply: You have {amount}.
  trip:
    examples: ["courier from [Leeds](origin) to [York](goal)", "book a courier to [Bath](goal)", I need a courier,
               "a courier to [Leeds](goal) from [Bath](origin)", "courier from [York](origin) on [Friday](day)"]
    slots:
      origin: {type: choice, values: [Leeds, York, Bath], ask: "From where?"}
      goal: {type: choice, values: [Leeds, York, Bath], ask: "To where?"}
      day: {type: date, default: tomorrow, ask: "On which day?"}
    reply: "{origin} to {goal} on {day}."
"""
FAQ = """id,question,answer
postage,运费谁出,运费由寄件人承担。
postage,运费由谁承担,
stuck,订单取消不了怎么办,已发出的订单不能取消，可以拒收。
stuck,为什么无法取消订单,
hours,What are your opening hours?,"We open **9 to 5**. See [our page](https://example.com/hours)."
hours,When are you open?,
"""
STARTS = ("2027-03-11T09:00", "2027-03-11T14:00", "2027-03-12T09:00")
# For flows.yaml.
ROUTES = {
    "outages": {"active": False},
    "times": {
        "times": [{"id": 70 + n, "start": at, "engineer": "Sam", "home": "4 Elm Row"} for n, at in enumerate(STARTS)]
    },
    "visits": {"reference": "V1"},
    "warranty": {"fee": 80},
    "free": ["2027-03-11T01:00Z", "2027-03-11T07:00Z", "2027-03-12T01:00Z"],
    "engineer": {"name": "王师傅"},
    "doctors": [
        {"id": 2, "name": {"en": "Dr Anna Patel", "zh": "王丽医生"}},
        {"id": 1, "name": {"en": "Dr Tom Reed", "zh": "张强医生"}},
    ],
    "hours": ["09:00-10:00", "15:00-16:00"],
    "orders": {"total": 19.9},
    "notes": {"code": 1, "msg": "ok"},
}


class Backend(ThreadingHTTPServer):
    """Answers each call with the next of `plan`: a status, a body and perhaps headers; "hang"; or "drop".
    After that, with 200 and what `routes` has for the first part of the path.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.calls, self.plan, self.routes, self.unhang = [], [], dict(ROUTES), threading.Event()

    @property
    def keys(self):
        return [call.headers["Idempotency-Key"] for call in self.calls]

    @property
    def paths(self):
        return [call.path for call in self.calls]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(raw) if self.headers["Content-Type"] == "application/json" else None
        call = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, raw=raw, body=body)
        self.server.calls.append(call)
        step = self.server.plan.pop(0) if self.server.plan else None
        if step == "hang":
            self.server.unhang.wait(5)
        if step != "drop":
            usual = self.server.routes.get(re.split("[/?]", self.path)[1], {"ticket": {"id": "T1"}, "amount": "$5"})
            code, body, *headers = step if isinstance(step, tuple) else (200, usual)
            self.send_response(code)
            for header in (("Location", "/elsewhere"), *headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass


class Loaded:
    """A release's bots, loaded once for any number of routers."""

    def __init__(self, release):
        self.release, self.settings, loader = release, release.manifest.settings, Loader()
        self.bots = {name: load_bot(name, loader.part(release, name)) for name in bots_of(release)}
        self.models = RouterModels(loader.part(release, "router"), EditOverlay(release, {}))


class Remote(Bot):
    """Lets other turns run while it proposes, as a bot in another process does."""

    def __init__(self, bot):
        self._bot, self.commit = bot, bot.commit

    async def propose(self, request):
        await asyncio.sleep(0)
        return await self._bot.propose(request)


class Desk:
    """One conversation, with a clock that stands still on a Wednesday morning in China."""

    def __init__(self, loaded, location):
        self.loaded, self.location, self.folder, self.session = loaded, location, location.folder, uuid.uuid4().hex
        self.now = datetime.fromisoformat("2027-03-10T09:00+08:00").timestamp()
        self.runner, self._stack = asyncio.Runner(), AsyncExitStack()
        self.restart()

    def new_router(self, loaded=None, **bots):
        loaded = loaded or self.loaded
        settings, bots = loaded.settings, loaded.bots | {"task": Remote(loaded.bots["task"])} | bots
        self.stores = self.run(self._stack.enter_async_context(open_stores(self.location, None, lambda: self.now)))
        return Conversations(Traffic(Deployment(loaded.release.id, settings, loaded.models, bots)), self.stores)

    def restart(self, loaded=None, **bots):
        self.run(self._stack.aclose())
        self.router = self.new_router(loaded, **bots)

    def run(self, coroutine):
        return self.runner.run(coroutine)

    def request(self, text, **fields):
        return AskRequest(**{"text": text, "session_id": self.session} | fields)

    def say(self, *texts, **fields):
        """The reply to the last."""
        return [self.run(self.router.ask(self.request(text, **fields))) for text in texts][-1]

    def at_once(self, *pairs):
        async def both():
            return await asyncio.gather(*(router.ask(request) for router, request in pairs))

        return self.run(both())

    def listed(self, everything=False):
        return self.run(self.stores.ledger.entries(everything))

    def close(self):
        self.run(self._stack.aclose())
        self.runner.close()


@pytest.fixture(scope="session")
def running_backend():
    with Backend() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def backend(running_backend):
    running_backend.reset()
    yield running_backend
    running_backend.unhang.set()


@pytest.fixture(scope="session")
def parcel_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parcels")


def _loaded(folder, tasks, url):
    settings = f"languages: [zh, en]\nrouter:\n  handoff: {{url: '{url}/handoff', timeout: 1}}\n"
    return Loaded(built(folder, {"tasks.yaml": tasks.replace("URL", url), "faq.csv": FAQ, "bot.yaml": settings}))


@pytest.fixture(scope="session")
def parcels(parcel_folder, running_backend):
    return _loaded(parcel_folder, TASKS, running_backend.url)


@pytest.fixture(scope="session")
def flows(tmp_path_factory, running_backend):
    tasks = Path(__file__).with_name("flows.yaml").read_text("utf-8")
    return _loaded(tmp_path_factory.mktemp("flows"), tasks, running_backend.url)


@pytest.fixture(scope="session")
def later_release(tmp_path_factory, running_backend):
    """It has no FAQ. Of the tasks it keeps `cancel`, and `redirect` without its city. It adds a flow."""
    tasks = TASKS[: TASKS.index("  pickup:")] + TASKS[TASKS.index("  cancel:") : TASKS.index("  boxes:")]
    tasks = "\n".join(line for line in tasks.splitlines() if "city: " not in line)
    for old, new in (
        ("[成都](city)", "成都"),
        ("[北京](city)", "北京"),
        ("{city}", "网点"),
        ("URL", running_backend.url),
    ):
        tasks = tasks.replace(old, new)
    tasks += "\n  complain: {examples: [I have a complaint], steps: [{say: That is for our staff.}, handoff]}\n"
    return Loaded(built(tmp_path_factory.mktemp("later"), {"tasks.yaml": tasks}))


@pytest.fixture(scope="session")
def new_desk(parcels, tmp_path_factory):
    return lambda location=None, loaded=parcels: Desk(loaded, location or Location(tmp_path_factory.mktemp("state")))


@pytest.fixture
def desk(new_desk, backend):
    yield (desk := new_desk())
    desk.close()


@pytest.fixture
def flow_desk(flows, backend, tmp_path):
    yield (desk := Desk(flows, Location(tmp_path)))
    desk.close()


class InboxDesk(Desk):
    """The parcel bot with an inbox, on two routers. The user talks to one, and the agents to the other."""

    def configure(self, **router):
        loaded = copy(self.loaded)
        loaded.settings = loaded.settings.model_copy(update={"router": RouterSettings.model_validate(router)})
        self.other = self.new_router(loaded)
        self.router = self.new_router(loaded)

    def staff(self, call, agent="ann", **fields):
        async def as_agent():
            CALLER.set(Caller(agent, "admin"))
            return await method.handler(method.request_type(**fields))

        [method] = [method for method in inbox_api(self.other).methods() if method.name == call]
        return self.run(as_agent())

    def hand_off(self, *texts, **fields):
        """Gives the key."""
        self.say(*texts or ["转人工"], **fields)
        return next(item.key for item in self.staff("list_inbox").open if item.session_id == self.session)

    def received(self, after=0, user_id=""):
        return self.run(receive(self.stores, self.session, Owner.of("", user_id), after))

    def wait(self, seconds):
        """Both routers then do what is due, at the same moment."""

        async def tend(router):
            await meet_deadlines(router.stores)
            await send_events(router.stores, router.traffic.stable.settings.router.handoff)

        async def both():
            await asyncio.gather(tend(self.router), tend(self.other))

        self.now += seconds
        self.run(both())

    def rows(self):
        return self.run(records_where(self.stores.database, "1 = 1 ORDER BY asked_at"))


@pytest.fixture
def new_inbox(parcels, backend, tmp_path):
    def opened(location=None, **router):
        desk = stack.enter_context(closing(InboxDesk(parcels, location or Location(tmp_path / "state"))))
        desk.configure(**router or {"inbox": True})
        return desk

    with ExitStack() as stack:
        yield opened


@pytest.fixture
def inbox(new_inbox):
    return new_inbox()
