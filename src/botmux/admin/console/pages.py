"""Serves the console's files. They hold no data, so they need no key: every call that they make does."""

import hashlib
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web

from botmux.channels.widget.script import STATIC as WIDGET_STATIC

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none';"
    # Trusted Types with no policy: the browser refuses to parse any string as markup.
    " form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def _page(path: Path) -> Callable[[web.Request], Awaitable[web.Response]]:
    body = path.read_bytes()
    headers = {**_HEADERS, "ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"'}

    async def get(request: web.Request) -> web.Response:
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(body=body, content_type=_TYPES[path.suffix], charset="utf-8", headers=headers)

    return get


def pages() -> list[web.AbstractRouteDef]:
    """A route for each file, so that no request ever names a path on disk."""
    files = [path for path in _STATIC.rglob("*") if path.suffix in _TYPES and path.name != "index.html"]
    routes = {f"/static/{path.relative_to(_STATIC).as_posix()}": path for path in files}
    routes |= {f"/static/embedded/{path.name}": path for path in WIDGET_STATIC.iterdir() if path.suffix in _TYPES}
    return [web.get(url, _page(path)) for url, path in {"/": _STATIC / "index.html", **routes}.items()]
