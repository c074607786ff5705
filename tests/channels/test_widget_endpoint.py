"""What the widget's public endpoint lets a visitor do and see."""

import asyncio
import gzip
import json
import time
from contextlib import AsyncExitStack
from dataclasses import replace

import httpx
import jwt
import pytest
from support import eventually

from botmux.channels.listener import hosting_channels
from botmux.channels.widget import limits
from botmux.content.settings.bot import Settings
from botmux.errors import BotmuxError
from botmux.router.handoff import inbox
from botmux.router.handoff.tables import IS_OPEN, records_where
from botmux.router.log.turns import LogPolicy
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.rpc.host import Listener
from botmux.runtime.wiring.assistant import open_assistant

SITE, SECRET, OLD_SECRET = "https://shop.example.com", "s" * 64, "o" * 64
ENVIRONMENT = {
    "BOTMUX_WIDGET_ORIGINS": "https://Shop.example.com:443/, https://*.example.org",
    "BOTMUX_WIDGET_SECRET": f"{SECRET},{OLD_SECRET}",
}


def token(secret=SECRET, algorithm="HS256", **claims):
    claims = {"sub": "ann", "exp": time.time() + 600} | claims
    key = secret and jwt.Key.load(secret, algorithm)
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)


class Site:
    """A public port of its own, as a page calls it."""

    def __init__(self, runner, stack, conversations, environment):
        self.run, self.stores = runner.run, conversations.stores
        url = runner.run(stack.enter_async_context(hosting_channels(conversations, Listener(), environment)))
        self.client = httpx.AsyncClient(base_url=url, headers={"Origin": SITE}, timeout=60)
        stack.push_async_callback(self.client.aclose)

    def post(self, name, headers=None, **fields):
        return self.run(self.client.post(f"/widget/{name}", json=fields, headers=headers))

    def call(self, name, **fields):
        response = self.post(name, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    def visitor(self, **fields):
        return {**self.call("session", **fields), **fields}

    def stored(self, visitor):
        return self.run(self.stores.sessions.load(visitor["session"].partition(".")[0])).session

    def handoff(self, visitor):
        assert self.call("ask", text="Let me talk to a person", **visitor)["outcome"] == "handoff"
        session_id = visitor["session"].partition(".")[0]
        (record,) = self.run(records_where(self.stores.database, f"{IS_OPEN} AND session_id = $1", session_id))
        return record.key


@pytest.fixture(scope="module")
def router(tiny_folder):
    with asyncio.Runner() as runner:
        stack, release = AsyncExitStack(), ReleaseStore(tiny_folder).current()
        conversations = runner.run(
            stack.enter_async_context(open_assistant(release, policy=LogPolicy(30)))
        ).conversations
        settings = Settings.model_validate({**release.manifest.raw_settings, "router": {"inbox": {}}})
        conversations.traffic.stable = replace(conversations.traffic.stable, settings=settings)
        yield runner, conversations
        runner.run(stack.aclose())


@pytest.fixture
def open_site(router):
    (runner, conversations), stack = router, AsyncExitStack()
    yield lambda **variables: Site(runner, stack, conversations, ENVIRONMENT | variables)
    runner.run(stack.aclose())


@pytest.fixture
def site(open_site):
    return open_site()


@pytest.fixture
def still_clock(monkeypatch):
    monkeypatch.setattr(limits.Limits.__init__, "__defaults__", (lambda: 0.0,))


def test_a_visitor_gets_the_answer_and_nothing_of_how_it_was_found(site):
    visitor = site.visitor()
    response = site.post("ask", text="When is the shop open?", request_id="1", time_zone="Etc/Unknown", **visitor)
    reply = response.json()
    assert response.headers["Access-Control-Allow-Origin"] == SITE
    assert reply == {
        "turn_id": reply["turn_id"],
        "outcome": "answered",
        "language": "en",
        "body": [{"tag": "p", "children": ["Nine to five."]}],
        "buttons": [],
        "thumbs": True,
    }
    assert site.call("ask", text="When is the shop open?", request_id="1", **visitor) == reply
    assert site.stored(visitor).caller == "channel:widget"
    assert site.call("suggest", text="who pays", **visitor) == {"suggestions": ["Who pays for return postage?"]}
    site.call("feedback", turn_id=reply["turn_id"], rating="down", **visitor)
    rated = site.stores.database.run("SELECT caller, rating FROM feedback WHERE turn_id = $1", reply["turn_id"])
    assert site.run(rated) == [("channel:widget", 2)]


def test_only_listed_origins_may_call(site):
    allowed = {SITE, "https://a.example.org", "https://a.b.example.org"}
    others = {"", "null", "http://shop.example.com", f"{SITE}:8443", f"{SITE}.example.net", "https://badexample.org"}
    statuses = {origin: site.post("session", {"Origin": origin}).status_code for origin in allowed | others}
    assert statuses == dict.fromkeys(allowed, 200) | dict.fromkeys(others, 403)
    assert site.post("ask", {"Origin": "null"}, text="Hello", **site.visitor()).status_code == 403


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("BOTMUX_WIDGET_ORIGINS", "shop.example.com"),
        ("BOTMUX_WIDGET_ORIGINS", "https://shop.example.com/help"),
        ("BOTMUX_WIDGET_ORIGINS", "*"),
        ("BOTMUX_WIDGET_SECRET", "short"),
        ("BOTMUX_TRUSTED_PROXIES", "yes"),
    ],
)
def test_a_wrong_setting_is_named_at_the_start(open_site, variable, value):
    with pytest.raises(BotmuxError, match=variable):
        open_site(**{variable: value})


def test_a_visitor_cannot_set_what_the_site_or_staff_should(site):
    visitor = site.visitor()
    forbidden = {"metadata": {"tier": "gold"}, "known_slots": {"id": "1"}, "explain": True, "user_id": "ann"}
    for name, value in (forbidden | {"session_id": "1", "after": 2**63, "text": "x" * 2001}).items():
        refusal = site.post("ask", **visitor, **{name: value})
        assert (refusal.status_code, refusal.json()["message"].startswith(name)) == (400, True)
    for body in (b"[", b"[]", b'{"text": "\\ud800"}', b"\xff", json.dumps({"text": "x" * 2**17})):
        assert site.run(site.client.post("/widget/session", content=body)).status_code == 400


def test_a_session_works_only_as_issued_and_for_its_own_customer(site, open_site):
    anonymous, ann = site.visitor(), site.visitor(token=token())
    session_id, _, signature = ann["session"].partition(".")
    for session, customer in (
        *((ann["session"], ""), (ann["session"], token(sub="bob")), (anonymous["session"], token())),
        *((session_id, token()), (f"{'0' * 32}.{signature}", token()), ("", ""), ("会话.会话", "")),
    ):
        for name in ("ask", "suggest", "feedback", "receive", "leave"):
            assert site.post(name, session=session, token=customer).status_code == 404
    assert open_site().call("ask", text="When is the shop open?", **ann)["outcome"] == "answered"


def test_a_signed_token_gives_the_user_with_metadata_and_slots_that_never_come_back(site):
    signed = token(OLD_SECRET, metadata={"tier": "gold", "channel": "app"}, known_slots={"account": "A-20481"})
    visitor = site.visitor(token=signed)
    reply = site.post("ask", text="Let me talk to a person", **visitor)
    assert (reply.json()["outcome"], "20481" in reply.text, "talk to" in reply.text) == ("handoff", False, False)
    assert dict(site.stored(visitor).known_slots) == {"account": "A-20481"}

    async def seen_by_staff():
        (record,) = await records_where(site.stores.database, "session_id = $1", visitor["session"].partition(".")[0])
        async with site.stores.handoffs.changing(record.key) as change:
            return record.user_id, dict((await change.details()).metadata)

    assert site.run(seen_by_staff()) == ("ann", {"tier": "gold", "channel": "widget"})


def test_a_token_must_be_signed_and_expire_soon(site, open_site):
    for refused in (
        *(token("x" * 64), token(None, "none"), token(algorithm="HS512"), "nonsense"),
        *(token(exp=None), token(exp=time.time() - 60), token(exp=1000 * time.time()), token(exp=float("inf"))),
        *(token(sub=None), token(sub=""), token(sub=7), token(known_slots={"account": 7}), token(aud="elsewhere")),
    ):
        assert site.post("session", token=refused).status_code == 401
    assert open_site(BOTMUX_WIDGET_SECRET="").post("session", token=token()).status_code == 401


def test_one_visitor_past_the_limit_holds_up_no_other(still_clock, site):
    visitors = [site.visitor(token=token()), site.visitor(token=token())]
    statuses = [site.post("ask", text="", **visitors[count % 2]).status_code for count in range(31)]
    assert statuses == [200] * 30 + [429]
    assert site.post("ask", text="", **site.visitor()).status_code == 200


@pytest.mark.parametrize("proxies", ["", "1"])
def test_an_address_gets_only_so_many_sessions_whatever_it_claims(still_clock, open_site, proxies):
    site = open_site(BOTMUX_TRUSTED_PROXIES=proxies)
    chains = (f"198.51.100.{count}, [2001:db8::{count}]:4711" for count in range(61))
    assert [site.post("session", {"X-Forwarded-For": chain}).status_code for chain in chains] == [200] * 60 + [429]
    assert site.post("session", {"X-Forwarded-For": "192.0.2.1"}).status_code == (200 if proxies else 429)


def test_an_agent_s_replies_reach_their_visitor_alone_in_order_and_once(site):
    visitor, other = site.visitor(), site.visitor()
    key = site.handoff(visitor)

    async def waited_for():
        waiting = asyncio.create_task(site.client.post("/widget/receive", json={**visitor, "wait": True}))
        await asyncio.to_thread(eventually, lambda: site.stores.handoffs.watch._waiters)
        await inbox.take(site.stores, key, "sam")
        return await waiting

    joined = site.run(waited_for())
    assert ([one["from"] for one in joined.json()["messages"]], "sam" in joined.text) == (["notice"], False)
    site.run(inbox.reply(site.stores, key, "sam", "**One**"))
    site.run(inbox.end(site.stores, key, "sam", "handed_back"))
    rest = site.call("receive", after=joined.json()["messages"][0]["number"], wait=True, **visitor)
    assert [one["from"] for one in rest["messages"]] == ["agent", "notice"]
    assert rest["messages"][0]["body"] == [{"tag": "p", "children": [{"tag": "strong", "children": ["One"]}]}]
    nothing = {"messages": [], "open": False}
    assert site.call("receive", after=rest["messages"][-1]["number"], wait=True, **visitor) == nothing
    assert site.call("receive", wait=True, **other) == nothing


def test_without_an_inbox_no_person_is_promised(site, router, monkeypatch):
    traffic = router[1].traffic
    settings = Settings.model_validate({"languages": ["en"], "router": {"offer_person": True}})
    monkeypatch.setattr(traffic, "stable", replace(traffic.stable, settings=settings))
    assert site.call("ask", text="Let me talk to a person", **site.visitor())["outcome"] == "declined"


def test_a_visitor_who_leaves_frees_the_agent(site):
    key = site.handoff(visitor := site.visitor())
    site.call("leave", **visitor)
    assert site.run(site.stores.handoffs.get(key)).ending == "released"


def test_the_script_is_small_cached_and_follows_the_live_settings(site, router, monkeypatch):
    script, traffic = site.run(site.client.get("/widget.js")), router[1].traffic
    assert script.num_bytes_downloaded == len(gzip.compress(script.content)) < 30_000
    cached = {"If-None-Match": script.headers["ETag"]}
    assert site.run(site.client.get("/widget.js", headers=cached)).status_code == 304
    settings = Settings.model_validate({"languages": ["en"], "widget": {"title": "Fernlight", "colour": "0B7350"}})
    monkeypatch.setattr(traffic, "stable", replace(traffic.stable, settings=settings))
    assert '{"en": "Fernlight"}, "colour": "#0b7350"' in site.run(site.client.get("/widget.js", headers=cached)).text
