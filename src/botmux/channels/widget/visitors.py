"""Checks a call to the widget's endpoint, and says who made it."""

import asyncio
import hmac
import uuid
from dataclasses import dataclass
from typing import Literal

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from botmux.channels.channel import ChannelContext
from botmux.channels.widget.addresses import Addresses
from botmux.channels.widget.identity import Customer, Identities
from botmux.channels.widget.limits import Limits
from botmux.channels.widget.origins import Origins
from botmux.content.files.validation import validation_fault
from botmux.errors import InvalidRequestError, NotFoundError
from botmux.messages import labelled, tr
from botmux.router.api.limits import check_ids

_MAX_BYTES = 2**16
_READ_SECONDS = 20


class Fields(BaseModel, frozen=True, extra="forbid", strict=True):
    """All that a visitor may send. Each call takes those that it needs."""

    session: str = ""
    token: str = ""
    text: str = ""
    request_id: str = ""
    reply_to: str = ""
    # Whether it was typed before the last reply came.
    early: bool = False
    time_zone: str = Field("", max_length=64)
    turn_id: str = ""
    rating: Literal["", "up", "down"] = ""
    after: int = Field(0, ge=0, lt=2**63)
    wait: bool = False


@dataclass(frozen=True)
class Visit:
    fields: Fields
    customer: Customer
    address: str

    @property
    def session_id(self) -> str:
        return self.fields.session.partition(".")[0]

    @property
    def visitor(self) -> str:
        """A customer's conversations share one allowance."""
        return f"user {self.customer.user_id}" if self.customer.user_id else self.session_id


async def _fields_of(request: web.Request) -> Fields:
    try:
        async with asyncio.timeout(_READ_SECONDS):
            return Fields.model_validate_json(await request.clone(client_max_size=_MAX_BYTES).read())
    except (web.HTTPRequestEntityTooLarge, TimeoutError):
        raise InvalidRequestError(tr("the request is too large, or took too long to arrive")) from None
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))[:100] or "JSON"
        raise InvalidRequestError(labelled(name, validation_fault(first))) from None


class Visitors:
    """A session is its id and a signature, which ties it to its customer. So issuing one stores nothing, and staff
    who see the id cannot use it.
    """

    def __init__(self, context: ChannelContext, origins: Origins, limits: Limits) -> None:
        self._context, self._origins, self._limits = context, origins, limits
        self._identities, self._addresses = Identities.configured(context.environment), Addresses(context.environment)

    async def new_session(self, request: web.Request) -> str:
        visit = await self._visit(request)
        self._limits.address_sessions.admit(visit.address)
        return await self._signed(uuid.uuid4().hex, visit.customer)

    async def in_session(self, request: web.Request) -> Visit:
        visit = await self._visit(request)
        check_ids(session=visit.fields.session)
        issued = await self._signed(visit.session_id, visit.customer)
        if not hmac.compare_digest(visit.fields.session.encode(), issued.encode()):
            raise NotFoundError(tr("this server did not issue that session to this visitor"))
        self._limits.visitor_calls.admit(visit.visitor)
        return visit

    async def _visit(self, request: web.Request) -> Visit:
        self._origins.check(request.headers.get("Origin", ""))
        self._limits.address_calls.admit(address := self._addresses.of(request))
        fields = await _fields_of(request)
        customer = self._identities.customer(fields.token)
        check_ids(sub=customer.user_id)
        return Visit(fields, customer, address)

    async def _signed(self, session_id: str, customer: Customer) -> str:
        signature = await self._context.session_id(f"{session_id}\0{customer.user_id}")
        return f"{session_id}.{signature}"
