import httpx
import pytest
from google.protobuf.json_format import ParseDict
from support import alike, serving

from botmux.client import AskResponse, Client

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def server(tiny_folder, tmp_path_factory):
    with serving(tiny_folder, "--state", tmp_path_factory.mktemp("state")) as server:
        yield server


@pytest.mark.parametrize("text", ["how long till it arrives", "运费谁出 🥲", '<b>"\\\0', ""])
def test_http_gives_the_reply_that_grpc_gives(server, text):
    body = httpx.post(f"{server.url}/v1/ask", json={"text": text, "sessionId": "same"}).json()
    with Client(server.address) as client:
        assert alike(ParseDict(body, AskResponse())) == alike(client.ask(text, session_id="same"))
    assert body["session_id"] == "same"


def test_feedback_is_taken_for_a_reply(server):
    reply = httpx.post(f"{server.url}/v1/ask", json={"text": "When is the shop open?"}).json()
    ids = {name: reply[name] for name in ("session_id", "turn_id")}
    assert httpx.post(f"{server.url}/v1/feedback", json=ids | {"rating": "RATING_UP"}).status_code == 200
    assert "rating" in httpx.post(f"{server.url}/v1/feedback", json=ids).json()["message"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b"[1]", 400),
        (b"null", 400),
        (b'{"txet": "a"}', 400),
        (b'{"text": 5}', 400),
        (b'{"text": "\\ud800"}', 400),
        (b'{"\\ud800": "a"}', 400),
        ('{"text": "运费"}'.encode("gbk"), 400),
        (b"[" * 100_000, 400),
        (b'{"session_id": "\\u0000"}', 400),
        (b'{"text": "%s"}' % (b"a" * 2001), 400),
        (b" " * (2**20 + 1), 413),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_body_gets_an_error_that_says_why(server, body, status):
    response = httpx.post(f"{server.url}/v1/ask", content=body, headers=JSON)
    assert response.status_code == status
    assert response.json()["message"]


@pytest.mark.parametrize("name", ["ask", "abort_canary"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Content-Type": "text/plain"}, 400),
        (JSON | {"Origin": "http://127.0.0.1:1"}, 403),
        (JSON | {"Origin": "null"}, 403),
        (JSON | {"Host": "rebound.test", "Origin": "http://rebound.test"}, 403),
    ],
)
def test_with_no_key_no_other_web_page_can_call(server, name, headers, status):
    assert httpx.post(f"{server.url}/v1/{name}", content=b"{}", headers=headers).status_code == status
    assert "access-control-allow-origin" not in httpx.options(f"{server.url}/v1/{name}", headers=headers).headers
