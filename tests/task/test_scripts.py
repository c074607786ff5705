import asyncio
import runpy
import threading

import pytest
from support import ROOT

from botmux.cli.main import main
from botmux.content.settings.webhook import Webhook
from botmux.runtime.rpc.webhooks import HttpRequest, call_webhook

SCRIPT = """
now: 2027-03-10T09:00+08:00
conversations:
  - name: passes
    known_slots: {customer: anne}
    actions: {balance: {amount: 7.50}}
    turns:
      - {user: what is my balance, calls: balance, says: You have 7.50}
      - {user: courier from Leeds to York}
      - {silence: true, outcome: prompted, says: which day}
      - {user: tomorrow, slots: {day: 2027-03-11}}
  - name: fails
    turns:
      - user: 帮我把KD2048改寄到成都
      - keys: "1"
        slots: {city: 北京}
"""


def test_a_script_runs_with_its_actions_mocked_and_names_what_failed(parcels, parcel_folder, backend, tmp_path, capsys):
    (tmp_path / "script.yaml").write_text(SCRIPT, "utf-8")
    assert main(["eval", str(parcel_folder), str(tmp_path / "script.yaml")]) == 1
    printed = capsys.readouterr().out
    assert "FAILED fails (script.yaml, line 15)" in printed
    assert "slot city is 成都, not 北京" in printed
    assert "the action called is redirect, not none" in printed
    assert "1 of 2 conversations passed" in printed
    assert not backend.calls


def test_a_fault_in_a_script_names_its_line(tmp_path, capsys):
    (tmp_path / "script.yaml").write_text("conversations:\n  - turns:\n      - {user: hi, say: hello}\n")
    assert main(["eval", str(tmp_path), str(tmp_path / "script.yaml")]) == 2
    assert "line 3" in capsys.readouterr().err


@pytest.mark.parametrize("example", ["shop_folder", "shebao_folder"])
def test_the_examples_pass_their_own_scripts(request, example):
    folder = request.getfixturevalue(example)
    assert main(["eval", str(folder), str(folder / "tests/conversations.yaml")]) == 0


def test_the_demo_backend_checks_the_signature_and_works_once_for_a_key(monkeypatch):
    monkeypatch.setenv("BOTMUX_WEBHOOK_SECRET", "right")
    monkeypatch.setenv("OTHER_SECRET", "wrong")
    with runpy.run_path(str(ROOT / "examples/backend.py"))["make_server"](0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def call(key, **hook):
            webhook = Webhook(url=f"http://127.0.0.1:{server.server_port}/shop/return", **hook)
            return asyncio.run(call_webhook(webhook, key, {"slots": {"order": "FL20481"}}))

        assert call("a").body == call("a").body != call("b").body
        assert call("c", secret_env="OTHER_SECRET").detail == "HTTP 401"
        origin = f"http://127.0.0.1:{server.server_port}"
        booking = HttpRequest(f"{origin}/shop/visits", {}, "POST", '{"visit": "1"}')
        codes = [asyncio.run(call_webhook(Webhook(url=origin), key, {}, booking)).code for key in "dde"]
        assert codes == [201, 201, 409]
        server.shutdown()
