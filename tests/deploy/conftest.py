import json
import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from deploy.containers import SERVICES, Container, Mount, Network
from deploy.images import Buildah
from deploy.manual import Shell, needed
from support import ROOT

from deploy import walkthrough


@pytest.fixture(scope="session")
def buildah(tmp_path_factory):
    """With both images built. BOTMUX_TEST_IMAGES names a folder that keeps their layers for the next run."""
    kept = os.environ.get("BOTMUX_TEST_IMAGES")
    buildah = Buildah(Path(kept) if kept else tmp_path_factory.mktemp("images"))
    buildah.make_base()
    buildah.build("serve", "botmux")
    buildah.build("build", "botmux-build")
    yield buildah
    buildah("rm", "--all")
    if not kept:
        buildah("rmi", "--all")


@pytest.fixture(scope="session")
def shell(tmp_path_factory):
    return Shell(tmp_path_factory.mktemp("operator"))


@pytest.fixture(scope="session")
def compose(shell, valkey, postgres):
    """The services of the Compose file, as Compose itself reads them. That takes no Docker engine."""
    shell.secrets(valkey.url, postgres.new_database())
    file = shutil.copy(ROOT / "deploy/compose.yaml", shell.folder / "deploy")
    command = [needed("docker-compose"), "--file", file, "--profile=*", "config", "--format=json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["services"]


@pytest.fixture(scope="session")
def volume(tmp_path_factory):
    os.chown(volume := tmp_path_factory.mktemp("data"), 10001, 10001)
    return volume


@pytest.fixture(scope="session")
def network(buildah, compose, shell, volume, tmp_path_factory):
    """The six services in the serving image, with a first release that the build image made from nothing."""

    def container(name):
        service = compose[name]
        image = buildah.inspect(service["image"])
        command = (service["entrypoint"] or image["Entrypoint"]) + (service["command"] or [])
        command += [] if service["entrypoint"] or service["command"] else image["Cmd"]
        mounts = [Mount(volume, mount["target"], mount.get("read_only", False)) for mount in service["volumes"]]
        return Container(name, service["image"], command, service.get("environment", {}), mounts, (name,))

    containers = [container(name) for name in (*SERVICES, "admin", "build")]
    with closing(Network(tmp_path_factory.mktemp("network"), containers, buildah.entering)) as network:
        shell.functions = network.functions("admin", "build", "router:50051")
        walkthrough.first_release(shell, lambda: network.start(dict.fromkeys(SERVICES, 50052)))
        yield network


@pytest.fixture(scope="session")
def client(network, compose):
    keys = compose["router"]["environment"]["BOTMUX_API_KEYS"]
    with closing(walkthrough.Caller(network.addresses["router"], keys)) as client:
        yield client
