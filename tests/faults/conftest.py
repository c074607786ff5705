"""Two routers, replicas of each bot, Valkey, PostgreSQL and a backend, on loopback and under a steady load."""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, cycle

import grpc
import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families
from servers import Server, environment_of
from support import TINY_FAQ, built, eventually, faq_sheet, free_port

from botmux.runtime.stores.location import Location
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_PROMPTED, OUTCOME_UNAVAILABLE
from botmux.v1.router_pb2 import AskRequest
from botmux.v1.router_pb2_grpc import RouterServiceStub

TASKS = r"""
tasks:
  redirect:
    examples: [redirect my parcel, send my parcel somewhere else, "redirect [KD10001](order) to [York](city)"]
    slots:
      order: {type: pattern, pattern: 'KD\d{5}', ask: "Which order?"}
      city: {type: choice, values: [Leeds, York], ask: "To where?"}
    action: {url: "URL", timeout: 2}
    reply: "{order} goes to {city}."
"""
MAX_IN_FLIGHT = 32
SECONDS = 20


class Backend(ThreadingHTTPServer):
    """Notes the key of every call, by order. It is slow enough for a fault to strike during a call."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.keys, self.called = defaultdict(list), threading.Event()

    def handle_error(self, *_):
        """A caller was killed."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys[body["slots"]["order"]].append(self.headers["Idempotency-Key"])
        self.server.called.set()
        time.sleep(0.1)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class Service(Server):
    def __init__(self, folder, environment, *arguments):
        super().__init__(folder)
        self.address, self.metrics_port = f"127.0.0.1:{self.port}", free_port()
        ports = "--port", self.port, "--metrics-port", self.metrics_port, "--http-port", 0
        self._command = [
            sys.executable,
            "-m",
            "botmux",
            "serve",
            folder,
            "--no-build",
            "--until-eof",
            *ports,
            *arguments,
        ]
        self._environment = os.environ | environment

    def start(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([*map(str, self._command)], env=self._environment, **pipes)
        assert b"is serving" in self.process.stdout.readline()

    def metric(self, name, **labels):
        families = text_string_to_metric_families(httpx.get(f"http://127.0.0.1:{self.metrics_port}").text)
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 2**20


class Deployment:
    def __init__(self, folder, environment, backend, stack):
        self.folder, self.backend, self._environment, self._stack = folder, backend, environment, stack
        self.bots = {"faq": [], "task": []}
        for name in self.bots:
            self.scale(name, 2)
        peers = [f"--peer={name}=file:{folder.parent / name}" for name in self.bots]
        self.routers = [self._started("--only=router", f"--max-in-flight={MAX_IN_FLIGHT}", *peers) for _ in range(2)]
        self.orders = (f"KD{number}" for number in count(20_000))

    def _started(self, *arguments):
        (service := Service(self.folder, self._environment, *arguments)).start()
        self._stack.callback(service.kill)
        return service

    def scale(self, name, wanted):
        """As Kubernetes does: a replica is listed once it is ready, and is told to stop as it is taken off the list."""
        replicas = self.bots[name]
        replicas += [self._started(f"--only={name}") for _ in range(wanted - len(replicas))]
        (listing := self.folder.parent / f"{name}.new").write_text("\n".join(one.address for one in replicas[:wanted]))
        listing.replace(listing.with_suffix(""))
        while len(replicas) > wanted:
            (process := replicas.pop().process).terminate()
            assert process.wait(60) == 0


class Load:
    """Users who ask questions, and users who go through the task, through a balancer that knows nothing of botmux."""

    def __init__(self, deployment, stack):
        self._deployment, self.stop = deployment, threading.Event()
        options = [("grpc.max_reconnect_backoff_ms", 500), ("grpc.use_local_subchannel_pool", 1)]
        channels = [stack.enter_context(grpc.insecure_channel(one.address, options)) for one in deployment.routers]
        self._routers = [RouterServiceStub(channel) for channel in channels]
        self._orders = iter([next(deployment.orders) for _ in range(2000)])
        # What users were told, by kind.
        self.seen, self.done, self.callers = Counter(), [], []

    def ask(self, request, first):
        """A router that has gone is the balancer's business: the same request goes to the other."""
        try:
            return self._routers[first % 2].Ask(request, timeout=SECONDS)
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                raise
        return self._routers[1 - first % 2].Ask(request, timeout=SECONDS)

    def questions(self):
        for turn, (question, answer) in enumerate(cycle(TINY_FAQ.values())):
            if self.stop.wait(0.01):
                return
            reply = self.ask(AskRequest(text=question), turn)
            self.seen["answered" if reply.text == answer else "not answered"] += 1

    def tasks(self):
        for order in self._orders:
            if self.stop.is_set():
                return
            session, slots = uuid.uuid4().hex, {"order": order, "city": "York"}
            # Each reply must show all that earlier replies acknowledged, whichever router gives it.
            for turn, text in enumerate(("redirect my parcel", order, "York")):
                reply = self._until_taken(session, text, turn)
                assert (reply.outcome, reply.slots) == (OUTCOME_PROMPTED, dict([*slots.items()][:turn])), reply
            for turn in count(3):
                reply = self._until_taken(session, "yes", turn)
                if reply.outcome == OUTCOME_ANSWERED:
                    break
                assert (reply.outcome, reply.slots) == (OUTCOME_PROMPTED, slots), reply
                self.seen["asked to try again"] += 1
            assert reply.text == f"{order} goes to York."
            self.done.append(order)

    def _until_taken(self, session, text, turn):
        request = AskRequest(text=text, session_id=session, request_id=str(turn))
        while (reply := self.ask(request, turn)).outcome == OUTCOME_UNAVAILABLE:
            self.seen["task could not go on"] += 1
            time.sleep(0.1)
        return reply

    def until(self, kind, more):
        wanted = self.seen[kind] + more
        eventually(lambda: self._is_healthy() and self.seen[kind] >= wanted)

    def goes_on(self):
        """Waits until more questions were answered, and more tasks finished."""
        wanted = len(self.done) + 5
        self.until("answered", 50)
        eventually(lambda: self._is_healthy() and len(self.done) >= wanted)

    def during_an_action(self):
        self._deployment.backend.called.clear()
        assert self._deployment.backend.called.wait(60)

    def _is_healthy(self):
        return not any(caller.done() and caller.result() for caller in self.callers)


@pytest.fixture(scope="session")
def deployment(tmp_path_factory, valkey, postgres):
    with ExitStack() as stack:
        backend = stack.enter_context(Backend())
        threading.Thread(target=backend.serve_forever, daemon=True).start()
        stack.callback(backend.shutdown)
        tasks = TASKS.replace("URL", f"http://127.0.0.1:{backend.server_port}")
        built(
            folder := tmp_path_factory.mktemp("faults") / "bot", {"faq.csv": faq_sheet(TINY_FAQ), "tasks.yaml": tasks}
        )
        yield Deployment(folder, environment_of(Location(None, valkey.url, postgres.new_database())), backend, stack)


@pytest.fixture
def under_load(deployment):
    @contextmanager
    def running(*tolerated):
        """Fails if a call failed, or users were told anything worse than the `tolerated`."""
        with ExitStack() as stack:
            load, pool = Load(deployment, stack), stack.enter_context(ThreadPoolExecutor(6))
            stack.callback(load.stop.set)
            load.callers += map(pool.submit, (load.questions,) * 2 + (load.tasks,) * 4)
            load.goes_on()
            yield load
            load.goes_on()
        for caller in load.callers:
            caller.result()
        print(f"\n  {len(load.done)} tasks done; {dict(load.seen)}", end=" ")
        assert set(load.seen) <= {"answered", *tolerated}
        keys = [deployment.backend.keys[order] for order in load.done]
        assert all(len(set(own)) == 1 for own in keys), "an action ran under two keys, or was reported and never ran"
        repeats = sum(len(own) - 1 for own in keys)
        assert repeats <= load.seen["asked to try again"], "an action was sent again unasked"

    return running
