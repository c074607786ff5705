import json
import re
import runpy
import subprocess
import tomllib
from pathlib import Path

import httpx
import pytest
from deploy.containers import SERVICES, Container
from deploy.manual import blocks
from support import ROOT

from botmux.runtime.release.store import ReleaseStore
from deploy import walkthrough

PYPROJECT = (ROOT / "pyproject.toml").read_text()
groups = runpy.run_path(ROOT / "deploy/dependencies.py")["groups"]


def names(requirements):
    return {re.sub("[-_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower()) for requirement in requirements}


def run(buildah, image, *command):
    entering = buildah.entering(Container(f"plain-{image}", image, [], {}, []))
    return subprocess.run([*entering, *command], stdin=subprocess.DEVNULL, capture_output=True, text=True)


def installed(buildah, image):
    return names(item["name"] for item in json.loads(run(buildah, image, "pip", "list", "--format=json").stdout))


def test_the_two_groups_are_all_that_a_plain_install_gives():
    found = groups(PYPROJECT)
    assert found["serving"] + found["building"] == tomllib.loads(PYPROJECT)["project"]["dependencies"]
    with pytest.raises(SystemExit):
        groups(PYPROJECT.replace("# Building", "# Training"))


def test_only_the_build_image_has_the_build_libraries(buildah):
    serving, building = (names(group) for group in groups(PYPROJECT).values())
    assert "torch" in building
    assert installed(buildah, "botmux") & (serving | building) == serving
    assert installed(buildah, "botmux-build") >= serving | building
    assert run(buildah, "botmux-build", "pip", "check").returncode == 0


@pytest.mark.parametrize("image", ["botmux", "botmux-build"])
def test_an_image_is_not_root_and_keeps_none_of_pips_settings(buildah, image):
    assert run(buildah, image, "id", "-u").stdout == "10001\n"
    assert run(buildah, image, "touch", "/opt/botmux/bin/botmux").returncode
    assert run(buildah, image, "test", "-s", "/etc/pip.conf").returncode


def test_the_serving_image_says_that_it_cannot_build(buildah):
    done = run(buildah, "botmux", "sh", "-c", "botmux init /tmp/bot && botmux build /tmp/bot")
    assert "Traceback" not in done.stderr and "botmux-build" in done.stderr


def test_every_bot_answers_through_the_router(client):
    walkthrough.check_every_bot_answers(client)


def test_each_service_passes_its_health_check_and_only_the_router_can_write(network, compose):
    for name in SERVICES:
        check = [word.replace("127.0.0.1", network.addresses[name]) for word in compose[name]["healthcheck"]["test"]]
        assert subprocess.run([*network.entering(name), *check[1:]], stdin=subprocess.DEVNULL).returncode == 0
        writable = subprocess.run(
            [*network.entering(name), "test", "-w", "/data/bot/.botmux"], stdin=subprocess.DEVNULL
        )
        assert (writable.returncode == 0) == (name == "router")
        assert network.server(name).uids().effective == 10001


def test_new_content_is_canaried_promoted_and_undone_with_no_failed_call(shell, client):
    walkthrough.canary_of_content(shell, client)


def test_the_console_and_the_commands_for_staff_need_no_build_library(network, shell, client):
    assert "<script" in httpx.get(f"http://{network.addresses['router']}:8051", trust_env=False).text
    client.ask("What is the capital of Mongolia?")
    shell('admin botmux gaps "$ROUTER"; admin botmux gaps /data/bot --suggestions')
    shell("admin botmux actions /data/bot; admin botmux handoffs /data/bot")
    assert "$4.95" in shell("admin sh -c 'botmux export /data/bot /tmp/sheets && cat /tmp/sheets/faq.csv'")


def test_nothing_is_written_where_a_read_only_root_would_refuse_it(buildah, network):
    for name in network.containers:
        assert [path for path in buildah.written_by(name) if Path(path).parts[1] not in ("tmp", "data")] == []


def test_a_backup_of_the_bot_folder_restores_every_release(network, shell, volume):
    back_up, restore = blocks("The bot folder")
    store = ReleaseStore(volume / "bot")
    before = store.current_id(), [release.id for release in store.all()]
    shell(back_up)
    (volume / "bot").rename(volume / "lost")
    shell(restore)
    assert (store.current_id(), [release.id for release in store.all()]) == before
    assert all(release.is_intact(part) for release in store.all() for part in release.manifest.parts)
    assert network.stop("kg") == 0
    network.start({"kg": 50052})
