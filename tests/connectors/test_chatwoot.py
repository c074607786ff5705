from concurrent.futures import ThreadPoolExecutor

import pytest
from connectors.stand_ins import CLIENT, Contact
from support import eventually

from botmux.channels import chatwoot as connector
from botmux.channels import remote
from botmux.errors import BotmuxError
from botmux.router.handoff.transfer import waiting

ORDER = "I want to buy boxes", "large", "4", "Fragile"
DELIVERY = "How long does delivery take?"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(remote, "PAUSES", (0, 0))
    monkeypatch.setattr(connector, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(connector, "WAIT_SECONDS", 30)


@pytest.fixture
def url(routers, chatwoot):
    return routers.start(chatwoot.environment)


@pytest.fixture
def contact(chatwoot, url):
    return Contact(chatwoot, url)


def test_only_a_fresh_signed_event_is_taken(chatwoot, url, contact):
    event = contact.event(DELIVERY)
    refused = chatwoot.post(url, event, secret="other"), chatwoot.post(url, event, age=400)
    unsigned = CLIENT.post(f"{url}/chatwoot", json=event, headers={"X-Chatwoot-Signature": "签名".encode()})
    assert [response.status_code for response in (*refused, unsigned)] == [401] * 3
    assert (contact.post({"event": "message_created"}), contact.post({"event": "webwidget_triggered"})) == (400, 200)
    assert (contact.post(event), contact.texts) == (200, ["Three days."])


def test_only_customers_messages_in_pending_conversations_are_answered(contact):
    contact.say(DELIVERY, message_type="outgoing")
    contact.say(DELIVERY, message_type="template")
    contact.say(DELIVERY, private=True)
    contact.say(DELIVERY, event="message_updated")
    contact.say(DELIVERY, content_attributes={"email": {"auto_reply": True}})
    contact.say("Rate us", event="message_updated", content_attributes={"submitted_values": {"csat": {"rating": 5}}})
    for status in ("open", "snoozed", "resolved"):
        contact.set_status(status)
        contact.say(DELIVERY)
    assert not contact.messages


def test_the_web_widget_gets_buttons_and_each_press_counts_once(contact, backend):
    assert contact.say("I want to buy boxes") == "Which size?"
    assert contact.press(contact.messages[-1], "large") == "How many?"
    contact.say("4", "Fragile")
    confirming = contact.messages[-1]
    assert contact.press(confirming, "Yes") == "Ordered: R1."
    count = len(contact.messages)
    contact.press(confirming, "Yes")
    assert (len(contact.messages), backend.orders) == (count, [{"size": "large", "count": "4", "label": "Fragile"}])


def test_an_old_button_confirms_no_later_order(contact, backend):
    contact.say(*ORDER)
    old = contact.messages[-1]
    contact.say("yes", *ORDER)
    assert "earlier question" in contact.press(old, "Yes")
    assert len(backend.orders) == 1


def test_whatsapp_gets_plain_text_and_only_buttons_that_it_can_show(chatwoot, url):
    contact = Contact(chatwoot, url, "Whatsapp")
    assert contact.say("When are you open?").startswith("We open 9 to 5. See our page (https://example.com/hours).")
    assert "content_type" not in contact.messages[-1]
    assert contact.say("1") == "Three days."
    contact.say("I want to buy boxes")
    assert [item["value"] for item in contact.messages[-1]["content_attributes"]["items"]] == ["small", "large"]


def test_an_email_is_read_without_its_thread_and_an_attachment_gets_a_reply(chatwoot, url):
    contact, email = Contact(chatwoot, url, "Email"), {"email": {"text_content": {"reply": DELIVERY}}}
    assert contact.say(f"{DELIVERY}\n> {'运费谁出 ' * 900}", content_attributes=email) == "Three days."
    assert "didn't catch that" in contact.say(None)


def test_a_customers_words_are_no_template_and_no_mention(contact):
    assert "{{" not in contact.say(*ORDER[:3], "Ann {{agent.email}} {% x %} mention://user/1/Bob")
    contact.say("talk to a person")
    note = contact.messages[-1]["content"]
    assert "agent.email" in note and not any(active in note for active in ("{{", "{%", "mention://"))


def test_a_message_that_two_routers_get_is_answered_once(replicas, chatwoot, backend):
    urls = [replicas.start(chatwoot.environment) for _ in range(2)]
    (contact := Contact(chatwoot, urls[0])).say(*ORDER)
    event = contact.event("yes")
    with ThreadPoolExecutor() as pool:
        assert {response.status_code for response in pool.map(lambda url: chatwoot.post(url, event), urls * 2)} == {200}
    assert (contact.texts[4:], len(backend.orders)) == (["Ordered: R1."], 1)


def test_messages_that_arrive_swapped_are_taken_in_order(replicas, chatwoot, monkeypatch):
    urls = [replicas.start(chatwoot.environment) for _ in range(2)]
    contact = Contact(chatwoot, urls[0])
    first, second = contact.event("运费谁出"), contact.event(DELIVERY)
    monkeypatch.setattr(connector, "SETTLE_SECONDS", 1)
    monkeypatch.setattr(connector, "WAIT_SECONDS", 0)
    chatwoot.post(urls[1], second), chatwoot.post(urls[0], first)
    assert eventually(lambda: contact.texts[1:] and contact.texts) == ["运费由本店承担。", "Three days."]


def test_a_slow_turn_is_acknowledged_and_later_replies_wait_for_it(contact, backend, monkeypatch):
    contact.say(*ORDER)
    monkeypatch.setattr(connector, "WAIT_SECONDS", 0.05)
    backend.go.clear()
    contact.say("yes", DELIVERY)
    backend.go.set()
    assert eventually(lambda: contact.texts[5:] and contact.texts[4:]) == ["Ordered: R1.", "Three days."]


def test_a_yes_that_overtakes_its_question_confirms_nothing(contact, backend, monkeypatch):
    contact.say(*ORDER[:3])
    monkeypatch.setattr(connector, "SETTLE_SECONDS", 0.5)
    monkeypatch.setattr(connector, "WAIT_SECONDS", 0)
    label, yes = contact.event("Fragile"), contact.event("yes")
    contact.post(yes), contact.post(label)
    eventually(lambda: len(contact.texts) == 5)
    assert not backend.orders


@pytest.mark.parametrize("router", [{}, {"inbox": True}])
def test_a_hand_off_opens_the_conversation_until_it_is_pending_again(routers, chatwoot, router):
    contact = Contact(chatwoot, routers.start(chatwoot.environment, **router))
    contact.say(*ORDER[:2])
    asking, written_meanwhile = contact.event("talk to a person"), contact.event(DELIVERY)
    contact.post(asking), contact.post(written_meanwhile)
    assert (contact.status, contact.texts[-1]) == ("open", "All right, I'm passing you to a person.")
    assert contact.messages[-1]["private"] and "size: large" in contact.messages[-1]["content"]
    assert not routers.run(routers.stores.database.run("SELECT key FROM handoffs WHERE in_inbox = 1"))
    contact.set_status("pending")
    assert not routers.run(waiting(routers.stores))
    assert contact.say(DELIVERY) == "Three days."


def test_a_tasks_hand_off_step_reaches_the_agents_and_no_event_is_needed_to_come_back(chatwoot, contact):
    assert "passing you to a person" in contact.say("I have a complaint")
    assert contact.status == "open"
    chatwoot.statuses[contact.id] = "pending"
    assert contact.say(DELIVERY) == "Three days."


def test_a_hand_off_webhook_that_fails_keeps_nobody_from_chatwoots_agents(routers, chatwoot):
    contact = Contact(chatwoot, routers.start(chatwoot.environment, handoff={"url": f"{chatwoot.url}/refuses"}))
    assert ("passing you" in contact.say("talk to a person"), contact.status) == (True, "open")


def test_chatwoots_agents_are_offered_after_two_failures(contact):
    assert contact.say("zebra quantum violin", "purple monsoon algebra").endswith("talk to a person?")
    contact.press(contact.messages[-1], "Talk to a person")
    assert contact.status == "open"


def test_a_reply_that_was_turned_away_is_sent_again(chatwoot, contact):
    chatwoot.failures = [429, 503]
    contact.say(DELIVERY)
    assert (contact.texts, contact.status) == (["Three days."], "pending")


def test_a_reply_that_may_have_gone_out_is_left_to_an_agent(chatwoot, contact):
    chatwoot.failures = ["drop", 500]
    contact.say(DELIVERY)
    assert (contact.texts, contact.status) == ([], "open")


def test_with_its_api_down_chatwoot_is_told_to_open_the_conversation_itself(chatwoot, contact):
    chatwoot.failures = [503] * 6
    assert contact.post(contact.event(DELIVERY)) == 502


def test_turns_carry_the_channel_and_the_contact_who_can_be_forgotten(routers, contact):
    contact.say(DELIVERY)
    [(metadata,)] = routers.logged("metadata")
    assert "chatwoot" in metadata and "webwidget" in metadata
    routers.run(routers.stores.forget.user(f"chatwoot:{contact.contact}", None))
    assert not routers.logged("metadata")
    contact.contact += 1
    assert contact.say("运费谁出") == "运费由本店承担。"


def test_half_a_set_up_is_refused(routers, chatwoot):
    with pytest.raises(BotmuxError, match="Set BOTMUX_CHATWOOT_SECRET too"):
        routers.start(chatwoot.environment | {"BOTMUX_CHATWOOT_SECRET": ""})
