"""Requests to an existing REST API, and their secrets."""

import logging
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from botmux.runtime.rpc.webhooks import signature
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED

TOKEN = "tok/3f9a-not-for-users"


@pytest.fixture
def note(flow_desk, backend, monkeypatch):
    """Leaves a note, and gives the reply to its confirmation."""
    monkeypatch.setenv("NOTES_TOKEN", TOKEN)
    monkeypatch.setenv("BOTMUX_ALLOWED_SECRETS", f"OTHER@https://example.com, NOTES_TOKEN@{backend.url}")
    return lambda text="by the gate": flow_desk.say("I want to leave a note", text, "yes", explain=True)


@pytest.mark.parametrize("text", ['a/b?c=d&e#f%2F "g"', "放在 门口;谢", "x\r\nHost: y", "${NOTES_TOKEN} {copies} z"])
def test_a_value_stays_a_value_in_the_path_the_query_a_header_and_the_body(note, backend, text):
    text = note(text).slots["text"]
    [call] = backend.calls
    url = urlsplit(call.path)
    assert [call.method, *map(unquote, url.path.split("/"))] == ["PUT", "", "notes", text]
    assert parse_qs(url.query) == {"fixed": ["1"], "q": [text]}
    assert (unquote(call.headers["X-Note"]), call.headers["Authorization"]) == (text, f"Bearer {TOKEN}")
    assert call.body == {
        "note": {"text": f"It says: {text}", "copies": 2, "as_text": "2", "urgent": False},
        "fixed": [5, "5", True, "007"],
    }


def test_a_value_cannot_climb_out_of_its_path(flow_desk, note, backend):
    assert (
        flow_desk.say("I want to leave a note", "a/../../admin").text == "That isn't a valid text. What shall it say?"
    )
    assert not backend.calls


def test_the_signature_covers_the_method_and_the_url(note, backend, monkeypatch):
    monkeypatch.setenv("BOTMUX_WEBHOOK_SECRET", "s3cret")
    note()
    [call] = backend.calls
    signed = f"PUT {backend.url}{call.path}\n".encode() + call.raw
    assert call.headers["Botmux-Signature"] == signature(
        "s3cret", call.headers["Botmux-Timestamp"], *backend.keys, signed
    )


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"BOTMUX_ALLOWED_SECRETS": ""}, "does not list NOTES_TOKEN@http://127.0.0.1:"),
        ({"BOTMUX_ALLOWED_SECRETS": "NOTES_TOKEN"}, "does not list"),
        ({"BOTMUX_ALLOWED_SECRETS": "NOTES_TOKEN@http://127.0.0.1"}, "does not list"),
        ({"NOTES_TOKEN": ""}, "NOTES_TOKEN is not set"),
        ({"NOTES_TOKEN": f"{TOKEN}\nmore"}, "not printable"),
    ],
)
def test_a_secret_goes_only_where_the_operator_allowed(flow_desk, note, backend, monkeypatch, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert "didn't go through" in note().text
    [entry] = flow_desk.listed()
    assert cause in entry.detail
    assert TOKEN not in entry.detail
    assert not backend.calls


def test_a_secret_that_the_backend_quotes_is_neither_shown_nor_stored(flow_desk, flows, note, backend, caplog):
    caplog.set_level(logging.INFO)
    backend.plan = [(401, b'{"reject": "Bad token %s."}' % TOKEN.replace("/", r"\/").encode())]
    reply = note()
    assert reply.text == "Bad token [secret]."
    files = [*flow_desk.folder.rglob("*.db*"), *flows.release.root.rglob("*.json")]
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)
    assert TOKEN not in f"{reply}{caplog.text}"


@pytest.mark.parametrize(
    ("response", "status"), [((200, {"code": 0}), "unknown"), ((200, {}), "unknown"), ((410, b"Gone"), "done")]
)
def test_the_operator_says_what_success_is(flow_desk, note, backend, response, status):
    backend.plan = [response]
    note()
    assert [entry.status for entry in flow_desk.listed(True)] == [status]


def test_a_post_that_may_have_run_is_not_sent_again_unless_it_is_idempotent(flow_desk, backend):
    backend.plan = ["drop"]
    request = "subscribe a+b@example.com to the newsletter"
    for reply in (flow_desk.say(request, "yes"), flow_desk.say("yes", request)):
        assert (reply.outcome, "I won't send it again" in reply.text) == (OUTCOME_ANSWERED, True)
    [call] = backend.calls
    assert call.headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert parse_qs(call.raw.decode()) == {"email": ["a+b@example.com"], "list": ["news & offers"]}
    assert [entry.status for entry in flow_desk.listed()] == ["unknown"]
