"""A pretend backend for the example bots' tasks: python examples/backend.py [PORT]

It shows what a real one owes botmux: check the signature, and do the work once for each idempotency key.
A real one keeps the keys in its database, in the transaction that does the work.
"""

import hmac
import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

Slots = dict[str, str]
Result = dict[str, Any]

MAX_BODY = 2**20
MAX_AGE_SECONDS = 300


def reject(slot: str, message: str) -> Result:
    return {"reject": {"slot": slot, "message": message}}


def times() -> list[str]:
    days = (date.today() + timedelta(ahead) for ahead in (1, 2))
    return [f"{day}T{hour}" for day in days for hour in ("09:00", "14:00")]


class ExampleBusiness:
    """Every order number exists, but for those that begin FL9. Those that end in 7 have shipped, those that end in 0
    are outside the electricians' area, and other even ones are installed for free. A card that ends in an even digit
    is an old person's.
    """

    def __init__(self) -> None:
        self._cancelled: set[str] = set()
        self._bookings = {"YY2048"}
        self._taken: set[str] = set()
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
            "/shebao/person": lambda slots: {"age": 45 if int(slots["card"][-1]) % 2 else 82, "disabled": False},
            "/shebao/times": lambda slots: {"times": times()},
            "/shebao/home": lambda slots: {"number": self._number("SM")},
        }

    def rest(self, method: str, path: str, body: Result) -> tuple[int, Result]:
        """The part that stands for an existing REST API, which knows nothing of botmux's request."""
        if method == "GET" and (order := re.fullmatch(r"/shop/orders/FL[0-8]\d{3}(\d)/installation", path)):
            return 200, {"in_area": order[1] != "0", "fee": 35 * (int(order[1]) % 2)}
        if (method, path) == ("GET", "/shop/visits"):
            free = (start for start in times() if start not in self._taken)
            return 200, {"visits": [{"id": start, "start": start, "electrician": "Sam"} for start in free]}
        if (method, path) != ("POST", "/shop/visits"):
            return 404, {}
        if body["visit"] in self._taken:
            return 409, {}
        self._taken.add(body["visit"])
        return 201, {"reference": self._number("EL")}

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
    results: dict[str, tuple[int, Result]] = {}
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

        def do_GET(self) -> None:
            self.do_POST()

        def _handle(self) -> tuple[int, Result]:
            size = int(self.headers.get("Content-Length", 0))
            if not 0 <= size <= MAX_BODY:
                return 413, {}
            body = self.rfile.read(size)
            timestamp, key, signature = (
                self.headers.get(name, "") for name in ("Botmux-Timestamp", "Idempotency-Key", "Botmux-Signature")
            )
            route = business.routes.get(self.path)
            target = "" if route else f"{self.command} http://{self.headers['Host']}{self.path}\n"
            if secret and not is_signed(secret, timestamp, key, target.encode() + body, signature):
                return 401, {}
            if not key:
                return 400, {}
            request, path = json.loads(body or "{}"), urlsplit(self.path).path
            with lock:
                if key not in results:
                    results[key] = (
                        (200, route(request["slots"])) if route else business.rest(self.command, path, request)
                    )
                return results[key]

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
