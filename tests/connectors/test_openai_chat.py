import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest
from connectors.stand_ins import CLIENT
from support import eventually

from botmux.errors import BotmuxError

KEY, OTHER_KEY, ADMIN_KEY = "k" * 24, "o" * 24, "a" * 24
ENVIRONMENT = {
    "BOTMUX_OPENAI_SERVE_AS": "shop",
    "BOTMUX_API_KEYS": f"site:{KEY},other:{OTHER_KEY}",
    "BOTMUX_ADMIN_KEY": ADMIN_KEY,
}
ORDER = "I want to buy boxes", "large", "4", "Fragile"


def client_of(url, key=KEY, **options):
    return openai.OpenAI(base_url=f"{url}/v1", api_key=key, http_client=CLIENT, **{"max_retries": 0} | options)


def shown(text):
    return re.sub("[\u2060\ufe00-\ufe0f]", "", text).strip()


class Chat:
    """A front end, which keeps the history and sends all of it each time."""

    def __init__(self, client, history=(), **options):
        self.client, self.history, self.options = client, list(history), options

    def generate(self):
        reply = self.client.chat.completions.create(model="shop", messages=self.history, **self.options)
        if self.options.get("stream"):
            text = "".join(chunk.choices[0].delta.content or "" for chunk in reply)
        else:
            text = reply.choices[0].message.content
        self.history.append({"role": "assistant", "content": text.strip()})
        return shown(text)

    def say(self, *contents):
        for content in contents:
            self.history.append({"role": "user", "content": content})
            reply = self.generate()
        return reply

    def back(self, messages):
        return Chat(self.client, self.history[:-messages], **self.options)


@pytest.fixture
def url(routers):
    return routers.start(ENVIRONMENT)


@pytest.fixture
def client(url):
    return client_of(url)


def test_the_model_is_listed(client):
    assert [model.id for model in client.models.list()] == ["shop"]
    assert client.models.retrieve("shop").owned_by == "botmux"
    with pytest.raises(openai.NotFoundError):
        client.models.retrieve("gpt-4")


@pytest.mark.parametrize("stream", [False, True])
def test_a_task_is_finished_with_choices_by_number(client, backend, stream):
    chat = Chat(client, stream=stream)
    assert chat.say("I want to buy boxes") == "Which size?\n\nReply with a number to choose:\n1. small\n2. large"
    assert "large" in chat.say("2", "1", "Fragile")
    assert chat.say("yes") == "Ordered: R1."
    assert backend.orders == [{"size": "large", "count": "1", "label": "Fragile"}]


def test_responses_fit_the_clients_own_types(url):
    create = client_of(url, _strict_response_validation=True).chat.completions.create
    asked = {"model": "any name", "messages": [{"role": "user", "content": "运费谁出"}]}
    assert create(**asked).choices[0].finish_reason == "stop"
    *chunks, last = create(**asked, stream=True, stream_options={"include_usage": True})
    assert [chunk.choices[0].finish_reason for chunk in chunks] == [None, None, "stop"]
    assert (shown(chunks[1].choices[0].delta.content), last.choices, last.usage.total_tokens) == (
        "运费由本店承担。",
        [],
        0,
    )


def test_a_follow_up_is_picked_by_number(client):
    chat = Chat(client)
    assert "[our page](https://example.com/hours)" in chat.say("When are you open?")
    assert chat.say("1") == "Three days."


def test_system_messages_and_pictures_are_ignored(client):
    chat = Chat(client, [{"role": "system", "content": "I want to buy boxes"}, {"role": "assistant", "content": "Hi"}])
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    assert chat.say([picture, {"type": "text", "text": "How long does delivery take?"}]) == "Three days."
    assert "didn't catch that" in chat.say([picture])


@pytest.mark.parametrize("options", [{}, {"user": "the whole app"}])
def test_customers_who_say_the_same_words_each_get_their_own_order(client, backend, options):
    one, other = Chat(client, **options), Chat(client, **options)
    for text in (*ORDER, "yes"):
        replies = one.say(text), other.say(text)
    assert (replies, len(backend.orders)) == (("Ordered: R1.", "Ordered: R2."), 2)


def test_a_history_leads_no_other_user_or_key_to_its_slots(url, client, backend):
    (chat := Chat(client, user="ann")).say(*ORDER)
    for stranger in Chat(client, chat.history, user="bob"), Chat(client_of(url, OTHER_KEY), chat.history, user="ann"):
        assert "Fragile" not in stranger.say("yes")
    assert not backend.orders


def test_regenerating_and_editing_run_no_action_twice(client, backend):
    (chat := Chat(client)).say(*ORDER, "yes")
    assert chat.back(1).generate() == "Ordered: R1."
    chat.back(2).say("yes please")
    (again := chat.back(3)).generate()
    assert again.say("yes") == "Ordered: R1."
    assert len(backend.orders) == 1
    assert chat.say(*ORDER, "yes") == "Ordered: R2."


def test_an_edited_answer_fills_no_later_slot_and_confirms_no_later_order(client, backend):
    (chat := Chat(client)).say(*ORDER[:3])
    edited = chat.back(2)
    assert edited.say("5").endswith("Tell me what to change.\nWhat shall we print on them?")
    assert "Fragile" in edited.say("Fragile")
    old = Chat(client, edited.history)
    edited.say("yes", *ORDER)
    assert "go back" in old.say("ok")
    assert backend.orders == [{"size": "large", "count": "4", "label": "Fragile"}]


def test_a_front_end_may_keep_only_the_last_reply(client, backend):
    chat = Chat(client)
    for text in (*ORDER, "yes") * 2:
        del chat.history[:-1]
        reply = chat.say(text)
    assert reply == "Ordered: R2."


def test_the_clients_own_retry_on_another_router_runs_the_action_once(routers, url, client, backend):
    (chat := Chat(client)).say(*ORDER)
    other, tries = httpx.URL(routers.start(ENVIRONMENT)), []

    def balance(request):
        tries.append(request)
        request.url = request.url.copy_with(port=other.port) if len(tries) > 1 else request.url

    backend.go.clear()
    with httpx.Client(trust_env=False, event_hooks={"request": [balance]}) as http, ThreadPoolExecutor() as pool:
        chat.client = client.with_options(http_client=http, timeout=0.5, max_retries=8)
        reply = pool.submit(chat.say, "yes")
        eventually(lambda: len(tries) > 1)
        backend.go.set()
        assert (reply.result(), len(backend.orders)) == ("Ordered: R1.", 1)


def test_no_person_is_promised_where_no_agent_could_reply(routers):
    chat = Chat(client_of(routers.start(ENVIRONMENT, offer_person=True)))
    assert "can't pass you to a person" in chat.say("talk to a person")
    assert "can't pass you to a person" in chat.say("I have a complaint")
    assert "a person?" not in chat.say("zebra quantum violin", "purple monsoon algebra")
    assert chat.say("How long does delivery take?") == "Three days."


def test_turns_carry_the_channel_and_belong_to_the_key_and_the_user(routers, client):
    Chat(client, extra_headers={"X-OpenWebUI-User-Id": "ann"}).say("运费谁出")
    [(metadata,)] = routers.logged("metadata")
    assert "openai" in metadata
    routers.run(routers.stores.forget.user("ann", "site"))
    assert not routers.logged("metadata")


@pytest.mark.parametrize(
    ("key", "error"), [("wrong", openai.AuthenticationError), (ADMIN_KEY, openai.PermissionDeniedError)]
)
def test_only_an_api_key_is_let_in(url, key, error):
    for call in client_of(url, key).models.list, lambda: Chat(client_of(url, key)).say("hello"):
        with pytest.raises(error):
            call()


def test_bad_requests_get_openais_errors(url, client):
    for messages in [], [{"role": "system", "content": "x"}], [{"role": "user", "content": "x" * 2001}], "text":
        with pytest.raises(openai.BadRequestError) as caught:
            client.chat.completions.create(model="shop", messages=messages, stream=True)
        assert (caught.value.type, caught.value.code) == ("invalid_request_error", "invalid_argument")
    for body, status in (
        (b"{", 400),
        (b"[" * 10**5, 400),
        (rb'{"messages":[{"role":"user","content":"\ud800"}]}', 400),
        (b" " * 2**21, 413),
    ):
        response = CLIENT.post(f"{url}/v1/chat/completions", content=body, headers={"Authorization": f"Bearer {KEY}"})
        assert (response.status_code, bool(response.json()["error"]["message"])) == (status, True)


def test_it_is_off_by_default_and_never_on_without_a_key(routers):
    assert routers.start({"BOTMUX_API_KEYS": KEY}) == ""
    with pytest.raises(BotmuxError, match="BOTMUX_API_KEYS"):
        routers.start({"BOTMUX_OPENAI_SERVE_AS": "shop"})
