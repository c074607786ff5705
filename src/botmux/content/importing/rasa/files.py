"""The shape of Rasa's YAML files, in versions 2 and 3. Keys that botmux has no use for are passed over."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from botmux.content.settings.base import as_list

NULLS = ("", "null", "Null", "NULL", "~", "None")

Item = TypeVar("Item")


def _listed(value: object) -> object:
    return [] if value in NULLS else as_list(value)


def _by_name(value: object) -> object:
    """`[a, {b: {...}}]` and `{a: null, b: {...}}` are the same."""
    if value in NULLS:
        return {}
    if isinstance(value, list):
        parts = [item if isinstance(item, dict) else {str(item): {}} for item in value]
        value = {name: body for part in parts for name, body in part.items()}
    return {name: {} if body in NULLS else body for name, body in value.items()} if isinstance(value, dict) else value


def _examples(value: object) -> object:
    """A block of `- example` lines, or a list of `text` with metadata."""
    if isinstance(value, str):
        lines = (line.strip() for line in value.split("\n"))
        return [line[1:].strip() for line in lines if line.startswith("-")]
    if isinstance(value, list):
        return [item.get("text", "") if isinstance(item, dict) else item for item in value]
    return value


def _form(value: object) -> object:
    """Rasa 3 lists a form's slots. Rasa 2 gives their mappings too, and before 2.6 did so without `required_slots`."""
    if not isinstance(value, dict):
        return value
    slots = value.get("required_slots", {name: body for name, body in value.items() if name != "ignored_intents"})
    named = _by_name(slots)
    return {name: mappings or [] for name, mappings in named.items()} if isinstance(named, dict) else named


Many = Annotated[list[Item], BeforeValidator(_listed)]
Named = Annotated[dict[str, Item], BeforeValidator(_by_name)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class NluBlock(_Part):
    """One item of `nlu`. It has one of the four names."""

    intent: str = ""
    synonym: str = ""
    lookup: str = ""
    regex: str = ""
    examples: Annotated[list[str], BeforeValidator(_examples)] = []


class Button(_Part):
    title: str = ""
    payload: Any = ""
    url: str = ""


class Variation(_Part):
    model_config = ConfigDict(extra="allow")

    text: str = ""
    image: str = ""
    buttons: Many[Button] = []
    quick_replies: Many[Button] = []
    channel: str = ""
    condition: Any = None


class Mapping(_Part):
    type: str = ""
    entity: str = ""
    role: str = ""
    value: Any = ""
    intent: Many[str] = []
    not_intent: Many[str] = []
    conditions: Many[dict[str, Any]] = []

    def holds_for(self, intent: str) -> bool:
        return intent not in self.not_intent and (not self.intent or intent in self.intent)


class DomainSlot(_Part):
    type: str = "any"
    values: Many[str] = []
    initial_value: Any = ""
    # None in Rasa 2, where an entity fills the slot of its name.
    mappings: Many[Mapping] | None = None


class Step(_Part):
    intent: str = ""
    user: str = ""
    entities: Any = None
    action: str = ""
    bot: str = ""
    active_loop: str | None = None
    slot_was_set: Any = None
    either: Many["Step"] = Field([], alias="or")


class Story(_Part):
    """A story, or a rule."""

    story: str = ""
    rule: str = ""
    condition: Many[Step] = []
    steps: Many[Step] = []


class Intent(_Part):
    triggers: str = ""


class Sessions(_Part):
    session_expiration_time: float = Field(0, allow_inf_nan=False)


class RasaFile(_Part):
    """Rasa lets training data and the domain be spread over files in any way, so one shape stands for all."""

    nlu: Many[NluBlock] = []
    rules: Many[Story] = []
    stories: Many[Story] = []
    intents: Named[Intent] = {}
    responses: Named[
        Many[Annotated[Variation, BeforeValidator(lambda v: {"text": v} if isinstance(v, str) else v)]]
    ] = {}
    slots: Named[DomainSlot] = {}
    forms: Named[Annotated[dict[str, Many[Mapping]], BeforeValidator(_form)]] = {}
    actions: Named[Any] = {}
    session_config: Sessions | None = None
    flows: Named[Any] = {}
    language: str = ""
