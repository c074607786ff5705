"""The steps of docs/operations.md that Kubernetes and Compose share."""

import threading
from contextlib import contextmanager

import grpc
from deploy.manual import blocks
from support import eventually

from botmux.client import Outcome
from botmux.v1.router_pb2 import AskRequest
from botmux.v1.router_pb2_grpc import RouterServiceStub

QUESTIONS = {
    "faq": "How much is delivery?",
    "kg": "How much is the Aurora Desk Lamp?",
    # It asks for the order's number, so no action runs.
    "task": "I want to cancel my order",
    "chitchat": "Tell me a joke",
    "reader": "does the ember bulb work on 5 GHz",
}


class Caller:
    """Unlike the SDK it tries nothing again, so no failure is hidden."""

    def __init__(self, host, keys, ca=None):
        # The certificate has the router's name, which only the containers can look up.
        named, address = [("grpc.ssl_target_name_override", "botmux-router.botmux.svc")], f"{host}:50051"
        credentials = ca and grpc.ssl_channel_credentials(ca.encode())
        self._channel = grpc.secure_channel(address, credentials, named) if ca else grpc.insecure_channel(address)
        self._headers = [("authorization", f"Bearer {keys.partition(':')[2]}")]

    def ask(self, text):
        return RouterServiceStub(self._channel).Ask(AskRequest(text=text), 60, self._headers)

    def close(self):
        self._channel.close()


def first_release(shell, start):
    upload, ask = blocks("The first release")
    assert "is current" in shell(upload)
    start()
    eventually(lambda: "$4.95" in shell(ask))


def check_every_bot_answers(client):
    for bot, question in QUESTIONS.items():
        reply = client.ask(question)
        assert reply.outcome in (Outcome.OUTCOME_ANSWERED, Outcome.OUTCOME_PROMPTED), reply
        assert reply.candidates[0].bot == bot, reply


@contextmanager
def steady_traffic(client):
    """Yields the set of releases that have answered so far. Every call must succeed."""
    releases, failures, over = set(), [], threading.Event()

    def ask():
        while not over.wait(0.05):
            try:
                reply = client.ask(QUESTIONS["faq"])
                assert "$4.95" in reply.text, reply
                releases.add(reply.release)
            except Exception as error:
                failures.append(error)

    (thread := threading.Thread(target=ask)).start()
    try:
        yield releases
    finally:
        over.set()
        thread.join()
    assert not failures, failures


def canary_of_content(shell, client):
    change, start, promote, undo = blocks("A canary of new content")
    old = client.ask("hello").release
    client.ask("Where can I park my bicycle?")
    with steady_traffic(client) as releases:
        printed = shell(change, statuses=(1,))
        assert "is a candidate" in printed and "+ [faq] There is a rack by the door." in printed, printed
        assert releases == {old}
        assert "Serving 10% of sessions" in shell(start)
        eventually(lambda: len(releases) == 2, 120)
        printed = shell(promote)
        assert "promoted" in printed and "test cases" in printed and "There is a rack by the door." in printed, printed
        assert {client.ask("hello").release for _ in range(20)} == releases - {old}
        shell(undo)
        assert client.ask("hello").release == old
