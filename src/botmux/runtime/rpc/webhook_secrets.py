"""The secrets in a webhook's headers.

The operator lists which variable may go to which origin, so that someone who can only upload tasks.yaml cannot send a
secret elsewhere.
"""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from botmux.content.settings.webhook import SECRET
from botmux.errors import BotmuxError
from botmux.messages import tr

ALLOWED = "BOTMUX_ALLOWED_SECRETS"
# A shorter value, such as a tenant's number, would also match parts of a response that have nothing to do with it.
_SHORTEST_REDACTED = 8


def _origin(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        return f"{parts.scheme}://{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"
    return ""


def secrets_of(headers: Mapping[str, str], url: str) -> dict[str, str]:
    """The variables that the headers name. An error never quotes a value."""
    pairs = (pair.strip().partition("@") for pair in os.environ.get(ALLOWED, "").split(","))
    allowed = {name for name, _, where in pairs if _origin(where) == _origin(url)}
    secrets = {name: os.environ.get(name, "").strip() for value in headers.values() for name in SECRET.findall(value)}
    for name, secret in secrets.items():
        if name not in allowed:
            parts = urlsplit(url)
            raise BotmuxError(
                tr(
                    "{allowed} does not list {name}@{scheme}://{netloc}",
                    allowed=ALLOWED,
                    name=name,
                    scheme=parts.scheme,
                    netloc=parts.netloc,
                )
            )
        if not re.fullmatch("[ -~]+", secret):
            raise BotmuxError(tr("{name} is not set, or is not printable ASCII", name=name))
    return secrets


def redacted(content: bytes, secrets: Iterable[str]) -> bytes:
    """A backend may quote the token that it refuses, and a response may be quoted to a user."""
    for secret in secrets:
        if len(secret) >= _SHORTEST_REDACTED:
            in_json = json.dumps(secret)[1:-1]
            for form in (in_json.replace("/", r"\/"), in_json, secret):
                content = content.replace(form.encode(), b"[secret]")
    return content
