"""Runs the commands of docs/operations.md as they stand there."""

import os
import re
import subprocess
from pathlib import Path

from servers import program
from support import ROOT


def blocks(heading):
    """The shell blocks between a heading and the next."""
    page = (ROOT / "docs/operations.md").read_text()
    section = re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#+ |\Z)", page, re.MULTILINE | re.DOTALL)[1]
    return re.findall(r"^```sh\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def needed(name):
    path = program(name)
    assert path, f"{name} is not installed"
    return path


class Shell:
    """An operator's terminal, in a folder that looks like a checkout. Variables last from one block to the next."""

    def __init__(self, folder, **environment):
        self.folder, self.functions = folder, ""
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("examples", "k8s"):
            (folder / name).symlink_to(ROOT / name)
        (folder / "deploy").mkdir()
        for name in ("new-secrets", "new-certificate"):
            (folder / "deploy" / name).symlink_to(ROOT / "deploy" / name)
        self.environment = os.environ | {"HOME": str(folder)} | environment

    def add_to_path(self, *names):
        folders = [str(Path(needed(name)).resolve().parent) for name in names]
        self.environment["PATH"] = os.pathsep.join([*folders, self.environment["PATH"]])

    def __call__(self, script, statuses=(0,)):
        keep = "touch .variables; . ./.variables; trap 'declare -p old new >.variables 2>/dev/null || true' EXIT"
        command = ["bash", "-euo", "pipefail", "-c", "\n".join([keep, self.functions, script])]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode in statuses, f"{script}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def secrets(self, sessions_url, database_url):
        """Makes them as the page says, and puts in these stores' URLs."""
        self(blocks("Secrets")[0])
        file = self.folder / "deploy/.env"
        values = dict(line.split("=", 1) for line in file.read_text().splitlines())
        values |= {"BOTMUX_SESSIONS_URL": sessions_url, "BOTMUX_DATABASE_URL": database_url}
        file.write_text("".join(f"{name}={value}\n" for name, value in values.items()))
        return values
