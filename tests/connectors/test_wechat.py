from xml.etree import ElementTree

import httpx
import pytest
from connectors.stand_ins import CLIENT, Follower
from hypothesis import given
from hypothesis import strategies as st
from support import eventually

from botmux.channels import wechat as connector
from botmux.channels import wechat_relay
from botmux.channels.wechat_envelope import Envelope, read_xml, write_xml
from botmux.channels.wechat_sending import PAGE_BYTES, pages
from botmux.errors import BotmuxError
from botmux.router.handoff import inbox
from botmux.router.handoff.listing import item_of

ORDER = "我要买纸箱", "large", "4", "易碎"
POSTAGE = "运费由本店承担。"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(wechat_relay, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(connector, "WAIT_SECONDS", 30)


@pytest.fixture
def follower(routers, wechat):
    return Follower(wechat, routers.start(wechat.environment()))


def test_the_example_in_wechats_docs_is_read():
    envelope = Envelope("wxba5fad812f8e6fb9", "AAAAA", "A" * 43)
    query = {"timestamp": "1714036504", "nonce": "1514711492", "signature": "f464b24fc39322e44b38aa78f5edd27bd1441696"}
    envelope.check(query, 1714036504)
    sealed = "ELGduP2YcVatjqIS+eZbp80MNLoAUWvzzyJxgGzxZO/5sAvd070Bs6qrLARC9nVHm48Y4hyRbtzve1L32tmxSQ=="
    assert envelope.decrypt(sealed) == b'{"demo_resp":"good luck"}'


def test_the_address_is_verified(wechat, follower):
    def verify(**changes):
        return CLIENT.get(f"{follower.url}/wechat", params=wechat.query() | {"echostr": "8356249"} | changes)

    assert (verify().text, verify(nonce="1").status_code) == ("8356249", 401)


def test_a_task_is_finished_with_choices_by_number(follower, backend):
    assert follower.say("我要买纸箱") == "要什么尺寸？\n\n回复数字即可选择：\n1. small\n2. large"
    assert follower.say("２", "1", "易碎", "是") == "已下单：R1。"
    assert backend.orders == [{"size": "large", "count": "1", "label": "易碎"}]
    assert follower.say("When are you open?").startswith("We open 9 to 5. See our page (https://example.com/hours).")


def test_an_ordinal_picks_a_choice_and_not_a_page(follower):
    assert follower.say("我要买纸箱", "第1") == "要几个？"


def test_forged_old_and_unencrypted_messages_are_refused(routers, wechat, follower):
    xml = follower.xml(Content="运费谁出")
    (query, _), (_, other_body) = wechat.encrypted(xml), wechat.encrypted(xml)
    bomb = '<!DOCTYPE xml [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><xml><Encrypt>&b;</Encrypt></xml>'
    posts = [(query, other_body), wechat.encrypted(xml, age=400), wechat.encrypted(xml, app_id="wx1"), (query, xml)]
    posts += [({}, xml), (query, bomb), (query, "{}"), (query, "x" * 2**17)]
    assert [follower.post(*post).status_code for post in posts] == [401] * 5 + [400, 400, 413]
    assert not routers.logged("metadata")


def test_compatible_mode_reads_only_the_signed_copy(wechat, follower):
    beside = "<MsgType>text</MsgType><Content>When are you open?</Content>"
    response = follower.post(*wechat.encrypted(follower.xml(Content="运费谁出"), beside=beside))
    assert POSTAGE in wechat.decrypted(response.text).decode()


def test_plain_mode_must_be_asked_for(routers, wechat):
    for key in ("", "too short"):
        with pytest.raises(BotmuxError, match="BOTMUX_WECHAT_AES_KEY"):
            routers.start(wechat.environment(AES_KEY=key))
    follower = Follower(wechat, routers.start(wechat.environment(AES_KEY="none")))
    response = follower.post(wechat.query(), follower.xml(Content="运费谁出"))
    assert ElementTree.fromstring(response.text).findtext("Content") == POSTAGE


@given(st.text(st.sampled_from("]>&<![CDATA/xml 纸\n\x00\x14😀")))
def test_any_text_stays_text_in_xml(text):
    assert read_xml(write_xml(Content=text).encode()) == {"Content": text.replace("\x00", "").replace("\x14", "")}


def test_a_messages_text_cannot_name_another_sender(follower):
    assert follower.say("运费谁出\x14]]></Content><FromUserName>oOther</FromUserName><Content><![CDATA[") == POSTAGE


def test_messages_without_text_and_events(routers, follower):
    assert follower.deliver(follower.xml("event", Event="subscribe")) == "您好，有什么可以帮您？"
    assert follower.deliver(follower.xml("voice", Recognition="运费谁出？")) == POSTAGE
    assert follower.deliver(follower.xml("event", Event="CLICK", EventKey="运费谁出")) == POSTAGE
    for kind in ("image", "voice", "location"):
        assert "请用文字" in follower.deliver(follower.xml(kind))
    assert follower.deliver(follower.xml("event", Event="VIEW", EventKey="https://example.com")) is None
    assert all(
        "wechat" in metadata and follower.id not in session
        for metadata, session in routers.logged("metadata, session_id")
    )
    assert follower.deliver(follower.xml("event", Event="unsubscribe")) is None
    eventually(lambda: not routers.logged("metadata"))


def test_a_long_answer_comes_whole_in_pages(follower):
    first, more = follower.say("退换货条款是什么").rsplit("\n", 1)
    assert (first[-1], more) == ("。", "（回复“第2页”继续查看）")
    assert (first + follower.say("第2页")).count("本店商品售出后") == 40


@given(st.lists(st.sampled_from(["纸" * 700, "a" * 999, "😀" * 300, "。", "\n", " ", ". "]), max_size=12).map("".join))
def test_pages_fit_and_lose_nothing(text):
    found = pages(text)
    assert all(0 < len(page.encode()) <= PAGE_BYTES for page in found)
    assert "".join("".join(found).split()) == "".join(text.split())


def slow_yes(follower, backend, monkeypatch):
    follower.say(*ORDER)
    monkeypatch.setattr(connector, "WAIT_SECONDS", 0.05)
    backend.go.clear()
    return follower.xml(Content="是")


def test_a_slow_turn_is_answered_on_a_retry_to_another_router(replicas, wechat, backend, monkeypatch):
    urls = [replicas.start(wechat.environment(APP_SECRET="")) for _ in range(2)]
    yes = slow_yes(follower := Follower(wechat, urls[0]), backend, monkeypatch)
    with pytest.raises(httpx.ReadTimeout):
        follower.deliver(yes, timeout=0.3)
    backend.go.set()
    assert (follower.deliver(yes, urls[1]), len(backend.orders)) == ("已下单：R1。", 1)


def test_a_turn_that_outlasts_all_three_tries_can_be_asked_for(routers, wechat, backend, monkeypatch):
    follower = Follower(wechat, routers.start(wechat.environment(APP_SECRET="")))
    yes = slow_yes(follower, backend, monkeypatch)
    for _ in range(2):
        with pytest.raises(httpx.ReadTimeout):
            follower.deliver(yes, timeout=0.3)
    eventually(lambda: backend.orders)
    assert follower.deliver(yes) == follower.say("结果") == "还在处理，请稍后回复“结果”查看。"
    backend.go.set()
    eventually(lambda: follower.say("结果") == "已下单：R1。")
    assert len(backend.orders) == 1


def test_with_the_app_secret_a_slow_reply_is_sent_once_with_a_fresh_token(replicas, wechat, backend, monkeypatch):
    urls = [replicas.start(wechat.environment()) for _ in range(2)]
    yes = slow_yes(follower := Follower(wechat, urls[0]), backend, monkeypatch)
    assert [follower.deliver(yes, url) for url in urls] == [None, None]
    wechat.access_token = "second"
    backend.go.set()
    eventually(lambda: follower.sent)
    assert (follower.deliver(yes, urls[1]), follower.sent) == (None, ["已下单：R1。"])


def taken(routers, follower):
    follower.say("运费谁出")
    assert "转接人工" in follower.say("转人工")
    [(key,)] = routers.run(routers.stores.database.run("SELECT key FROM handoffs"))
    routers.run(inbox.take(routers.stores, key, "agent"))
    return key


def test_an_agents_replies_arrive_once_and_in_order_from_two_routers(replicas, wechat):
    urls = [replicas.start(wechat.environment(), inbox=True) for _ in range(2)]
    key = taken(replicas, follower := Follower(wechat, urls[0]))
    assert follower.say("在吗") is follower.deliver(follower.xml("image", PicUrl="https://example.com/1")) is None
    said = [one.message.text for one in replicas.run(replicas.stores.handoffs.messages(key))]
    assert said[-2:] == ["在吗", "[image] https://example.com/1"]
    wechat.failures = ["drop"]
    for text in ("**您好**", "请讲"):
        replicas.run(inbox.reply(replicas.stores, key, "agent", text))
    replicas.run(inbox.end(replicas.stores, key, "agent", "handed_back"))
    eventually(lambda: len(follower.sent) >= 4)
    assert follower.say("运费谁出") == POSTAGE
    assert follower.sent == ["人工客服已接入。", "您好", "请讲", "人工服务已结束，接下来由我继续为您服务。"]


def test_a_follower_who_asks_for_a_person_by_the_menu_is_asked_to_write(routers, wechat):
    follower = Follower(wechat, routers.start(wechat.environment(), inbox=True))
    follower.say("运费谁出")
    assert "请先发送您的问题" in follower.deliver(follower.xml("event", Event="CLICK", EventKey="转人工"))


def test_with_the_database_down_questions_are_still_answered(routers, real_location, postgres, wechat):
    routers.location = real_location
    follower = Follower(wechat, routers.start(wechat.environment()))
    with postgres.down():
        assert follower.say("运费谁出") == POSTAGE


def test_replies_past_wechats_allowance_wait_until_the_follower_writes_and_the_inbox_says_so(routers, wechat):
    def are_held():
        return item_of(routers.run(routers.stores.handoffs.get(key)), "agent").replies_held

    key = taken(routers, follower := Follower(wechat, routers.start(wechat.environment(), inbox=True)))
    for number in range(6):
        routers.run(inbox.reply(routers.stores, key, "agent", f"第{number}句"))
    eventually(are_held)
    assert len(follower.sent) == 5
    follower.say("还有吗")
    assert eventually(lambda: follower.sent[6:] and follower.sent[1:]) == [f"第{number}句" for number in range(6)]
    eventually(lambda: not are_held())


@pytest.mark.parametrize("inbox", [True, False])
@pytest.mark.parametrize(("secret", "verified"), [("", True), ("wrong", True), ("app-secret", False)])
def test_no_person_is_promised_where_no_reply_could_be_sent(routers, wechat, secret, verified, inbox):
    wechat.verified = verified
    follower = Follower(wechat, routers.start(wechat.environment(APP_SECRET=secret), inbox=inbox))
    assert ("可以留言" if inbox else "无法转接") in follower.say("运费谁出", "转人工")
    assert POSTAGE in follower.say("运费谁出")
