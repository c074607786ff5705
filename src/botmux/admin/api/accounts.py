"""The handlers of SignInService and AccountService, and what makes a router's other APIs know its staff."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from botmux.admin.accounts.audit import AuditLog, open_audit_log
from botmux.admin.accounts.recording import recording
from botmux.admin.accounts.sign_ins import SignIns
from botmux.admin.accounts.store import Accounts, prepare_accounts
from botmux.errors import UnavailableError
from botmux.router.stores import Stores
from botmux.runtime.background import repeating
from botmux.runtime.rpc.api import CALLER, Api, Method
from botmux.runtime.rpc.gate import Gate
from botmux.runtime.rpc.roles import is_at_least, number_of
from botmux.runtime.stores.location import Location
from botmux.v1 import accounts_pb2 as pb

_FLUSH_SECONDS = 1
_SWEEP_SECONDS = 60


class _SignInHandlers:
    def __init__(self, sign_ins: SignIns, has_admin_key: bool) -> None:
        self._sign_ins, self._has_admin_key = sign_ins, has_admin_key

    async def get_sign_in_options(self, request: pb.GetSignInOptionsRequest) -> pb.GetSignInOptionsResponse:
        return pb.GetSignInOptionsResponse(accounts=await self._sign_ins.has_accounts(), admin_key=self._has_admin_key)

    async def sign_in(self, request: pb.SignInRequest) -> pb.SignInResponse:
        return await self._sign_ins.sign_in(request, CALLER.get().address)


class _AccountHandlers:
    def __init__(self, accounts: Accounts, sign_ins: SignIns, audit: AuditLog) -> None:
        self._sign_ins = sign_ins
        self.list_accounts, self.add_account = accounts.list_accounts, accounts.add_account
        self.change_account, self.remove_account = accounts.change_account, accounts.remove_account
        self.list_audit_records = audit.page
        # All that the server offers to staff, these calls included.
        self.methods: Sequence[Method] = ()

    async def get_caller(self, request: pb.GetCallerRequest) -> pb.GetCallerResponse:
        caller = CALLER.get()
        calls = [method.name for method in self.methods if is_at_least(caller.role, method.least_role)]
        return pb.GetCallerResponse(name=caller.name, role=number_of(caller.role), calls=calls)

    async def sign_out(self, request: pb.SignOutRequest) -> pb.SignOutResponse:
        await self._sign_ins.sign_out(CALLER.get())
        return pb.SignOutResponse()

    async def change_password(self, request: pb.ChangePasswordRequest) -> pb.ChangePasswordResponse:
        return await self._sign_ins.change_password(request, CALLER.get())


async def _flush_if_possible(audit: AuditLog) -> None:
    with suppress(UnavailableError):
        await audit.flush()


@asynccontextmanager
async def with_accounts(
    apis: Sequence[Api], location: Location, stores: Stores, gate: Gate
) -> AsyncIterator[list[Api]]:
    """Makes the gate take accounts' tokens. Yields `apis`, with their changes recorded, and the accounts' own."""
    await prepare_accounts(location, stores.database)
    audit, has_admin_key = await open_audit_log(stores.database, stores.clock), gate.access.has_key_for("admin")
    gate.staff = sign_ins = SignIns(stores.database, stores.clock)
    await sign_ins.has_accounts()
    services = pb.DESCRIPTOR.services_by_name
    handlers = _AccountHandlers(Accounts(stores.database, keep_admin=not has_admin_key), sign_ins, audit)
    served = [recording(api, audit) for api in (*apis, Api(services["AccountService"], handlers, "admin"))]
    handlers.methods = [method for api in served for method in api.methods()]
    async with AsyncExitStack() as stack:
        stack.push_async_callback(_flush_if_possible, audit)
        await stack.enter_async_context(repeating("writing the audit log", _FLUSH_SECONDS, audit.flush))
        await stack.enter_async_context(repeating("deleting old audit records", _SWEEP_SECONDS, audit.sweep))
        await stack.enter_async_context(repeating("deleting old tokens", _SWEEP_SECONDS, sign_ins.sweep))
        yield [*served, Api(services["SignInService"], _SignInHandlers(sign_ins, has_admin_key), "anyone")]
