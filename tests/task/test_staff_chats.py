"""Whose test chats reach the backend."""

import uuid

import pytest
from accounts.staff import Person
from support import eventually, serving

ADMIN_KEY = "an-admin-key-for-tests"


@pytest.fixture(scope="module")
def team(parcels, tmp_path_factory):
    state = tmp_path_factory.mktemp("state")
    with serving(parcels.release.root, "--state", state, env={"BOTMUX_ADMIN_KEY": ADMIN_KEY}) as server:
        yield {role: Person(server, ADMIN_KEY).hire(role, role) for role in ("viewer", "agent", "editor")}


@pytest.mark.parametrize(
    ("call", "paths"), [("ask_as_test", ["/cancel", "/handoff", "/handoff"]), ("ask_in_preview", ["/cancel"])]
)
def test_only_an_editors_chat_calls_webhooks(team, backend, call, paths):
    for role, person in team.items():
        session, replies = uuid.uuid4().hex, []
        for text in ("I want to cancel order KD3001", "yes", "转人工", "Anyone there?"):
            request = {"text": text, "session_id": session}
            replies.append(person(call, **request if call == "ask_as_test" else {"ask": request}))
        assert ("Cancelled." if role == "editor" else "would call cancel") in str(replies[1])
    eventually(lambda: len(backend.calls) >= len(paths))
    assert backend.paths == paths
    assert {one.body["session_id"] for one in backend.calls} == {session}
