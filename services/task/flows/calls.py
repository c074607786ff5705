"""The shape of a call to a backend: a task's `action`, or a `call` step."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from botmux.content.settings.base import SettingsSection, Wording, as_list, typed_literals
from botmux.content.settings.webhook import SECRET, Webhook, checked_url
from botmux.messages import tr
from botmux.services.task.dialogue.templates import fill, placeholders

# A value of a JSON body that is nothing but one name keeps its type, or gets the one after the colon.
WHOLE_VALUE = re.compile(r"\{\s*(\w[\w.\-]*)\s*(?::\s*(text|number)\s*)?\}")
Texts = Annotated[tuple[str, ...], BeforeValidator(as_list)]


def as_condition(value: object) -> object:
    return value if isinstance(value, dict) else {"values": value}


class Condition(SettingsSection):
    """Holds if all that it states is true of a value."""

    model_config = ConfigDict(serialize_by_alias=True)

    values: Texts = ()
    excluded: Texts = Field((), alias="not")
    min: str = ""
    max: str = ""
    empty: bool | None = None

    @model_validator(mode="after")
    def _states_something(self) -> Self:
        if not self.operands and self.empty is None:
            raise ValueError(
                tr('give a value, a list of values, or one of not, min, max and empty. Quote a "{{name}}".')
            )
        return self

    @property
    def operands(self) -> tuple[str, ...]:
        return (*self.values, *self.excluded, *filter(None, (self.min, self.max)))


# By the name of the value. All must hold.
Conditions = Annotated[dict[str, Annotated[Condition, BeforeValidator(as_condition)]], Field(max_length=32)]


class StatusRejection(SettingsSection):
    slot: str = ""
    message: Wording | None = None


def _texts(value: object, nested: bool = False) -> Iterator[str]:
    if nested and value == {}:
        raise ValueError(tr('put quotes around a value that starts with {{, as in order: "{{order}}"'))
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner, nested=True)


class ActionSpec(Webhook):
    url: Annotated[str, AfterValidator(checked_url), Field(max_length=2000)]
    method: Annotated[
        Literal["", "GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda m: str(m).upper())
    ] = ""
    query: dict[str, str] = Field(default_factory=dict)
    body: Annotated[dict[str, Any] | list[Any] | None, BeforeValidator(typed_literals)] = None
    form: dict[str, str] | None = None
    # It changes nothing, so it needs no confirmation.
    read_only: bool | None = None
    # The backend does its work once, however often it gets the same request with the same key.
    idempotent: bool | None = None
    # What a response must hold to count as success, in the place of the usual signs of failure.
    success: Conditions = Field(default_factory=dict)
    # What an HTTP status means, for an API that says "not found" or "taken" that way.
    on_status: dict[Annotated[int, Field(ge=400, le=499)], StatusRejection | Literal["empty"]] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def _is_a_request(self) -> Self:
        if (self.body is not None) + (self.form is not None) + (self.method == "GET") > 1:
            raise ValueError(tr("give only one of `body`, `form` and `method: GET`."))
        if any(SECRET.search(text) for text in self._open_texts()):
            raise ValueError(tr("a ${{VARIABLE}} can stand only in a header."))
        if re.search("[{}]", fill(self.url, {})):
            raise ValueError(tr("in a URL, braces stand only around a name. Write others as %7B and %7D."))
        if "#" in self.url and self.is_rest:
            raise ValueError(tr("a URL's #fragment is never sent. Write # as %23."))
        return self

    def _open_texts(self) -> list[str]:
        return [self.url, *self.query.values(), *(self.form or {}).values(), *_texts(self.body)]

    @property
    def is_rest(self) -> bool:
        """Whether the operator shapes the request. Otherwise its body is botmux's own, with the slots in it."""
        return bool(self.method) or self.body is not None or self.form is not None

    @property
    def writes(self) -> bool:
        return self.method != "GET" if self.read_only is None else not self.read_only

    @property
    def may_repeat(self) -> bool:
        """Whether it is safe to call again while the outcome is unknown. An existing API may ignore the key."""
        if self.idempotent is not None:
            return self.idempotent
        return not self.writes or not self.is_rest or self.method in ("PUT", "DELETE")

    def names(self) -> list[str]:
        """The {names} that its request holds."""
        texts = (*self._open_texts(), *(SECRET.sub("", value) for value in self.headers.values()))
        return [name for text in texts for name in placeholders(WHOLE_VALUE.sub(r"{\1}", text))]
