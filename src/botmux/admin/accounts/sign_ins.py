"""Trades passwords for tokens, and says whose a token is. Only a token's hash is stored."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress

from botmux.admin.accounts import throttle
from botmux.admin.accounts.passwords import hashed, matches
from botmux.admin.accounts.store import LOCK, id_of, set_password
from botmux.errors import BotmuxError, InvalidRequestError, UnauthenticatedError, UnavailableError
from botmux.messages import Lazy, tr
from botmux.runtime.lane import Lane
from botmux.runtime.rpc.access import TOKEN_PREFIX, Caller, Staff, digest_of
from botmux.runtime.stores.database import Database, Row, Sql
from botmux.v1 import accounts_pb2 as pb

# A device's token opens nothing. It only shows that the device once had the password.
LIFETIME_SECONDS = {"access": 12 * 3600, "device": 180 * 86_400}
# Of each kind, for one account. The oldest makes room.
_MOST_TOKENS = 20
# Anyone can send a token, so lookups must leave connections for the turns.
_LOOKUPS_AT_ONCE = 2
_LOOKUP_SECONDS = 3
_WRONG = Lazy("the name or the password is wrong.")


async def _password_of(sql: Sql, account: str) -> str:
    rows = await sql.run("SELECT password FROM accounts WHERE id = $1", account)
    return str(rows[0][0]) if rows else ""


class SignIns(Staff):
    """Nothing is cached, so a change to an account holds on every replica from the next call."""

    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database, self._clock, self._throttle = database, clock, throttle.Throttle(database, clock)
        self._lookups = asyncio.Semaphore(_LOOKUPS_AT_ONCE)
        # Two queues, so that a flood from strangers leaves room for the devices that are known.
        self._strangers, self._known = Lane(Lazy("sign-ins")), Lane(Lazy("sign-ins"))
        self._had_accounts = True

    async def has_accounts(self) -> bool:
        """While the database is down, the last answer holds: an open server can still be rolled back."""
        with suppress(UnavailableError, TimeoutError):
            async with asyncio.timeout(_LOOKUP_SECONDS), self._lookups:
                self._had_accounts = bool(await self._database.run("SELECT 1 FROM accounts LIMIT 1"))
        return self._had_accounts

    async def holder_of(self, token: str) -> Caller:
        if row := await self._holder(token, "access"):
            return Caller(row[0], row[1], token=digest_of(token))
        raise UnauthenticatedError(tr("this sign-in has ended. Sign in again."))

    async def sign_in(self, request: pb.SignInRequest, address: str) -> pb.SignInResponse:
        account, device = id_of(request.name), request.device and await self._holder(request.device, "device")
        is_known = device and id_of(device[0]) == account
        limits = throttle.for_holder(request.device) if is_known else throttle.for_stranger(account, address)
        stored = await self._verified(account, request.password, limits, self._known if is_known else self._strangers)
        if not stored:
            raise UnauthenticatedError(str(_WRONG))
        async with self._database.transaction(LOCK) as sql:
            if await _password_of(sql, account) != stored:  # It was changed while this one was being checked.
                raise UnauthenticatedError(str(_WRONG))
            await sql.run("UPDATE accounts SET signed_in = $2 WHERE id = $1", account, self._clock())
            if is_known:
                await sql.run("DELETE FROM account_tokens WHERE digest = $1", digest_of(request.device))
            token, new_device = [await self._issue(sql, account, kind) for kind in ("access", "device")]
        return pb.SignInResponse(token=token, device=new_device)

    async def sign_out(self, caller: Caller) -> None:
        await self._database.run("DELETE FROM account_tokens WHERE digest = $1", caller.token)

    async def change_password(self, request: pb.ChangePasswordRequest, caller: Caller) -> pb.ChangePasswordResponse:
        if not caller.token:
            raise BotmuxError(tr("only an account has a password. Sign in with its name first."))
        account = id_of(caller.name)
        stored = await self._verified(account, request.password, throttle.for_holder(caller.token), self._known)
        if not stored:
            raise InvalidRequestError(tr("the present password is wrong."))
        new = await hashed(request.new_password, account)
        async with self._database.transaction(LOCK) as sql:
            if await _password_of(sql, account) != stored:
                raise InvalidRequestError(tr("the present password is wrong."))
            await set_password(sql, account, new, kept_token=caller.token)
            return pb.ChangePasswordResponse(device=await self._issue(sql, account, "device"))

    async def sweep(self) -> None:
        await self.has_accounts()
        await self._database.run("DELETE FROM account_tokens WHERE expires < $1", self._clock())
        await self._throttle.sweep()

    async def _verified(self, account: str, password: str, limits: Sequence[throttle.Limit], lane: Lane) -> str:
        """The stored hash if the password is right. Else it is empty, and the attempt counts against the limits."""
        async with lane:
            await self._throttle.charge(limits)
            if not await matches(stored := await _password_of(self._database, account), password):
                return ""
        await self._throttle.refund(limits)
        return stored

    async def _holder(self, token: str, kind: str) -> Row | None:
        """The account's name and role."""
        async with self._lookups:
            rows = await self._database.run(
                "SELECT name, role FROM account_tokens JOIN accounts ON accounts.id = account_tokens.account"
                " WHERE digest = $1 AND kind = $2 AND expires > $3",
                digest_of(token),
                kind,
                self._clock(),
            )
        return rows[0] if rows else None

    async def _issue(self, sql: Sql, account: str, kind: str) -> str:
        await sql.run(
            "DELETE FROM account_tokens WHERE account = $1 AND kind = $2 AND digest NOT IN (SELECT digest FROM"
            f" account_tokens WHERE account = $1 AND kind = $2 ORDER BY expires DESC LIMIT {_MOST_TOKENS - 1})",
            account,
            kind,
        )
        token = TOKEN_PREFIX + secrets.token_urlsafe(32)
        row = digest_of(token), account, kind, self._clock() + LIFETIME_SECONDS[kind]
        await sql.run("INSERT INTO account_tokens (digest, account, kind, expires) VALUES ($1, $2, $3, $4)", *row)
        return token
