"""Passwords, tokens and their limits, on SQLite and PostgreSQL."""

import asyncio
from contextlib import AsyncExitStack
from unittest.mock import patch

import pytest
from accounts.staff import PASSWORD
from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST

from botmux.admin.accounts import audit, passwords, store
from botmux.admin.accounts.recording import recorded
from botmux.admin.accounts.sign_ins import LIFETIME_SECONDS, SignIns
from botmux.errors import BotmuxError, BusyError, InvalidRequestError, UnauthenticatedError
from botmux.runtime.rpc.access import Caller
from botmux.runtime.rpc.api import CALLER
from botmux.runtime.stores.database import migrate
from botmux.runtime.stores.location import Location, open_database
from botmux.v1 import accounts_pb2 as pb
from botmux.v1.roles_pb2 import ROLE_EDITOR


class Team:
    """Two replicas with one account, under a clock that the test sets."""

    def __init__(self, runner, stack, location):
        self.run, self.now = runner.run, 1_800_000_000.0
        databases = [self.run(stack.enter_async_context(open_database(location))) for _ in range(2)]
        self.database, self.accounts = databases[0], store.Accounts(databases[0])
        self.run(migrate(self.database, store.SCHEMA))
        self.audit = self.run(audit.open_audit_log(self.database, lambda: self.now))
        self.replicas = [SignIns(database, lambda: self.now) for database in databases]
        self.add("Ann")

    def add(self, name, password=PASSWORD):
        self.run(self.accounts.add_account(pb.AddAccountRequest(name=name, role=ROLE_EDITOR, password=password)))

    def signing_in(self, name="ann", password=PASSWORD, address="home", device=""):
        self.replicas.reverse()
        return self.replicas[0].sign_in(pb.SignInRequest(name=name, password=password, device=device), address)

    def sign_in(self, **attempt):
        return self.run(self.signing_in(**attempt))

    def outcomes(self, attempts):
        """Of attempts that are all made at once."""

        async def together():
            return await asyncio.gather(*(self.signing_in(**one) for one in attempts), return_exceptions=True)

        return [type(outcome) for outcome in self.run(together())]

    def holder(self, token):
        return self.run(self.replicas[1].holder_of(token))


def _team(location):
    with asyncio.Runner() as runner, patch.object(passwords, "_HASHER", PasswordHasher.from_parameters(CHEAPEST)):
        yield Team(runner, stack := AsyncExitStack(), location)
        runner.run(stack.aclose())


@pytest.fixture
def team(location):
    yield from _team(location)


@pytest.fixture
def embedded(tmp_path):
    yield from _team(Location(tmp_path))


@pytest.fixture
def real(real_location):
    yield from _team(real_location)


def test_a_token_is_stored_hashed_and_ends_with_its_time_or_a_sign_out(team):
    first, second = team.sign_in(), team.sign_in()
    stored = str([team.run(team.database.run(f"SELECT * FROM {table}")) for table in ("accounts", "account_tokens")])
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in (PASSWORD, first.token, first.device))
    assert (team.holder(first.token).name, team.holder(first.token).role) == ("Ann", "editor")
    team.run(team.replicas[0].sign_out(team.holder(first.token)))
    for ended in (first.token, second.device):
        with pytest.raises(UnauthenticatedError):
            team.holder(ended)
    team.now += LIFETIME_SECONDS["access"] - 1
    assert team.holder(second.token)
    team.now += 2
    with pytest.raises(UnauthenticatedError):
        team.holder(second.token)
    team.now += LIFETIME_SECONDS["device"]
    team.run(team.replicas[0].sweep())
    assert not team.run(team.database.run("SELECT digest FROM account_tokens UNION SELECT digest FROM sign_in_limits"))


def test_changing_one_s_password_needs_the_old_one_and_ends_the_other_tokens(team):
    here, there = team.sign_in(), team.sign_in()

    def change(password):
        request = pb.ChangePasswordRequest(password=password, new_password="a new long password")
        team.run(team.replicas[0].change_password(request, team.holder(here.token)))

    with pytest.raises(InvalidRequestError):
        change("a guess")
    change(PASSWORD)
    assert team.holder(here.token)
    with pytest.raises(UnauthenticatedError):
        team.holder(there.token)
    assert team.outcomes([{}, {"password": "ａ ｎｅｗ long password"}]) == [UnauthenticatedError, pb.SignInResponse]


@pytest.mark.parametrize("name", ["ann", "nobody\0"])
def test_guesses_are_limited_across_replicas_whether_or_not_the_name_exists(team, name):
    guess = {"name": name, "password": "a guess"}
    with patch.object(passwords, "_HASHER", wraps=passwords._HASHER) as hasher:
        assert team.outcomes([guess] * 12).count(UnauthenticatedError) == len(hasher.method_calls) == 5
    with pytest.raises(BusyError, match="again in 60 s"):
        team.sign_in(name=name)
    team.now += 60
    with pytest.raises(UnauthenticatedError, match=r"^the name or the password is wrong\.$"):
        team.sign_in(**guess)


def test_a_stranger_locks_nobody_out(embedded):
    team, device = embedded, embedded.sign_in().device
    team.outcomes([{"password": "a guess", "address": "stranger"}] * 30)
    assert team.sign_in().token

    team.outcomes([{"password": "a guess", "address": f"stranger {number}"} for number in range(30)])
    assert team.outcomes([{}, {"device": device}]) == [BusyError, pb.SignInResponse]
    team.now += 30
    assert team.sign_in().token


def test_one_address_cannot_try_many_names_and_a_device_helps_only_its_own_account(embedded):
    embedded.add("bo")
    device = embedded.sign_in().device
    assert embedded.outcomes([{"name": f"name {number}"} for number in range(60)]).count(UnauthenticatedError) == 50
    assert embedded.outcomes([{"name": "bo", "device": device}, {"device": device}]) == [BusyError, pb.SignInResponse]


def test_right_passwords_are_not_limited_and_leave_few_tokens(embedded):
    for _ in range(25):
        embedded.now += 1
        last = embedded.sign_in()
    assert embedded.holder(last.token)
    assert embedded.run(embedded.database.run("SELECT COUNT(*) FROM account_tokens WHERE kind = 'access'")) == [(20,)]


def test_a_password_that_is_replaced_while_it_is_checked_gives_no_token(embedded):
    async def replaced_meanwhile(stored, password):
        await embedded.accounts.change_account(pb.ChangeAccountRequest(name="ann", password="a new long password"))
        return await passwords.matches(stored, password)

    with patch("botmux.admin.accounts.sign_ins.matches", replaced_meanwhile):
        assert embedded.outcomes([{}]) == [UnauthenticatedError]


@pytest.mark.parametrize(
    ("name", "password"),
    [
        *((name, PASSWORD) for name in ("", "ＡＮＮ", "admin:", "os:root", "a\nb", "a\u202eb", "x" * 65)),
        *(("christopher", password) for password in ("", "eleven char", "12" * 8, "Christopher12", "long " * 60)),
    ],
)
def test_a_name_that_could_pass_for_another_and_a_weak_password_are_refused(embedded, name, password):
    with pytest.raises(BotmuxError):
        embedded.add(name, password)


def test_a_caller_who_hangs_up_is_recorded_all_the_same(team):
    async def hang_up():
        CALLER.set(Caller("Ann", "editor"))
        begun, go_on = asyncio.Event(), asyncio.Event()

        async def handler(request):
            begun.set()
            await go_on.wait()

        call = asyncio.create_task(recorded(team.audit, "dismiss_gap", handler)(None))
        await begun.wait()
        call.cancel()
        go_on.set()
        while not (page := await team.audit.page(pb.ListAuditRecordsRequest(name="Ann"))).records:
            await asyncio.sleep(0.01)
        return page

    assert team.run(asyncio.wait_for(hang_up(), 60)).records[0].action == "dismiss_gap"
    team.now += 86_400 * audit.KEPT_DAYS + 1
    team.run(team.audit.sweep())
    assert not team.run(team.audit.page(pb.ListAuditRecordsRequest())).total


def test_an_outage_opens_nothing_and_loses_no_record(real, postgres):
    assert real.run(real.replicas[0].has_accounts())
    with postgres.frozen(), patch("botmux.admin.accounts.sign_ins._LOOKUP_SECONDS", 0.1):
        assert real.run(real.replicas[0].has_accounts())
    with postgres.down():
        assert real.run(real.replicas[0].has_accounts())
        real.run(real.audit.add("admin:", "use_release", "0123"))
    real.run(real.audit.flush())
    assert [one.subject for one in real.run(real.audit.page(pb.ListAuditRecordsRequest())).records] == ["0123"]
