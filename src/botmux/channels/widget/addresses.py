"""Which network address a visitor calls from."""

import logging
import re
from collections.abc import Mapping
from ipaddress import IPv6Address, ip_address

from aiohttp import web

from botmux.errors import BotmuxError
from botmux.messages import tr

VARIABLE = "BOTMUX_TRUSTED_PROXIES"
# Some proxies add the caller's port.
_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([\d.]+):\d+")
_log = logging.getLogger(__name__)


def _network(written: str) -> str:
    """The key that an address is rate-limited by: for IPv6 its /64, which one customer has.

    Empty if it is no address.
    """
    found = _WITH_PORT.fullmatch(written)
    try:
        address = ip_address(found[1] or found[2] if found else written)
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or address.packed[:8].hex())
    return str(address)


class Addresses:
    """Each trusted proxy appends its caller to X-Forwarded-For. A visitor can forge any entry before theirs."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        proxies = environment.get(VARIABLE, "").strip()
        if not re.fullmatch("[0-9]?", proxies):
            raise BotmuxError(tr("{variable} is how many proxies stand before botmux, such as 1", variable=VARIABLE))
        self._proxies, self._may_warn = int(proxies or 0), not proxies

    def of(self, request: web.Request) -> str:
        forwarded = request.headers.getall("X-Forwarded-For", ())
        if forwarded and self._may_warn:
            self._may_warn = False
            _log.warning("a proxy seems to stand before the widget, so all visitors share its limits. Set %s", VARIABLE)
        chain = [*",".join(forwarded).split(","), request.remote or ""]
        return _network(chain[-1 - self._proxies :][0].strip()) or _network(chain[-1])
