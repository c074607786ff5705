"""The shape of tasks.yaml."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from botmux.content.settings.base import SettingsSection, Word, Wording, Words
from botmux.messages import tr
from botmux.services.task.flows.calls import ActionSpec, as_condition
from botmux.services.task.flows.steps import Key, Steps

MAX_TASKS = 1000
MAX_SLOTS = 500
MAX_EXAMPLE = 2000

SlotType = Literal[
    "text",
    "name",
    "address",
    "choice",
    "pattern",
    "number",
    "money",
    "date",
    "time",
    "duration",
    "yes_no",
    "phone",
    "email",
]
_SPELLINGS = {"yes/no": "yes_no", "yesno": "yes_no", "bool": "yes_no", "boolean": "yes_no", "e-mail": "email"}


def _type_name(value: object) -> object:
    return _SPELLINGS.get(value.lower(), value.lower()) if isinstance(value, str) else value


def _with_synonyms(value: object) -> object:
    """[a, {b: [c]}] and {a: [], b: c} are the same."""
    if not isinstance(value, list):
        return value
    pairs: Iterator[Iterable[tuple[object, object]]] = (
        item.items() if isinstance(item, dict) else [(item, [])] for item in value
    )
    try:
        return {name: synonyms for items in pairs for name, synonyms in items}
    except TypeError:
        raise ValueError(tr("each choice is a word, or `word: [synonyms]`")) from None


def _graph_filter(value: object) -> object:
    return (
        {"true": {}, "yes": {}, "false": None, "no": None}.get(value.lower(), value)
        if isinstance(value, str)
        else value
    )


class SlotCondition(SettingsSection):
    """Holds if the other slot has one of these values, and is within these limits."""

    values: Words = ()
    min: str = ""
    max: str = ""


class GraphFilter(SettingsSection):
    subject_of: str = ""
    object_of: str = ""


class SlotSpec(SettingsSection):
    type: Annotated[SlotType, BeforeValidator(_type_name)] = "text"
    # A slot with a question is required.
    ask: Wording | None = None
    # What the bot calls it, and what else users may.
    label: Wording | None = None
    aliases: Words = ()
    why: Wording | None = None
    invalid: Wording | None = None
    default: str = ""
    min: str = ""
    max: str = ""
    when: dict[str, Annotated[SlotCondition, BeforeValidator(as_condition)]] = Field(default_factory=dict)
    # Only the client can give it, never the user.
    from_client: bool = False
    values: Annotated[dict[Word, Words], BeforeValidator(_with_synonyms)] = Field(default_factory=dict)
    from_graph: Annotated[GraphFilter | None, BeforeValidator(_graph_filter)] = None
    pattern: str = Field("", max_length=1000)
    integer: bool = False
    units: Words = ()
    currency: Literal["", "CNY", "USD", "EUR", "GBP", "JPY", "HKD"] = ""
    # The country of a phone number that has no + before it, as an ISO 3166 code.
    region: str = Field("", pattern="^(?:[A-Z]{2})?$")
    # A text slot whose answer may itself be a question, such as a message for staff.
    takes_questions: bool = False


class TaskSpec(SettingsSection):
    examples: tuple[Annotated[str, Field(max_length=MAX_EXAMPLE)], ...] = ()
    title: Wording | None = None
    slots: dict[Key, SlotSpec] = Field(default_factory=dict, max_length=MAX_SLOTS)
    confirm: Wording | None = None
    action: ActionSpec | None = None
    reply: Wording | None = None
    # In the place of the three above.
    steps: Steps = ()


class TasksFile(SettingsSection):
    tasks: dict[Annotated[str, Field(min_length=1, max_length=128)], TaskSpec] = Field(
        default_factory=dict, max_length=MAX_TASKS
    )
