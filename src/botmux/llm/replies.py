"""Reads what an LLM wrote. The JSON may be fenced, cut off, or come after the model's reasoning."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import BaseModel, Field, ValidationError

_MAX_CHARACTERS = 200_000
_MAX_WORDING = 300
# Some servers leave the opening tag out, and a reply that was cut off lacks the closing one.
_REASONING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL)
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


class _Written(BaseModel):
    ask: list[object] = Field(min_length=1)
    miss: list[object] | None = None


def _answer(reply: str) -> str:
    return _REASONING.sub("", reply[-_MAX_CHARACTERS:])


def _members(reply: str, name: str) -> Iterator[tuple[str, object]]:
    """The name and the value of each whole JSON member whose name matches, wherever it stands."""
    text = _answer(reply)
    for found in re.finditer(rf'"({name})"\s*:\s*', text):
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(text, found.end())
        except (ValueError, RecursionError):
            continue
        yield found[1], value


def _texts(values: list[object]) -> list[str]:
    texts = (_UNPRINTABLE.sub(" ", value).strip() for value in values if isinstance(value, str))
    return [text for text in texts if len(text) <= _MAX_WORDING and re.search(r"\w", text)]


def wordings_in(reply: str) -> dict[int, tuple[list[str], list[str]]]:
    """The wordings and the near misses, by the item's number. Where a number stands twice, the later one holds."""
    found = {}
    for number, value in _members(reply, r"[0-9]{1,3}"):
        with suppress(ValidationError):
            written = _Written.model_validate(value)
            if asked := _texts(written.ask):
                found[int(number)] = asked, _texts(written.miss or [])
    return found


def choice_in(reply: str, count: int) -> int | None:
    """A number from 0 to `count`: the last "choice", or a reply that is nothing but the number. Else None."""
    said = [_answer(reply).strip(), *(str(value) for _, value in _members(reply, "choice"))][-1]
    return int(said) if said in map(str, range(count + 1)) else None
