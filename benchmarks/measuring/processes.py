"""Runs commands and servers, and reads what they cost."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

HOST = "127.0.0.1"
_START_SECONDS, _STOP_SECONDS = 900, 30


class CommandError(Exception):
    """A command failed, or a server did not come up."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    # On time.perf_counter's clock.
    launched: float

    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def cpu_seconds(self) -> float:
        return sum(times.user + times.system for times in (process.cpu_times() for process in self._family()))

    def memory_mb(self) -> float:
        """Resident memory. Processes map much the same files, so those count once, for the one that maps the most.

        The proportional set size would depend on what else is running, this program included.
        """
        uses = [process.memory_info() for process in self._family()]
        return (sum(use.rss - use.shared for use in uses) + max(use.shared for use in uses)) / 2**20


@dataclass(frozen=True)
class Command:
    words: Sequence[object]
    # Takes all that it prints. The command runs in this file's folder.
    log: Path
    environment: Mapping[str, str] = field(default_factory=dict)

    @contextmanager
    def _launched(self) -> Iterator[subprocess.Popen[bytes]]:
        with self.log.open("wb") as log:
            process = subprocess.Popen(
                list(map(str, self.words)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.log.parent,
                env={**os.environ, "PYTHONUNBUFFERED": "1", **self.environment},
                start_new_session=True,
            )
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    def _printed(self) -> str:
        return self.log.read_text("utf-8", "replace")

    def _failure(self, what: str) -> CommandError:
        return CommandError(f"{' '.join(map(str, self.words))} {what}. It ended with:\n{self._printed()[-3000:]}")

    def run(self) -> Cost:
        started = time.perf_counter()
        with self._launched() as process:
            _, status, usage = os.wait4(process.pid, 0)
            cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise self._failure(f"exited with {process.returncode}")
        return cost

    @contextmanager
    def serving(self, ready: str) -> Iterator[Server]:
        """Yields once the server has printed `ready`."""
        launched = time.perf_counter()
        with self._launched() as process:
            while ready not in self._printed():
                if process.poll() is not None or time.perf_counter() - launched > _START_SECONDS:
                    raise self._failure("did not come up")
                time.sleep(0.01)
            yield Server(psutil.Process(process.pid), launched)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])
