"""The accounts in the database."""

import re
import unicodedata
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from botmux.admin.accounts.passwords import hashed
from botmux.errors import BotmuxError, InvalidRequestError, NotFoundError
from botmux.messages import tr
from botmux.runtime.rpc.roles import STAFF_ROLES, number_of, role_of
from botmux.runtime.stores.database import Database, Schema, Sql, storable
from botmux.runtime.stores.location import Location
from botmux.runtime.stores.takeover import take_over
from botmux.v1 import accounts_pb2 as pb

SCHEMA = Schema(
    "accounts",
    [
        """CREATE TABLE accounts (
            id TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, password TEXT NOT NULL,
            signed_in DOUBLE PRECISION NOT NULL);
        CREATE TABLE account_tokens (
            digest TEXT PRIMARY KEY, account TEXT NOT NULL, kind TEXT NOT NULL, expires DOUBLE PRECISION NOT NULL);
        CREATE INDEX account_tokens_by_account ON account_tokens (account);
        CREATE TABLE sign_in_limits (digest TEXT PRIMARY KEY, due DOUBLE PRECISION NOT NULL)"""
    ],
)
LOCK = "accounts"
MAX_ACCOUNTS, MAX_NAME = 5000, 64
# With no colon, so that no account can pass for the admin key or for a command's user.
_NAME = re.compile(r"\w(?: ?[\w.@·-])*")


async def prepare_accounts(location: Location, database: Database) -> None:
    """Makes the tables. PostgreSQL starts with the file's accounts, since a server with none may be open to all."""
    await take_over(location, database, SCHEMA, ("id", "name", "role", "password", "signed_in"))


def id_of(name: str) -> str:
    """The same for every way to type a name."""
    return storable(unicodedata.normalize("NFKC", name.strip()[: MAX_NAME + 1]).casefold())


def _checked_role(request: pb.AddAccountRequest | pb.ChangeAccountRequest) -> str:
    if role := role_of(request.role):
        return role
    raise InvalidRequestError(tr("a role is {roles:or}.", roles=STAFF_ROLES))


async def _existing(sql: Sql, name: str) -> str:
    if not await sql.run("SELECT 1 FROM accounts WHERE id = $1", account := id_of(name)):
        raise NotFoundError(tr("there is no account {name}.", name=name[:MAX_NAME]))
    return account


class Accounts:
    """Its methods are the calls of AccountService that are for admins. `botmux accounts` uses them with no server."""

    def __init__(self, database: Database, keep_admin: bool = False) -> None:
        """`keep_admin` is for a server with no admin key, which nobody could manage once its last admin had gone."""
        self._database, self._keep_admin = database, keep_admin

    async def list_accounts(self, request: pb.ListAccountsRequest) -> pb.ListAccountsResponse:
        rows = await self._database.run("SELECT name, role, signed_in FROM accounts ORDER BY id")
        return pb.ListAccountsResponse(
            accounts=[pb.Account(name=name, role=number_of(role), signed_in=time) for name, role, time in rows]
        )

    async def add_account(self, request: pb.AddAccountRequest) -> pb.AddAccountResponse:
        name = request.name.strip()
        if len(name) > MAX_NAME or not _NAME.fullmatch(name):
            raise InvalidRequestError(tr("a name has 1 to {most} letters, digits, spaces and . _ - @", most=MAX_NAME))
        row = id_of(name), name, _checked_role(request), await hashed(request.password, name)
        async with self._changing() as sql:
            if await sql.run("SELECT 1 FROM accounts WHERE id = $1", id_of(name)):
                raise BotmuxError(tr("there is already an account {name}.", name=name))
            if (await sql.run("SELECT COUNT(*) FROM accounts"))[0][0] >= MAX_ACCOUNTS:
                raise BotmuxError(tr("there can be {most:,} accounts at most.", most=MAX_ACCOUNTS))
            await sql.run("INSERT INTO accounts (id, name, role, password, signed_in) VALUES ($1, $2, $3, $4, 0)", *row)
        return pb.AddAccountResponse()

    async def change_account(self, request: pb.ChangeAccountRequest) -> pb.ChangeAccountResponse:
        if not request.role and not request.password:
            raise InvalidRequestError(tr("give a new role or a new password."))
        password = request.password and await hashed(request.password, id_of(request.name))
        async with self._changing() as sql:
            account = await _existing(sql, request.name)
            if request.role:
                await sql.run("UPDATE accounts SET role = $2 WHERE id = $1", account, _checked_role(request))
            if password:
                await set_password(sql, account, password)
        return pb.ChangeAccountResponse()

    async def remove_account(self, request: pb.RemoveAccountRequest) -> pb.RemoveAccountResponse:
        async with self._changing() as sql:
            account = await _existing(sql, request.name)
            await sql.run("DELETE FROM accounts WHERE id = $1", account)
            await sql.run("DELETE FROM account_tokens WHERE account = $1", account)
        return pb.RemoveAccountResponse()

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[Sql]:
        async with self._database.transaction(LOCK) as sql:
            yield sql
            if self._keep_admin and not await sql.run("SELECT 1 FROM accounts WHERE role = 'admin' LIMIT 1"):
                raise BotmuxError(tr("this server has no admin key, so it needs an account with the admin role."))


async def set_password(sql: Sql, account: str, password_hash: str, kept_token: str = "") -> None:
    """Ends all that the old password gave, but for the token with the digest `kept_token`."""
    await sql.run("UPDATE accounts SET password = $2 WHERE id = $1", account, password_hash)
    await sql.run("DELETE FROM account_tokens WHERE account = $1 AND digest <> $2", account, kept_token)
