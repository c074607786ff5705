"""The one file that a page loads: the widget's modules, its styles and the bot's settings."""

import gzip
import hashlib
import json
import re
from pathlib import Path

from aiohttp import web

from botmux.content.settings.bot import Settings

STATIC = Path(__file__).with_name("static")
# Each after those that it imports. They share one scope in the script, so no two may declare the same name.
_MODULES = ("words", "elements", "history", "endpoint", "conversation", "transcript", "composer", "panel", "embed")
_MODULE_SYNTAX = re.compile(r"^import .*\n|^export ", re.MULTILINE)
_HEADERS = {
    "Cache-Control": "public, max-age=60",
    "Vary": "Accept-Encoding",
    "X-Content-Type-Options": "nosniff",
    # For pages that are cross-origin isolated.
    "Cross-Origin-Resource-Policy": "cross-origin",
}


def widget_settings(settings: Settings) -> dict[str, object]:
    return {
        **settings.widget.model_dump(mode="json"),
        "languages": list(settings.languages),
        "minutes": settings.router.session_minutes,
    }


class Script:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        code = "".join(_MODULE_SYNTAX.sub("", (STATIC / f"{name}.js").read_text("utf-8")) for name in _MODULES)
        css = "".join((STATIC / f"{name}.css").read_text("utf-8") for name in ("panel", "chat"))
        arguments = json.dumps([widget_settings(settings), css])
        self._plain = f'(() => {{\n"use strict";\n{code}\nembed(...{arguments});\n}})();\n'.encode()
        self._gzipped, self._tag = gzip.compress(self._plain), hashlib.sha256(self._plain).hexdigest()[:16]

    def response(self, request: web.Request) -> web.Response:
        headers, body = {**_HEADERS, "ETag": f'W/"{self._tag}"'}, self._plain
        if any(tag.value == self._tag for tag in request.if_none_match or ()):
            return web.Response(status=304, headers=headers)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            headers["Content-Encoding"], body = "gzip", self._gzipped
        return web.Response(body=body, content_type="text/javascript", charset="utf-8", headers=headers)
