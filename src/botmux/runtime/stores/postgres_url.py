"""Turns a URL written for libpq, as providers hand them out, into one that asyncpg takes."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from botmux.errors import BotmuxError
from botmux.messages import tr

_CONNECT_SECONDS = 3
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
# Tuning of other clients, which asyncpg would send to the server as settings. Deadlines here do the keepalives' job.
_IGNORED = ("keepalives", "tcp_user_timeout", "sslcompression", "sslsni", "fallback_application_name", "pgbouncer")


def _refused(problem: str) -> BotmuxError:
    return BotmuxError(tr("BOTMUX_DATABASE_URL: {problem}.", problem=problem))


def _public_authorities() -> str:
    if not (file := ssl.get_default_verify_paths().cafile):
        raise _refused(tr("this system has no file of certificate authorities. Name one with sslrootcert=FILE"))
    return file


def _settle_tls(options: dict[str, str]) -> None:
    if options.pop("gssencmode", "") == "require":
        raise _refused(tr("gssencmode=require is not supported. Use sslmode=verify-full"))
    # asyncpg has no channel binding. Checking the certificate keeps out the same impostor.
    if options.pop("channel_binding", "") == "require" or options.get("sslrootcert") == "system":
        options["sslmode"] = "verify-full"
    if options.get("sslmode", "prefer") not in _SSL_MODES:
        raise _refused(tr("sslmode is one of {ssl_modes}", ssl_modes=_SSL_MODES))
    own = options.get("sslrootcert") or os.environ.get("PGSSLROOTCERT")
    has_none = not own and not os.path.exists(os.path.expanduser("~/.postgresql/root.crt"))  # noqa: PTH110, PTH111
    if own == "system" or (has_none and options.get("sslmode") == "verify-full"):
        options["sslrootcert"] = _public_authorities()
    for name in ("sslrootcert", "sslcert", "sslkey", "sslcrl"):
        if options.get(name) and not Path(options[name]).is_file():
            raise _refused(tr("the file that {name} names is not there", name=name))


@dataclass(frozen=True)
class PostgresUrl:
    dsn: str = field(repr=False)
    connect_seconds: float

    @classmethod
    def parse(cls, url: str) -> "PostgresUrl":
        address, _, query = url.partition("?")
        options = {name: value for name, value in parse_qsl(query) if not name.startswith(_IGNORED)}
        if not (seconds := options.pop("connect_timeout", "0")).isdecimal():
            raise _refused(tr("connect_timeout is a whole number of seconds"))
        _settle_tls(options)
        return cls(f"{address}?{urlencode(options)}", int(seconds) or _CONNECT_SECONDS)
