"""Where a webhook is, for a task's calls and for the hand-off."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from botmux.content.settings.base import SettingsSection
from botmux.messages import tr

# In a header, ${NAME} stands for an environment variable. It is read only at the moment of the call.
SECRET = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)\}")
_OWN_HEADER = re.compile(
    "host|content-length|content-encoding|transfer-encoding|accept-encoding|connection|upgrade|idempotency-key"
    "|botmux-.*"
)
_CREDENTIAL = re.compile("auth|cookie|token|secret|password|key$")


def checked_url(url: str) -> str:
    """A {name} may stand in the path and the query."""
    parts = urlsplit(url)
    if re.search("[{}]", parts.netloc):
        raise ValueError(tr("the host cannot hold a {{name}}. Only the path and the query can."))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", url):
        raise ValueError(tr("give a whole URL, such as https://example.com/orders"))
    if parts.username or parts.password:
        raise ValueError(tr("a password would be stored in every release. Send it in a header, as ${{VARIABLE}}."))
    return url


def fixed_url(url: str) -> str:
    if re.search("[{}]", checked_url(url)):
        raise ValueError(tr("this URL cannot hold a {{name}}."))
    return url


def _checked_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or _OWN_HEADER.fullmatch(name.lower()):
            raise ValueError(tr("{name} is not a header that you can set.", name=name))
        # A {name} may be in any script, since its value is percent-encoded.
        if not re.fullmatch(r"[ -~]*", re.sub(r"\{[\w.\-]+\}", "", value)):
            raise ValueError(tr("{name} may hold only printable ASCII.", name=name))
        if "${" in SECRET.sub("", value):
            raise ValueError(tr("{name}: write an environment variable in capitals, as ${{API_TOKEN}}.", name=name))
        if _CREDENTIAL.search(name.lower()) and "{" not in value:
            raise ValueError(
                tr("{name} would be stored in every release. Take it from the environment: ${{API_TOKEN}}.", name=name)
            )
    return headers


class Webhook(SettingsSection):
    url: Annotated[str, AfterValidator(fixed_url)]
    # In seconds, for the whole call.
    timeout: float = Field(10, gt=0, le=60)
    # The environment variable that holds the signing secret.
    secret_env: str = Field("BOTMUX_WEBHOOK_SECRET", pattern=r"^[A-Z_][A-Z0-9_]*$")
    headers: Annotated[dict[str, Annotated[str, Field(max_length=2000)]], AfterValidator(_checked_headers)] = Field(
        default_factory=dict, max_length=32
    )
