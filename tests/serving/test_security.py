import os
import ssl
from types import SimpleNamespace
from unittest.mock import patch

import grpc
import httpx
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from hypothesis import given
from hypothesis import strategies as st
from support import botmux, free_port, serving

from botmux.cli.main import main
from botmux.client import Client, Outcome, Tls
from botmux.errors import BotmuxError, BusyError
from botmux.runtime.rpc.access import Access, Caller
from botmux.runtime.rpc.gate import Gate
from botmux.v1.bot_pb2 import DescribeRequest
from botmux.v1.bot_pb2_grpc import BotServiceStub

WEB, WEB_NEW, APP, ADMIN, SERVICE = (name.ljust(20, "0") for name in ("web", "webnew", "app", "admin", "service"))
KEYS = {"BOTMUX_API_KEYS": f"web:{WEB}, web:{WEB_NEW},app:{APP}", "BOTMUX_ADMIN_KEY": ADMIN}
QUESTION = "Who pays for return postage?"
Code = grpc.StatusCode


def code_of(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except grpc.RpcError as error:
        return error.code()
    return Code.OK


def post(server, name, key="", **body):
    return httpx.post(f"{server.url}/v1/{name}", json=body, headers={"Authorization": f"Bearer {key}"} if key else {})


def staff(*arguments):
    with patch.dict(os.environ, BOTMUX_ADMIN_KEY=ADMIN):
        return main(arguments)


@pytest.fixture(scope="module")
def keyed(tiny_folder, tmp_path_factory):
    with serving(tiny_folder, "--state", tmp_path_factory.mktemp("state"), env=KEYS) as server:
        yield server


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder, ours, theirs = tmp_path_factory.mktemp("tls"), trustme.CA(), trustme.CA()
    ours.cert_pem.write_to_path(folder / "ca")
    made = {}
    for name, issuer in (("localhost", ours), ("web.test", ours), ("app.test", ours), ("stranger.test", theirs)):
        issued = issuer.issue_cert(name)
        issued.cert_chain_pems[0].write_to_path(folder / f"{name}.crt")
        issued.private_key_pem.write_to_path(folder / f"{name}.key")
        made[name.partition(".")[0]] = Tls(folder / "ca", folder / f"{name}.crt", folder / f"{name}.key")
    own = made["localhost"]
    files = {"CERT": own.cert, "KEY": own.key, "CA": own.ca, "CLIENT_CA": own.ca}
    return SimpleNamespace(**made, mutual={f"BOTMUX_TLS_{name}": str(path) for name, path in files.items()})


def test_a_call_needs_a_key_and_administration_needs_its_own(keyed):
    for key, code, asking, listing in (
        ("", Code.UNAUTHENTICATED, 401, 401),
        (WEB[:-1], Code.UNAUTHENTICATED, 401, 401),
        (WEB, Code.OK, 200, 403),
        (ADMIN, Code.OK, 200, 200),
    ):
        with Client(keyed.address, api_key=key) as client:
            assert code_of(client.ask, QUESTION) == code
            with client.converse() as call:
                assert code_of(call.type, QUESTION) == code
        assert post(keyed, "ask", key, text=QUESTION).status_code == asking
        assert post(keyed, "list_releases", key).status_code == listing
    assert "UNAUTHENTICATED" in botmux("canary", "show", keyed.address).stderr
    assert botmux("canary", "show", keyed.address, env={"BOTMUX_ADMIN_KEY": ADMIN}).returncode == 0


def test_a_session_belongs_to_its_key_s_name_and_its_user(keyed):
    mine = {"session_id": "owned", "user_id": "anne"}
    first = post(keyed, "ask", WEB, text=QUESTION, request_id="r", **mine).json()
    for key, user in ((APP, "anne"), (WEB, "bob"), (WEB, "")):
        other = mine | {"user_id": user}
        assert post(keyed, "ask", key, text=QUESTION, request_id="r", **other).status_code == 403
        assert post(keyed, "forget_session", key, **other).status_code == 403
    assert post(keyed, "release_session", APP, session_id="owned").status_code == 403
    assert post(keyed, "ask", WEB_NEW, text=QUESTION, request_id="r", **mine).json() == first
    assert staff("forget", keyed.address, "owned") == 0
    assert post(keyed, "ask", APP, text=QUESTION, session_id="owned").status_code == 200


def test_a_key_forgets_only_its_own_users_and_only_staff_list_hand_offs(keyed):
    sessions = {key: post(keyed, "ask", key, text=QUESTION, user_id="cy").json()["session_id"] for key in (WEB, APP)}

    def still_owned():
        return [post(keyed, "forget_session", key, session_id=one).status_code == 403 for key, one in sessions.items()]

    assert post(keyed, "forget_user", WEB).status_code == 400
    assert post(keyed, "forget_user", WEB, user_id="cy").json() == {"files_cleared": True}
    assert still_owned() == [False, True]
    assert [post(keyed, name, WEB).status_code for name in ("forget", "list_handoffs")] == [403, 403]
    assert staff("forget", keyed.address, "--user", "cy") == 0
    assert still_owned() == [False, False]


def test_health_needs_no_key(keyed):
    with grpc.insecure_channel(keyed.address) as channel:
        assert code_of(health_pb2_grpc.HealthStub(channel).Check, health_pb2.HealthCheckRequest()) == Code.OK


@pytest.mark.parametrize(
    ("only", "env", "wanted"),
    [
        ("router", {"BOTMUX_ADMIN_KEY": ADMIN, "BOTMUX_SERVICE_KEY": SERVICE}, "BOTMUX_API_KEYS"),
        ("faq", KEYS, "BOTMUX_SERVICE_KEY"),
    ],
)
def test_off_loopback_a_service_with_no_authentication_does_not_start(tiny_folder, only, env, wanted):
    done = botmux("serve", tiny_folder, "--only", only, "--host", "0.0.0.0", "--until-eof", env=env)
    assert (done.returncode, done.stdout) == (2, "")
    assert wanted in done.stderr


@pytest.mark.parametrize(
    "environment",
    [
        {"BOTMUX_API_KEYS": "web:hunter2"},
        {"BOTMUX_API_KEYS": f"web:{ADMIN}", "BOTMUX_ADMIN_KEY": ADMIN},
        {"BOTMUX_TLS_CLIENT_CA": "ca.pem"},
        {"BOTMUX_TLS_CERT": __file__, "BOTMUX_TLS_KEY": __file__},
    ],
)
def test_a_weak_or_shared_key_and_half_a_certificate_are_refused_without_being_shown(environment):
    with pytest.raises(BotmuxError) as refused:
        Access.configured(environment)
    assert "hunter2" not in str(refused.value)
    assert ADMIN not in str(refused.value)


@pytest.mark.parametrize("role", ["admin", "service"])
def test_api_keys_alone_close_every_other_door(role):
    access = Access.configured({"BOTMUX_API_KEYS": WEB})
    for authorization in ("", f"Bearer {WEB}"):
        with pytest.raises(BotmuxError):
            access.caller(role, authorization, "")


def test_a_bot_answers_only_the_router_that_has_its_key(tiny_folder, tmp_path):
    env = {"BOTMUX_SERVICE_KEY": SERVICE}
    with (
        serving(tiny_folder, "--only", "faq", "--state", tmp_path, env=env) as faq,
        serving(tiny_folder, "--only", "router", "--state", tmp_path, f"--peer=faq={faq.address}", env=env) as router,
        grpc.insecure_channel(faq.address) as channel,
    ):
        assert code_of(BotServiceStub(channel).Describe, DescribeRequest()) == Code.UNAUTHENTICATED
        assert post(router, "ask", text=QUESTION).json()["text"] == "We do."


def test_mutual_tls_holds_from_the_client_to_the_bot_and_a_certificate_owns_its_sessions(
    tiny_folder, tmp_path, certificates
):
    common, health_port = (tiny_folder, "--state", tmp_path), free_port()
    with serving(*common, "--only", "faq", env=certificates.mutual) as faq:
        peer = faq.address.replace("127.0.0.1", "--peer=faq=localhost")
        with serving(*common, "--only=router", peer, "--health-port", health_port, env=certificates.mutual) as router:
            address, url = (text.replace("127.0.0.1", "localhost") for text in (router.address, router.url))
            with Client(address, tls=certificates.web) as client:
                assert client.ask(QUESTION, session_id="s").outcome == Outcome.OUTCOME_ANSWERED
            with Client(address, tls=certificates.app) as client:
                assert code_of(client.ask, QUESTION, session_id="s") == Code.PERMISSION_DENIED
            for tls in (None, Tls(certificates.web.ca), certificates.stranger):
                with Client(address, timeout=0.5, tls=tls) as client:
                    assert code_of(client.ask, QUESTION) in (Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED)
            context = ssl.create_default_context(cafile=certificates.web.ca)
            with pytest.raises(httpx.TransportError):
                httpx.post(f"{url}/v1/ask", json={}, verify=context)
            context.load_cert_chain(certificates.web.cert, certificates.web.key)
            assert httpx.post(f"{url}/v1/ask", json={"session_id": "s"}, verify=context).status_code == 200
            assert httpx.post(f"{url}/v1/list_releases", json={}, verify=context).status_code == 403
            with grpc.insecure_channel(f"127.0.0.1:{health_port}") as channel:
                assert code_of(health_pb2_grpc.HealthStub(channel).Check, health_pb2.HealthCheckRequest()) == Code.OK
                assert code_of(channel.unary_unary("/botmux.v1.RouterService/Ask"), b"") == Code.UNIMPLEMENTED


def test_the_rate_limit_is_for_each_key_and_covers_grpc_streams_and_http(tiny_folder, tmp_path):
    with serving(tiny_folder, "--state", tmp_path, "--rate-limit", 0.01, env=KEYS) as server:
        with Client(server.address, api_key=WEB) as client:
            assert [code_of(client.ask, QUESTION) for _ in range(2)] == [Code.OK, Code.RESOURCE_EXHAUSTED]
            with client.converse() as call:
                assert "limit" in call.type(QUESTION).error
        assert [post(server, "ask", key).status_code for key in (WEB_NEW, APP, ADMIN, ADMIN)] == [429, 200, 200, 200]


@given(st.lists(st.floats(0, 0.3), max_size=200), st.integers(1, 20))
def test_no_stretch_of_time_lets_more_through_than_the_rate_and_one_burst(pauses, rate):
    now, admitted = [0.0], []
    gate = Gate(rate=rate, clock=lambda: now[0])
    for pause in pauses:
        now[0] += pause
        try:
            gate.enter(Caller("web"))
        except BusyError:
            assert now[0] - admitted[-1] < 1 / rate + 1e-9
        else:
            admitted.append(now[0])
    assert all(len(admitted) - first <= rate * (admitted[-1] - at + 1) + 1.001 for first, at in enumerate(admitted))
