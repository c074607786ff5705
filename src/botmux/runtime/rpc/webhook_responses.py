"""Reads a webhook's response. Only a clear success counts as one."""

import json
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

MAX_RESPONSE_BYTES = 2**20
# What a backend that has nothing to report may send in the place of JSON.
_ACKNOWLEDGEMENT = re.compile(r"[\s\"]*(?:ok|success|done|accepted|created|true|成功)?[\s.!。\"]*", re.IGNORECASE)
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True, slots=True)
class Delivery:
    # "failed" means that it certainly had no effect, and "unknown" that it may have had one.
    status: Literal["done", "failed", "unknown"]
    # For staff.
    detail: str = ""
    # The JSON, if there was any.
    body: Any = None
    # The HTTP status, if there was a response.
    code: int = 0


def decoded(content: bytes, encoding: str) -> bytes | None:
    """None if it is too large, cut short, or in an encoding other than gzip and deflate."""
    if content and encoding.lower() not in ("", "identity"):
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
        with suppress(zlib.error):
            content = inflater.decompress(content, MAX_RESPONSE_BYTES + 1)
        if not inflater.eof:
            return None
    return content if len(content) <= MAX_RESPONSE_BYTES else None


def _parsed(content: bytes | None) -> tuple[Any, str]:
    """The JSON, and the reason if the body cannot be taken as a success."""
    if content is None:
        return None, "over 1 MB, or in an encoding that cannot be read"
    with suppress(ValueError, RecursionError):
        # Numbers stay as the backend wrote them: 19.90 is a price.
        body = json.loads(content, parse_float=str)
        if body is not False and not isinstance(body, str):
            return body, ""
    is_acknowledgement = len(content) < 64 and _ACKNOWLEDGEMENT.fullmatch(content.decode(errors="replace"))
    return None, "" if is_acknowledgement else "neither JSON data nor a plain OK"


def delivery_of(code: int, content: bytes | None) -> Delivery:
    body, doubt = _parsed(content)
    if 200 <= code < 300:
        return Delivery("unknown" if doubt else "done", f"HTTP {code}" + f", but {doubt}" * bool(doubt), body, code)
    # A 303 says that the request was handled, and a 409 that this key may still be under way.
    refused = code == 503 or code in (301, 307, 308) or (400 <= code < 500 and code != 409)
    return Delivery("failed" if refused else "unknown", f"HTTP {code}", body, code)
