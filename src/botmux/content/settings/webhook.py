"""Where a webhook is, for a task's action and for the hand-off."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from botmux.content.settings.base import Section


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", url):
        raise ValueError("give a whole URL, such as https://example.com/orders")
    if re.search("[{}]", url):
        raise ValueError("a URL cannot hold a {slot}. The slots are sent in the request's body.")
    if parts.username or parts.password:
        raise ValueError("a password would be stored in every release. Check the request's signature instead.")
    return url


class Webhook(Section):
    url: Annotated[str, AfterValidator(_checked_url)]
    # In seconds, for the whole call.
    timeout: float = Field(10, gt=0, le=60)
    # The environment variable that holds the signing secret.
    secret_env: str = Field("BOTMUX_WEBHOOK_SECRET", pattern=r"^[A-Z_][A-Z0-9_]*$")
