"""Fills `{names}` in an operator's text, in one pass, so that a value is never expanded as a template."""

import re
from collections.abc import Mapping

from botmux.content.settings.base import Wording, worded

_PLACEHOLDER = re.compile(r"\{\s*(\w[\w.\-]*)\s*\}")


def placeholders(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)


def names_in(wording: Wording | None, language: str = "") -> list[str]:
    """Sorted. By default those of every language."""
    texts = [worded(wording, language)] if wording and language else (wording or {}).values()
    return sorted({name for text in texts for name in placeholders(text)})


def fill(template: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], ""), template)
