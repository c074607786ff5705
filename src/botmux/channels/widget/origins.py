"""The sites that may show the widget."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from botmux.errors import BotmuxError, ForbiddenError
from botmux.messages import tr

VARIABLE = "BOTMUX_WIDGET_ORIGINS"
_ORIGIN = re.compile(r"(https?)://((?:\*\.)?[\w-]{1,63}(?:\.[\w-]{1,63})*|\[[0-9a-f:]+\])(:[0-9]{1,5})?/?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def _as_browsers_send(written: str) -> str:
    if not (found := _ORIGIN.fullmatch(written.lower())):
        raise BotmuxError(
            tr(
                "{variable} has {origin}. Write a scheme and a host with no path, such as https://shop.example.com",
                variable=VARIABLE,
                origin=written,
            )
        )
    scheme, host, port = found.groups("")
    return f"{scheme}://{host.encode('idna').decode()}{port.removesuffix(_DEFAULT_PORTS[scheme])}"


@dataclass(frozen=True)
class Origins:
    # In https://*.example.com the star stands for any subdomain.
    listed: tuple[str, ...]

    @classmethod
    def configured(cls, environment: Mapping[str, str]) -> "Origins":
        return cls(tuple(map(_as_browsers_send, environment.get(VARIABLE, "").replace(",", " ").split())))

    def check(self, origin: str) -> None:
        for listed in self.listed:
            start, star, end = listed.partition("*")
            if origin == listed or (star and origin.startswith(start) and origin.endswith(end)):
                return
        raise ForbiddenError(tr("{variable} does not list this page's origin", variable=VARIABLE))
