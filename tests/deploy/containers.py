"""Runs containers side by side on loopback. Each has an address of its own, so it keeps its ports and its names."""

import os
import random
import shlex
import socket
import subprocess
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
from support import eventually

SERVICES = ("router", "faq", "kg", "task", "chitchat", "reader")
# What a build needs of this machine to reach the model hub.
HUB = {name: value for name, value in os.environ.items() if name.startswith(("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_"))}


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    read_only: bool = False


@dataclass(frozen=True)
class Container:
    name: str
    image: str
    command: list[str]
    environment: dict[str, str]
    mounts: list[Mount]
    # The names that lead to it.
    names: tuple[str, ...] = ()
    user: str = ""


class Network:
    """`launcher` gives the words that, put before a command, run it in a container."""

    def __init__(self, folder, containers, launcher):
        self.containers = {container.name: container for container in containers}
        subnet = f"127.{random.randrange(2, 255)}.{random.randrange(255)}"
        self.addresses = {name: f"{subnet}.{number}" for number, name in enumerate(self.containers, 1)}
        self._folder, self._launcher, self._processes = folder, launcher, {}
        hosts = [f"{self.addresses[c.name]} {name}" for c in containers for name in c.names]
        (folder / "hosts").write_text("\n".join(["127.0.0.1 localhost", *hosts, ""]))
        # A name that is not in that file goes to no name server.
        (folder / "nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")

    def entering(self, name):
        container = self.containers[name]
        if container.image.startswith("botmux-build"):
            return self._launcher(replace(container, environment=container.environment | HUB))
        files = [Mount(self._folder / file, f"/etc/{file}", True) for file in ("hosts", "nsswitch.conf")]
        environment = container.environment | {"GRPC_DNS_RESOLVER": "native"}
        return self._launcher(replace(container, mounts=container.mounts + files, environment=environment))

    def command(self, name):
        words = [word.replace("0.0.0.0", self.addresses[name]) for word in self.containers[name].command]
        return [*map(str, self.entering(name)), *words]

    def functions(self, admin, build, router):
        """In place of the page's, which need kubectl exec or Docker."""
        return "\n".join(
            [
                f"ROUTER={router}",
                f'admin() {{ {shlex.join(map(str, self.entering(admin)))} "$@"; }}',
                f"build() {{ {shlex.join(self.command(build))}; }}",
            ]
        )

    def start(self, ports):
        """Starts the containers that `ports` names, and waits until each listens on its port."""
        for name in ports:
            with (self._folder / f"{name}.log").open("w") as log:
                self._processes[name] = subprocess.Popen(
                    self.command(name), stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
        for name, port in ports.items():
            eventually(lambda name=name, port=port: self._listens(name, port), 600)

    def _listens(self, name, port):
        assert self._processes[name].poll() is None, f"{name} exited: {self.log(name)}"
        with suppress(OSError), socket.create_connection((self.addresses[name], port)):
            return True

    def log(self, name):
        return (self._folder / f"{name}.log").read_text()

    def server(self, name):
        """The process inside the launcher's."""
        return next(
            p for p in psutil.Process(self._processes[name].pid).children(True) if p.name().startswith(("botmux", "py"))
        )

    def stop(self, name):
        """With SIGTERM, as a container is stopped. Gives its exit status."""
        if self._processes[name].poll() is None:
            with suppress(StopIteration, psutil.NoSuchProcess):
                self.server(name).terminate()
        process = self._processes.pop(name)
        try:
            return process.wait(60)
        except subprocess.TimeoutExpired:
            for member in [*psutil.Process(process.pid).children(True), process]:
                member.kill()
            return process.wait()

    def close(self):
        for name in list(self._processes):
            self.stop(name)
