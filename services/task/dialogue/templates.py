"""Fills `{names}` in an operator's text, in one pass, so that a value is never expanded as a template."""

import re
from collections.abc import Mapping

_PLACEHOLDER = re.compile(r"\{\s*(\w[\w.\-]*)\s*\}")


def placeholders(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)


def fill(template: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], ""), template)
