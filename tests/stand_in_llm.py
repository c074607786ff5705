"""An OpenAI-style chat endpoint on loopback that replies as a test tells it to."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


@dataclass
class Raw:
    """A whole HTTP response, in the place of a completion's text."""

    status: int
    body: str = "{}"
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][1]["content"]

    @property
    def numbered(self):
        """The title of each numbered item or candidate, by its number."""
        return {n: json.loads(line)[0] for n, line in re.findall(r"^(\d+)\. \w+ (\[.*)$", self.user, re.MULTILINE)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append(asked := Asked({name.lower(): value for name, value in self.headers.items()}, body))
        reply = self.server.reply(asked)
        if not isinstance(reply, Raw):
            usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
            reply = Raw(200, json.dumps({"choices": [{"message": {"content": reply}}], "usage": usage}))
        with suppress(OSError):  # The client may have given up.
            self.send_response(reply.status)
            for name, value in ({"content-type": "application/json"} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def stand_in():
    """Set its `reply` to a function of an Asked. `asked` lists the requests, and `hang` is a reply that never comes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        ended = threading.Event()
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}/v1", []
        server.hang = lambda asked: ended.wait() and ""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            ended.set()
            server.shutdown()


def teaching(written):
    """A reply function. `written` gives an item's wordings and near misses from its title."""

    def reply(asked):
        found = {number: written(title) for number, title in asked.numbered.items()}
        return json.dumps({n: {"ask": ask, "miss": miss} for n, (ask, miss) in found.items()}, ensure_ascii=False)

    return reply
