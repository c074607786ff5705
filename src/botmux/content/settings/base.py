"""The base class and the field types that all sections of settings use."""

import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from botmux.language.detection import Language, detect_language


class SettingsSection(BaseModel):
    """Refuses a key that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Unquoted(str):
    """A YAML value with no quotes around it that JSON would read as a number, true, false or null."""

    FORM = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,17})?")


def typed_literals(value: object) -> object:
    """Converts Unquoted values to their JSON types, for the few settings that hold JSON. Elsewhere they stay text."""
    if isinstance(value, dict):
        return {key: typed_literals(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [typed_literals(inner) for inner in value]
    return json.loads(value) if isinstance(value, Unquoted) else value


def _by_language(value: object) -> object:
    return {detect_language(value) or "en": value} if isinstance(value, str) else value


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


# One text, or {zh: ..., en: ...}.
Wording = Annotated[dict[Language, str], BeforeValidator(_by_language), Field(min_length=1)]
Word = Annotated[str, Field(pattern=r"\w")]
# One word, or a list of them.
Words = Annotated[tuple[Word, ...], BeforeValidator(as_list)]


def saying(zh: str, en: str) -> Any:
    """The default of a Wording field."""
    return Field(default_factory=lambda: {"zh": zh, "en": en})


def worded(wording: dict[Language, str], language: str) -> str:
    """The text in this language, or else the one that there is."""
    return wording.get("zh" if language == "zh" else "en") or next(iter(wording.values()))
