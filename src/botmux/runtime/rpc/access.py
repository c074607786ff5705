"""Who may call a service: its keys and certificates, as the environment gives them, and the staff's accounts."""

import hashlib
import ipaddress
import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from botmux.client import Tls
from botmux.errors import BotmuxError, ForbiddenError, UnauthenticatedError
from botmux.messages import tr
from botmux.runtime.rpc.roles import Role

# The prefix of an account's token, which is sent instead of a key.
TOKEN_PREFIX = "botmux-staff."
# Prefixes an account's name while it chats. No key's name has a colon, so the account cannot own a key's sessions.
CHAT_PREFIX = "staff:"

_KEY = re.compile(r"[A-Za-z0-9._~+/=-]{16,256}")
_NAME = re.compile(r"[A-Za-z0-9._-]{1,64}")


@dataclass(frozen=True, slots=True)
class Caller:
    # The only source of who did something: an account's name, a key's, or a certificate's after "cert:".
    # Empty where the service asks for none.
    name: str = ""
    role: Role = "client"
    # The digest of an account's token. Empty for any other caller.
    token: str = field(default="", repr=False)
    # The IP address. It is set only for a caller who is signing in.
    address: str = ""
    # Whether their turns may carry out actions and call the hand-off webhook.
    may_act: bool = True

    @property
    def is_limited(self) -> bool:
        """Whether the caller is an account with a role below admin."""
        return bool(self.token) and self.role != "admin"

    @property
    def is_keyless(self) -> bool:
        """Whether the caller sent no key or token. Such a request could be forged by another site in a browser."""
        return not self.name or self.name.startswith("cert:")


class Staff(Protocol):
    async def has_accounts(self) -> bool: ...

    async def holder_of(self, token: str) -> Caller:
        """Raises UnauthenticatedError if the token has ended."""


_ADMIN, _SERVICE = Caller("admin:", "admin"), Caller("service:", "service")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def digest_of(key: str) -> str:
    """Keys are looked up by their hash, which prevents timing attacks."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _bearer(authorization: str) -> str:
    scheme, _, key = authorization.partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def _checked(variable: str, key: str) -> str:
    if not _KEY.fullmatch(key):
        raise BotmuxError(
            tr(
                "a key in {variable} is not 16 to 256 letters and digits. Make one: openssl rand -hex 24",
                variable=variable,
            )
        )
    return key


def _callers(environment: Mapping[str, str]) -> dict[str, Caller]:
    keys = []
    for item in re.split(r"[,\s]+", environment.get("BOTMUX_API_KEYS", "")):
        name, _, key = item.rpartition(":")
        if name and not _NAME.fullmatch(name):
            raise BotmuxError(tr("a key's name in BOTMUX_API_KEYS is not 1 to 64 letters, digits, dots and dashes."))
        if item:
            keys.append((_checked("BOTMUX_API_KEYS", key), Caller(name or f"key-{digest_of(key)[:8]}")))
    for variable, caller in (("BOTMUX_ADMIN_KEY", _ADMIN), ("BOTMUX_SERVICE_KEY", _SERVICE)):
        keys += [(_checked(variable, key), caller) for key in environment.get(variable, "").replace(",", " ").split()]
    callers: dict[str, Caller] = {}
    for key, caller in keys:
        if callers.setdefault(digest_of(key), caller) != caller:
            raise BotmuxError(
                tr("one key is given for two callers. The admin key and the service key must be their own.")
            )
    return callers


def first_key(*variables: str) -> str:
    """The key to send. While a key is being replaced, a variable lists two."""
    keys = ((name, key) for name in variables for key in os.environ.get(name, "").replace(",", " ").split())
    return next((_checked(name, key) for name, key in keys), "")


def tls_of(environment: Mapping[str, str]) -> Tls | None:
    """The client's TLS settings, for calling another service."""
    ca, cert, key = (environment.get(f"BOTMUX_TLS_{name}", "") for name in ("CA", "CERT", "KEY"))
    return Tls("" if ca == "system" else ca, cert, key) if ca else None


@dataclass(frozen=True)
class Access:
    callers: Mapping[str, Caller] = field(default_factory=dict, repr=False)
    # The server's TLS. If it has a `ca`, every client must present a certificate signed by it.
    tls: Tls | None = None

    @classmethod
    def configured(cls, environment: Mapping[str, str] = os.environ) -> "Access":
        ca, cert, key = (environment.get(f"BOTMUX_TLS_{name}", "") for name in ("CLIENT_CA", "CERT", "KEY"))
        if bool(cert) != bool(key) or (ca and not cert):
            raise BotmuxError(tr("TLS needs both BOTMUX_TLS_CERT and BOTMUX_TLS_KEY."))
        access = cls(_callers(environment), Tls(ca, cert, key) if cert else None)
        access.ssl_context()  # gRPC would report a bad file as a port in use.
        return access

    @property
    def is_mutual(self) -> bool:
        return bool(self.tls and self.tls.ca)

    def has_key_for(self, role: Role) -> bool:
        return any(caller.role == role for caller in self.callers.values())

    def check_host(self, host: str, role: Role) -> None:
        if not is_loopback(host) and not self.has_key_for(role) and not self.is_mutual:
            variable = "BOTMUX_API_KEYS" if role == "client" else "BOTMUX_SERVICE_KEY"
            raise BotmuxError(
                tr(
                    "anyone could call a service on {host}. Set {variable}, or BOTMUX_TLS_CLIENT_CA for mutual TLS.",
                    host=host,
                    variable=variable,
                )
            )

    def is_open(self, role: Role) -> bool:
        """Whether a call needs no key. Setting client keys implies a public port, so every role then needs one."""
        if self.has_key_for(role) or self.has_key_for("client"):
            return False
        return role != "admin" or not self.is_mutual

    async def identify(self, role: Role, authorization: str, certified: str, staff: Staff | None) -> Caller:
        """As `caller`, but it also accepts accounts' tokens. Once an account exists, admin calls are no longer open."""
        key = _bearer(authorization)
        if staff and role != "service":
            if key.startswith(TOKEN_PREFIX) and digest_of(key) not in self.callers:
                return await staff.holder_of(key)
            if role == "admin" and not self.has_key_for(role) and await staff.has_accounts():
                raise UnauthenticatedError(tr("sign in with an account, or set BOTMUX_ADMIN_KEY on the router."))
        return self.caller(role, authorization, certified)

    def caller(self, role: Role, authorization: str, certified: str) -> Caller:
        """`certified` is the name in the client's certificate."""
        caller = self.callers.get(digest_of(key)) if (key := _bearer(authorization)) else None
        if caller and (caller.role == role or (caller.role, role) == ("admin", "client")):
            return caller
        if self.is_open(role):
            if self.is_mutual and not certified:
                raise UnauthenticatedError(tr("the certificate has neither a common name nor an alternative name"))
            return Caller(f"cert:{certified}" if self.is_mutual else "", role)
        if role == "admin" and not self.has_key_for(role):
            raise ForbiddenError(
                tr("administration is off. Set BOTMUX_ADMIN_KEY on the router, or run: botmux accounts add")
            )
        if caller:
            raise ForbiddenError(tr("this key does not open this call"))
        raise UnauthenticatedError(tr("send a valid key, as: authorization: Bearer KEY"))

    def ssl_context(self) -> ssl.SSLContext | None:
        if self.tls is None:
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self.tls.cert, self.tls.key, password="")
            if self.tls.ca:
                context.load_verify_locations(self.tls.ca)
                context.verify_mode = ssl.CERT_REQUIRED
        except OSError as error:
            raise BotmuxError(
                tr("the BOTMUX_TLS_ files are not a PEM certificate, its key and a CA: {error}", error=error)
            ) from None
        return context
