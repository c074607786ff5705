"""A site on another origin that shows the widget, and a load balancer before the routers' public ports."""

import itertools
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

# What a careless stylesheet might hold.
_STYLES = "* { color: red !important; font-size: 40px !important } button, dialog { display: none !important }"


@contextmanager
def _served(respond):
    """`respond` takes the request, and gives a status, headers and a body. It yields the port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = respond(self)
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


class ShopSite:
    """Every page has the widget's tag with these `attributes`, under as strict a policy as a site can set."""

    def __init__(self):
        self.url, self.public_url, self.attributes, self.language = "", "", "", "en"
        # The public ports that the balancer takes in turn, and what it has sent to which.
        self.routers, self.calls, self._turn = [], [], itertools.count()

    def _page(self, request):
        if request.path == "/site.css":
            return 200, {"Content-Type": "text/css"}, _STYLES.encode()
        policy = (
            f"default-src 'none'; style-src 'self'; script-src {self.public_url}; connect-src {self.public_url};"
            " img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
        )
        page = (
            f'<!doctype html><html lang="{self.language}"><meta name="viewport" content="width=device-width">'
            '<title>Shop</title><link rel="stylesheet" href="/site.css"><a href="/other">Another page</a>'
            f'<script src="{self.public_url}/widget.js" async {self.attributes}></script>'
        )
        return 200, {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy}, page.encode()

    def _balanced(self, request):
        router = self.routers[next(self._turn) % len(self.routers)]
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        self.calls.append((request.path, router))
        try:
            sent = {"Origin": request.headers.get("Origin", ""), "Accept-Encoding": "identity"}
            response = self._client.request(request.command, router + request.path, content=body, headers=sent)
        except httpx.TransportError:
            return 502, {}, b""
        return response.status_code, response.headers, response.content

    @contextmanager
    def running(self):
        with (
            httpx.Client(timeout=60, trust_env=False) as self._client,
            _served(self._page) as port,
            _served(self._balanced) as public_port,
        ):
            self.url, self.public_url = f"http://localhost:{port}", f"http://127.0.0.1:{public_port}"
            yield self
