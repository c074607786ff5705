"""Runs the production overlay's containers, as the API server stored them, through docs/operations.md."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from deploy.containers import Mount, Network
from deploy.manual import blocks
from k8s.cluster import rendered
from k8s.pods import container_of, passes_probe, sandbox, secrets_of
from k8s.wiring import COMPONENT, Namespace
from support import ROOT, eventually

from botmux.building.training.model_cache import cache_folder
from botmux.runtime.release.store import ReleaseStore, link_tree
from deploy import walkthrough


@pytest.fixture(scope="module")
def namespace(cluster, shell):
    overlays = (rendered(ROOT / "k8s/overlays" / name) for name in ("production", "canary"))
    return Namespace([item for objects in overlays for item in cluster.apply(objects)])


@pytest.fixture(scope="module")
def secrets(cluster, shell):
    return secrets_of(cluster, "botmux")


@pytest.fixture(scope="module")
def volume(tmp_path_factory):
    (volume := tmp_path_factory.mktemp("node") / "botmux-data").mkdir()
    if cache_folder().is_dir():  # To save exporting the models again.
        for model in filter(Path.is_dir, cache_folder().iterdir()):
            link_tree(model, volume / "cache" / model.name)
    return volume


@pytest.fixture(scope="module")
def network(namespace, secrets, shell, volume):
    containers = [container_of(pod, namespace.names_of(pod), secrets, volume.parent) for pod in namespace.pods.values()]
    with closing(Network(volume.parent, containers, sandbox)) as network:
        shell.functions = network.functions("botmux-admin", "botmux-build", "botmux-router:50051")
        walkthrough.first_release(shell, lambda: network.start({p.name: p.port("health") for p in namespace.services}))
        yield network


@pytest.fixture(scope="module")
def client(network, secrets):
    keys, ca = secrets["botmux"]["BOTMUX_API_KEYS"], secrets["botmux-tls"]["ca.crt"]
    with closing(walkthrough.Caller(network.addresses["botmux-router"], keys, ca)) as client:
        yield client


def test_each_container_is_its_own_service_and_passes_its_probes(namespace, network):
    for pod in namespace.services:
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert passes_probe(network.addresses[pod.name], pod.container[probe])
        eventually(lambda pod=pod: "is serving" in network.log(pod.name))
        lines = [json.loads(line) for line in network.log(pod.name).splitlines()]
        assert any(line["message"].startswith(f"{pod.labels[COMPONENT]} is serving") for line in lines)


def test_every_bot_answers_through_the_router(client):
    walkthrough.check_every_bot_answers(client)


def test_a_call_with_no_key_is_refused(network, shell):
    printed = shell('admin env -u BOTMUX_ADMIN_KEY botmux ask "$ROUTER" hello 2>&1', statuses=(2,))
    assert "UNAUTHENTICATED" in printed


def test_new_content_is_canaried_promoted_and_undone_with_no_failed_call(shell, client):
    walkthrough.canary_of_content(shell, client)


def test_new_code_is_canaried_and_takes_over_while_the_stable_pod_is_replaced(network, shell, client):
    promote, finish = blocks("A canary of new code")
    with walkthrough.steady_traffic(client) as releases:
        assert "It gets all traffic" in shell(promote)
        assert network.stop("botmux-faq") == 0
        network.start({"botmux-faq": 50052})
        # What minReadySeconds waits for.
        metrics, found = f"http://{network.addresses['botmux-router']}:9090", 'replicas{peer="faq",state="up"} 1'
        eventually(lambda: found in httpx.get(metrics, trust_env=False).text)
        assert "finished" in shell(finish)
        assert network.stop("botmux-faq-canary") == 0
        releases.clear()
        eventually(lambda: releases)


def alone(container, folder):
    with closing(Network(folder, [container], sandbox)) as network:
        network.start({container.name: 50052})


def with_volume(container, volume):
    mounts = [Mount(volume, "/data", True) if mount.target == "/data" else mount for mount in container.mounts]
    return replace(container, mounts=mounts)


def test_a_service_needs_only_its_own_part_and_is_never_ready_with_a_damaged_one(network, volume, tmp_path):
    shutil.copytree(volume / "bot", tmp_path / "copy/bot")
    release = ReleaseStore(tmp_path / "copy/bot").current()
    for part in release.manifest.parts.keys() - {"encoder", "kg"}:
        shutil.rmtree(release.folder / part)
    container = with_volume(network.containers["botmux-kg"], tmp_path / "copy")
    alone(container, tmp_path)
    with next(filter(Path.is_file, (release.folder / "kg").iterdir())).open("ab") as file:
        file.write(b" ")
    with pytest.raises(AssertionError, match="damaged"):
        alone(container, tmp_path)


def without(container, prefix):
    return replace(
        container,
        command=[word for word in container.command if not (word.startswith(prefix) and word[0] == "-")],
        environment={name: value for name, value in container.environment.items() if not name.startswith(prefix)},
        mounts=[mount for mount in container.mounts if mount.target != prefix],
    )


@pytest.mark.parametrize(
    ("service", "prefix", "message"),
    [
        ("kg", "/data", "has no release yet"),
        ("kg", "/tls", "BOTMUX_TLS_ files"),
        ("faq", "BOTMUX_DATABASE_URL", "Read-only file system"),
        ("router", "--peer=kg", "Add --peer kg"),
    ],
)
def test_a_container_that_lacks_something_is_found(network, service, prefix, message, tmp_path):
    with pytest.raises(AssertionError, match=message):
        alone(without(network.containers[f"botmux-{service}"], prefix), tmp_path)
