"""Every call with every role, on two replicas that share a database."""

import io
import os
import pwd
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from accounts.staff import METHODS, PASSWORD, ROLES, Person, signed_in
from support import serving

from botmux.cli.main import main
from botmux.runtime.release.store import ReleaseStore

API_KEY, ADMIN_KEY = "a-client-key-for-tests", "an-admin-key-for-tests"
REFUSED = ("UNAUTHENTICATED", "PERMISSION_DENIED")
# The calls that each role adds to those of the roles above it. A new call must be given a place here.
TABLE = {
    "viewer": """
        get_caller change_password sign_out
        get_overview get_traffic get_task_diagram list_documents get_document
        get_report export_report list_transcripts get_transcript list_kept_cases
        ask_as_test receive_as_test feedback suggest release_session
        list_entries get_entry list_edits list_clashes
        list_gaps list_suggestions list_releases list_canaries
        get_widget ask_in_preview receive_in_preview
    """,
    "agent": """
        list_handoffs list_inbox get_handoff take_handoff reply_to_handoff end_handoff suggest_replies mark_left_message
    """,
    "editor": """
        add_entry change_entry delete_entry undo_edit resolve_clash
        answer_gap dismiss_gap accept_suggestions dismiss_suggestions fix_turn remove_kept_case
        list_files read_file export_entries get_sheet create_draft publish_draft get_draft
        start_enrichment stop_enrichment get_enrichment
        use_release start_canary promote_canary abort_canary
    """,
    "admin": """
        list_accounts add_account change_account remove_account list_audit_records
        forget forget_session forget_user receive ask converse
    """,
}
NOT_FOR_STAFF = ("BotService", "DecisionService", "SignInService")
# Signing out comes last, since it works.
CALLS = sorted((name for service, name in METHODS if service not in NOT_FOR_STAFF), key="sign_out".__eq__)
STREAMS = {name for (_, name), method in METHODS.items() if method.client_streaming}


def allowed(role):
    return {name for lower in ROLES[: ROLES.index(role) + 1] for name in TABLE[lower].split()}


def accounts(*arguments, stdin=""):
    with patch("sys.stdin", io.StringIO(stdin)), patch.dict(os.environ):
        return main(["accounts", *map(str, arguments)])


@pytest.fixture(scope="module")
def replicas(tiny_folder, tmp_path_factory):
    """Only the first has an admin key. They serve a release's folder, so that no call starts a build."""
    arguments = ReleaseStore(tiny_folder).current().root, "--state", tmp_path_factory.mktemp("state")
    # The key has the name of an account.
    keys = {"BOTMUX_API_KEYS": f"viewer:{API_KEY}"}
    with ExitStack() as stack:
        environments = keys | {"BOTMUX_ADMIN_KEY": ADMIN_KEY}, keys
        yield [stack.enter_context(serving(*arguments, env=env)) for env in environments]


@pytest.fixture(scope="module")
def owner(replicas):
    return Person(replicas[0], ADMIN_KEY)


@pytest.fixture(scope="module")
def team(owner):
    return {role: owner.hire(role, role) for role in ROLES}


def test_the_table_has_every_call():
    assert allowed("admin") == set(CALLS)


@pytest.mark.parametrize("role", ROLES)
def test_each_role_makes_the_calls_of_the_table_and_no_others(replicas, team, role):
    assert set(team[role]("get_caller")["calls"]) == allowed(role)
    by_http, by_grpc = (signed_in(server, role) for server in replicas)
    for name in CALLS:
        codes = {by_grpc.over_grpc(name), *([] if name in STREAMS else [by_http.over_http(name)])}
        if name in allowed(role):
            assert not codes & {*REFUSED, "UNIMPLEMENTED", "INTERNAL"}, name
        else:
            assert codes == {"PERMISSION_DENIED"}, name


def test_no_admin_call_takes_an_api_key_a_made_up_token_or_nothing(replicas, team):
    for (service, name), server in ((method, server) for method in METHODS for server in replicas):
        if service not in (*NOT_FOR_STAFF, "RouterService"):
            for key in ("", API_KEY, team["admin"].key[:-1]):
                assert Person(server, key).over_http(name) in REFUSED, name
            assert Person(server).over_grpc(name) in REFUSED, name


def test_a_change_to_an_account_holds_at_once_on_the_other_replica(replicas, owner, team):
    def codes(person, name):
        return {person.at(replicas[1]).over_http(name), person.at(replicas[1]).over_grpc(name)}

    ann = owner.hire("Ann", "editor")
    assert codes(ann, "list_files") == {"OK"}
    owner("change_account", name="ann", role="ROLE_VIEWER")
    assert (codes(ann, "list_files"), codes(ann, "list_entries")) == ({"PERMISSION_DENIED"}, {"OK"})
    owner("change_account", name="ann", password="another long password")
    assert codes(ann, "list_entries") == {"UNAUTHENTICATED"}
    ann = signed_in(replicas[1], "ANN", "another long password")
    owner("remove_account", name="ann")
    assert codes(ann, "list_entries") == codes(ann, "suggest") == {"UNAUTHENTICATED"}


def test_a_call_that_was_waiting_gives_a_removed_account_nothing(owner, team):
    bo = owner.hire("bo", "agent")
    version = bo("list_inbox")["version"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(bo.over_http, "list_inbox", after=version, wait_seconds=1)
        owner("remove_account", name="bo")
        assert waiting.result() == "UNAUTHENTICATED"


def test_staff_chat_in_sessions_of_their_own(replicas, team):
    customer, viewer, asked = Person(replicas[0], API_KEY), team["viewer"], {"text": "When is the shop open?"}
    theirs, own = customer("ask", **asked)["session_id"], viewer("ask_as_test", **asked)
    assert own["text"] == "Nine to five."
    viewer("feedback", session_id=own["session_id"], turn_id=own["turn_id"], rating="RATING_UP")
    assert viewer.over_http("receive_as_test", session_id=own["session_id"]) == "OK"
    for name in ("receive_as_test", "release_session"):
        assert viewer.over_http(name, session_id=theirs) == "PERMISSION_DENIED"
    for person in (viewer, team["editor"]):
        assert person.over_http("ask_as_test", session_id=theirs, **asked) == "PERMISSION_DENIED"
        assert person.over_http("ask_as_test", known_slots={"customer": "7"}, **asked) == "PERMISSION_DENIED"
    assert customer.over_http("ask", session_id=own["session_id"], **asked) == "PERMISSION_DENIED"


def test_a_change_is_recorded_under_the_name_that_the_server_knows(replicas, owner, team):
    editor, user = team["editor"].at(replicas[1]), uuid.uuid4().hex
    entry = {"questions": ["Do you sell gift cards?"], "answers": ["Yes."]}
    added = editor("add_entry", entry=entry, author="someone else")
    assert added["edit"]["author"] == "editor"
    editor("change_entry", entry=added["served"]["entry"], version=added["served"]["version"])  # Changes nothing.
    owner("undo_edit", number=added["edit"]["number"])
    editor("dismiss_gap", question_ids=["0" * 16], undo=True)
    assert editor.over_grpc("delete_entry", id="nothing") == "NOT_FOUND"
    owner("ask", text="Hello")
    team["admin"]("forget_user", user_id=user)
    team["admin"]("change_account", name="agent", role="ROLE_AGENT")
    records = owner("list_audit_records", limit=6)["records"]
    assert [(one["name"], one["action"], one["subject"], one["failed"]) for one in reversed(records)] == [
        ("editor", "add_entry", "Do you sell gift cards?", False),
        ("admin:", "undo_edit", "Do you sell gift cards?", False),
        ("editor", "restore_gap", "", False),
        ("editor", "delete_entry", "", True),
        ("admin", "forget_user", "", False),
        ("admin", "change_account", "agent, agent", False),
    ]
    assert PASSWORD not in owner.post("list_audit_records", limit=500).text
    assert {one["name"] for one in owner("list_audit_records", name="editor")["records"]} == {"editor"}


def test_a_server_with_no_admin_key_keeps_its_last_admin(replicas, team):
    admin = team["admin"].at(replicas[1])
    assert admin.over_http("remove_account", name="admin") == "FAILED_PRECONDITION"
    assert admin.over_http("change_account", name="admin", role="ROLE_EDITOR") == "FAILED_PRECONDITION"
    assert admin("get_caller")["role"] == "ROLE_ADMIN"


def test_an_open_server_closes_with_its_first_account_and_the_command_opens_it_again(tiny_folder, tmp_path, capsys):
    state = f"--state={tmp_path}"
    with serving(tiny_folder, state) as server:
        anyone = Person(server)
        assert anyone("get_caller")["role"] == "ROLE_ADMIN"
        assert accounts("add", server.address, "cy", "viewer", stdin=PASSWORD) == 2
        assert accounts("add", tiny_folder, "王芳", "admin", state, stdin=f"{PASSWORD}\n") == 0
        assert anyone.over_http("list_entries") == anyone.over_grpc("list_entries") == "UNAUTHENTICATED"
        assert anyone.over_http("ask", text="Hello") == anyone.over_grpc("ask", text="Hello") == "OK"

        wang = signed_in(server, "王芳")
        wang.headers["Host"] = "bots.example.com"  # As through a proxy.
        record = wang("list_audit_records")["records"][0]
        assert (record["name"], record["action"]) == (f"os:{pwd.getpwuid(os.getuid()).pw_name}", "add_account")
        assert accounts("list", tiny_folder, state) == 0
        assert "admin   王芳" in capsys.readouterr().out
        assert accounts("password", tiny_folder, "王芳", state, stdin="short") == 2
        assert accounts("remove", tiny_folder, "王芳", state) == 0
        assert "open to every program" in capsys.readouterr().out
        assert (wang.over_http("list_entries"), anyone.over_http("list_entries")) == ("UNAUTHENTICATED", "OK")
