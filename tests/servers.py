"""Runs Valkey and PostgreSQL on loopback, each with its own folder. `make tools` installs them into .tools/."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from support import ROOT, eventually, free_port

from botmux.runtime.stores.location import Location


def program(name):
    """From .tools/, the PATH, or where Debian keeps PostgreSQL."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [*sorted(ROOT.glob(".tools/*/bin")), *os.environ["PATH"].split(os.pathsep), *debian]
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))


class Server:
    """It can be killed, frozen, and started again on the same port and data."""

    user = None

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command(), cwd=self.folder, user=self.user, **quiet)
        eventually(self.is_ready)

    def send(self, number):
        main = psutil.Process(self.process.pid)
        family = [main, *main.children()]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return family

    def kill(self):
        if self.process.poll() is None:
            family = self.send(signal.SIGKILL)
            self.process.wait()
            eventually(lambda: not any(map(_runs, family)))

    @contextmanager
    def down(self):
        self.kill()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        self.send(signal.SIGSTOP)
        try:
            yield
        finally:
            self.send(signal.SIGCONT)

    def run(self, *command):
        home = os.environ | {"HOME": str(self.folder)}
        return subprocess.run(command, cwd=self.folder, user=self.user, env=home, capture_output=True, text=True)


def _runs(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class Valkey(Server):
    def __init__(self, folder):
        super().__init__(folder)
        self.url, self.kind = f"redis://127.0.0.1:{self.port}", "valkey" if program("valkey-server") else "redis"

    def command(self):
        options = "--bind", "127.0.0.1", "--port", str(self.port), "--appendonly", "yes", "--save", ""
        return [program(f"{self.kind}-server"), *options]

    def ask(self, *words):
        return self.run(program(f"{self.kind}-cli"), "-p", str(self.port), *words).stdout.strip()

    def is_ready(self):
        return self.ask("ping") == "PONG"


class Postgres(Server):
    # It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None

    def __init__(self, folder):
        super().__init__(folder)
        self.bin, self.reach = Path(program("initdb")).resolve().parent, ("-h", "127.0.0.1", "-p", str(self.port))
        if self.user:
            shutil.chown(folder, self.user)
        made = self.run(self.bin / "initdb", "-D", "data", "-U", "botmux", "-E", "UTF8", "--no-locale", "--no-sync")
        assert made.returncode == 0, made.stderr

    def command(self):
        # -F syncs nothing to disk, which matters only in a power cut.
        return [self.bin / "postgres", "-F", "-D", "data", *self.reach, "-k", ""]

    def is_ready(self):
        return self.run(self.bin / "pg_isready", *self.reach, "-U", "botmux").returncode == 0

    def new_database(self):
        name = f"d{uuid.uuid4().hex}"
        assert self.run(self.bin / "createdb", *self.reach, "-U", "botmux", name).returncode == 0
        return f"postgresql://botmux@127.0.0.1:{self.port}/{name}"


@contextmanager
def running(kind):
    # Not pytest's folder, which another user cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        server = kind(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.kill()


def all_bytes(folder):
    """Read by another process, since closing a SQLite file here would drop this one's locks on it."""
    return subprocess.run(["find", folder, "-type", "f", "-exec", "cat", "{}", "+"], capture_output=True).stdout


def environment_of(location: Location):
    """What makes `botmux` use these stores. Give it `--state location.folder` too."""
    return {"BOTMUX_SESSIONS_URL": location.sessions_url, "BOTMUX_DATABASE_URL": location.database_url}
