"""Who a signed-in customer is, from a JSON Web Token that the site's backend signed."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import jwt
from pydantic import BaseModel, Field, ValidationError

from botmux.errors import BotmuxError, UnauthenticatedError
from botmux.messages import tr

VARIABLE = "BOTMUX_WIDGET_SECRET"
# RFC 7518 asks for a key as long as the hash.
_SHORTEST_SECRET = 32
# It also catches an expiry in milliseconds, which would never come.
_LONGEST_DAYS = 7
_CLOCK_SKEW_SECONDS = 30


class Customer(BaseModel, frozen=True):
    user_id: str = Field("", alias="sub", min_length=1)
    metadata: dict[str, str] = Field(default_factory=dict)
    known_slots: dict[str, str] = Field(default_factory=dict)


ANONYMOUS = Customer.model_validate({})


def _refusal(reason: object) -> UnauthenticatedError:
    return UnauthenticatedError(tr("the customer's token is refused: {reason}", reason=reason))


@dataclass(frozen=True)
class Identities:
    # There are two while one is being replaced.
    keys: tuple[jwt.Key, ...] = field(repr=False)

    @classmethod
    def configured(cls, environment: Mapping[str, str]) -> "Identities":
        secrets = environment.get(VARIABLE, "").replace(",", " ").split()
        if any(len(secret) < _SHORTEST_SECRET for secret in secrets):
            raise BotmuxError(tr("{variable} is too short. Make one: openssl rand -hex 24", variable=VARIABLE))
        return cls(tuple(jwt.Key.from_secret(secret, "HS256") for secret in secrets))

    def customer(self, token: str) -> Customer:
        if not token:
            return ANONYMOUS
        for key in self.keys:
            try:
                claims = jwt.decode(token, key, options={"require": ["exp", "sub"]}, leeway=_CLOCK_SKEW_SECONDS)
                if int(claims["exp"]) > time.time() + _LONGEST_DAYS * 86_400 + _CLOCK_SKEW_SECONDS:
                    raise _refusal(tr("its exp is more than {days} days away", days=_LONGEST_DAYS))
                return Customer.model_validate(claims)
            except jwt.InvalidSignatureError:
                continue
            except jwt.InvalidTokenError as error:
                raise _refusal(error) from None
            except ValidationError:
                raise _refusal(tr("its sub and the values of its metadata and known_slots must be text")) from None
        raise _refusal(tr("it was not signed with {variable}", variable=VARIABLE))
