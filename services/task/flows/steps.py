"""The shape of a task's `steps`."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import ConfigDict, Discriminator, Field, StringConstraints, Tag

from botmux.content.settings.base import SettingsSection, Wording, Words
from botmux.services.task.dialogue.templates import names_in, placeholders
from botmux.services.task.flows.calls import ActionSpec, Conditions

MAX_STEPS = 500

Key = Annotated[str, StringConstraints(pattern=r"^\w[\w\-]*$", max_length=128)]
# The keys that lead to a step in its task, such as ("steps", 2, "then", 0).
Position = tuple[str | int, ...]


class _Keywords(SettingsSection):
    """Has keys that Python reserves."""

    model_config = ConfigDict(serialize_by_alias=True)


class Ask(SettingsSection):
    ask: Annotated[Words, Field(min_length=1)]


class Say(SettingsSection):
    say: Wording


class Confirm(SettingsSection):
    confirm: Wording


class Call(ActionSpec):
    # What later steps call its response.
    call: Key
    confirm: Wording | None = None


class If(_Keywords):
    conditions: Conditions = Field(alias="if", min_length=1)
    then: "Steps"
    otherwise: "Steps" = Field((), alias="else")


class Offer(_Keywords):
    offer: Wording
    # Without it, what is offered is the rest of the task, and a no ends it.
    then: "Steps" = ()
    otherwise: "Steps" = Field((), alias="else")


class Pick(_Keywords):
    # The slot that it fills.
    pick: Key
    source: str = Field(alias="from")
    ask: Wording
    label: Wording | None = None
    aliases: Words = ()
    # For a list of objects: how each is shown, and the field that stands for it in a request.
    show: Wording | None = None
    value: str = "id"
    # If the list is empty or nothing in it suits. The task ends after these.
    otherwise: "Steps" = Field((), alias="else")


class Goto(_Keywords):
    goto: str
    values: dict[str, str] = Field(default_factory=dict, alias="with")


_KINDS = ("pick", "call", "if", "offer", "goto", "ask", "say", "confirm")


def kind_of(step: object) -> str:
    """Of a step as it is written, or as it is read. A pick has an `ask` and a call a `confirm`, so they come first."""
    if isinstance(step, dict):
        return next((kind for kind in _KINDS if kind in step), "")
    if isinstance(step, SettingsSection):
        return type(step).__name__.lower()
    return str(step) if step in ("end", "handoff") else ""


# The tags are in angle brackets so that an error's path leaves them out.
Step = Annotated[
    Annotated[Ask, Tag("<ask>")]
    | Annotated[Say, Tag("<say>")]
    | Annotated[Confirm, Tag("<confirm>")]
    | Annotated[Call, Tag("<call>")]
    | Annotated[If, Tag("<if>")]
    | Annotated[Offer, Tag("<offer>")]
    | Annotated[Pick, Tag("<pick>")]
    | Annotated[Goto, Tag("<goto>")]
    | Annotated[Literal["end"], Tag("<end>")]
    | Annotated[Literal["handoff"], Tag("<handoff>")],
    Discriminator(
        lambda step: f"<{kind_of(step)}>",
        custom_error_type="unknown_step",
        custom_error_message="a step is `end` or `handoff`, or has one of the keys {keys}.",
        custom_error_context={"keys": ", ".join(sorted(_KINDS))},
    ),
]
Steps = tuple[Step, ...]


def branches(step: Step) -> dict[str, Steps]:
    if isinstance(step, If | Offer):
        return {"then": step.then, "else": step.otherwise}
    return {"else": step.otherwise} if isinstance(step, Pick) else {}


def all_steps(steps: Sequence[Step], position: Position = ("steps",)) -> Iterator[tuple[Position, Step]]:
    """In the order of the file."""
    for index, step in enumerate(steps):
        yield (*position, index), step
        for key, inner in branches(step).items():
            yield from all_steps(inner, (*position, index, key))


def wording_of(step: Step) -> Wording | None:
    """What the step says or asks in the operator's words."""
    match step:
        case Say(say=wording) | Confirm(confirm=wording) | Offer(offer=wording) | Pick(ask=wording):
            return wording
    return step.confirm if isinstance(step, Call) else None


def names_read(step: Step) -> list[str]:
    """The slots and the parts of responses that the step itself needs."""
    names = names_in(wording_of(step))
    match step:
        case Call():
            return names + step.names()
        case If():
            operands = (text for condition in step.conditions.values() for text in condition.operands)
            return [*step.conditions, *(name for text in operands for name in placeholders(text))]
        case Pick():
            return [*names, step.source]
        case Goto():
            return [name for text in step.values.values() for name in placeholders(text)]
    return names
