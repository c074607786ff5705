"""A pretend backend for the example bots' tasks: python examples/backend.py [PORT]

It shows what a real one owes botmux: check the signature, and do the work once for each idempotency key.
A real one keeps the keys in its database, in the transaction that does the work.
"""

import hmac
import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock
from typing import Any

Slots = dict[str, str]
Result = dict[str, Any]

MAX_BODY = 2**20
MAX_AGE_SECONDS = 300


def reject(slot: str, message: str) -> Result:
    return {"reject": {"slot": slot, "message": message}}


class ExampleBusiness:
    """Every order number exists, but for those that begin FL9. Those that end in 7 have shipped."""

    def __init__(self) -> None:
        self._cancelled: set[str] = set()
        self._bookings = {"YY2048"}
        self._serial = 3000
        self.routes: dict[str, Callable[[Slots], Result]] = {
            "/shop/track": self.track,
            "/shop/cancel": self.cancel_order,
            "/shop/return": lambda slots: self._no_such_order(slots) or {"reference": self._number("RT")},
            "/shop/address": self._too_late,
            "/shop/call": lambda slots: {},
            "/shebao/book": self.book,
            "/shebao/cancel": self.cancel_booking,
            "/shebao/lost": lambda slots: {"number": self._number("GS")},
            "/shebao/progress": lambda slots: {"status": "已经制好，预计三个工作日内寄到"},
        }

    def _number(self, prefix: str) -> str:
        self._serial += 1
        return f"{prefix}{self._serial}"

    def _no_such_order(self, slots: Slots) -> Result:
        return reject("order", f"I can't find order {slots['order']}.") if slots["order"].startswith("FL9") else {}

    def _too_late(self, slots: Slots) -> Result:
        if slots["order"] in self._cancelled:
            return {"reject": {"message": f"Order {slots['order']} has been cancelled."}}
        if slots["order"].endswith("7"):
            return {"reject": {"message": f"Sorry, order {slots['order']} has already shipped."}}
        return self._no_such_order(slots)

    def track(self, slots: Slots) -> Result:
        status = "on its way, and due tomorrow" if slots["order"].endswith("7") else "being packed in our warehouse"
        return self._no_such_order(slots) or {"status": "cancelled" if slots["order"] in self._cancelled else status}

    def cancel_order(self, slots: Slots) -> Result:
        if refusal := self._too_late(slots):
            return refusal
        self._cancelled.add(slots["order"])
        return {"refund": "$49"}

    def book(self, slots: Slots) -> Result:
        if "12:00" <= slots["time"] < "13:00":
            return reject("time", "12 点到 13 点是午休时间。")
        self._bookings.add(number := self._number("YY"))
        return {"number": number}

    def cancel_booking(self, slots: Slots) -> Result:
        if slots["booking"] not in self._bookings:
            return reject("booking", f"没有找到预约 {slots['booking']}。")
        self._bookings.remove(slots["booking"])
        return {}


def is_signed(secret: str, timestamp: str, key: str, body: bytes, signature: str) -> bool:
    wanted = "v1=" + hmac.new(secret.encode(), f"{timestamp}.{key}.".encode() + body, "sha256").hexdigest()
    return (
        hmac.compare_digest(wanted.encode(), signature.encode()) and abs(time.time() - int(timestamp)) < MAX_AGE_SECONDS
    )


def make_server(port: int) -> ThreadingHTTPServer:
    business, lock = ExampleBusiness(), Lock()
    results: dict[str, Result] = {}
    secret = os.environ.get("BOTMUX_WEBHOOK_SECRET")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                code, result = self._handle()
            except (KeyError, TypeError, ValueError):
                code, result = 400, {}
            content = json.dumps(result).encode()
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def _handle(self) -> tuple[int, Result]:
            size = int(self.headers["Content-Length"])
            if not 0 <= size <= MAX_BODY:
                return 413, {}
            body = self.rfile.read(size)
            timestamp, key, signature = (
                self.headers.get(name, "") for name in ("Botmux-Timestamp", "Idempotency-Key", "Botmux-Signature")
            )
            if secret and not is_signed(secret, timestamp, key, body, signature):
                return 401, {}
            if not key or self.path not in business.routes:
                return 404 if key else 400, {}
            with lock:
                if key not in results:
                    results[key] = business.routes[self.path](json.loads(body)["slots"])
                return 200, results[key]

        def log_message(self, format: str, *args: object) -> None:
            """Silent, since it shares a terminal with the chat."""

    return ThreadingHTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    try:
        server = make_server(int(sys.argv[1]) if len(sys.argv) > 1 else 9000)
    except OSError as error:
        sys.exit(f"The demo backend cannot listen: {error}")
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
