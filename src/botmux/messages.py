"""Translates messages for staff into English or Chinese. Replies to customers are content, and do not pass here.

    raise NotFoundError(tr("there is no entry {entry}", entry=request.id))
    warn(tr("{count:,} {count:row has|rows have} no answer: {rows}", count=len(rows), rows=rows))

The template is a literal, and all else is a named value, so users' text is never read as a template. Write whole
sentences: Chinese puts the parts in another order. Beside the usual formats there are `{count:one|many}` for a plural,
and `{items}`, `{items:and}` and `{items:or}` for a list. A value may be another message, a Place or an error.

`tr` words it at once, in the language of the call or the command. `Lazy` takes the same arguments and waits for
`str()`. It is for constants, and for steps, which most turns never show:

    trace.step("recall", Lazy("{count} {count:entry|entries}", count=len(found)))

What is stored for later, or for another process, is stored in each of LANGUAGES, with `worded_in`.

After adding or changing one, run `python scripts/update_messages.py`, and fill in the empty msgstr in data/zh.po.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any, SupportsIndex

from babel.messages.pofile import read_po

CATALOGUE = Path(__file__).parent / "data" / "zh.po"
LANGUAGES = ("en", "zh")
# The language of the current call or command.
LANGUAGE: ContextVar[str] = ContextVar("language", default="en")

_ACCEPTED = re.compile(r"(?:^|[,:])\s*(en|zh)(?![a-z])[^,:;]*(?:;\s*q=([01](?:\.\d+)?))?", re.IGNORECASE)
# What stands between a list's items, by language and format.
_SEPARATORS = {"en": {"": ", ", "and": " and ", "or": " or "}, "zh": {"": "、", "and": "、", "or": " 或 "}}


def preferred_language(accepted: str) -> str:
    """Reads an Accept-Language header, or a locale's name."""
    offers = [(float(weight or 1), language.lower()) for language, weight in _ACCEPTED.findall(accepted[:200])]
    weight, language = max(offers, key=lambda offer: offer[0], default=(0, "en"))
    return language if weight else "en"


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = LANGUAGE.set(language)
    try:
        yield
    finally:
        LANGUAGE.reset(token)


@cache
def _chinese() -> dict[str, str]:
    with CATALOGUE.open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}


class _Formatter(Formatter):
    def __init__(self, language: str) -> None:
        self._separators, self._language = _SEPARATORS.get(language, _SEPARATORS["en"]), language

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            return format_spec.split("|")[0 if value == 1 else 1]
        if isinstance(value, Collection) and not isinstance(value, str | bytes):
            return self._separators[format_spec].join(self.format_field(item, "") for item in value)
        return format(value, format_spec) if format_spec else worded_in(self._language, value)


class Lazy:
    """A template and its values, not yet in any language."""

    __slots__ = ("template", "values")

    def __init__(self, template: str, /, **values: object) -> None:
        self.template, self.values = template, values

    def worded(self, language: str) -> str:
        template = _chinese().get(self.template, self.template) if language == "zh" else self.template
        return _Formatter(language).vformat(template, (), self.values)

    def __str__(self) -> "Text":
        text = Text(self.worded(LANGUAGE.get()))
        text.message = self
        return text


class Text(str):
    """A worded message. It can be worded again, for a reader of the other language.

    `+` and `* condition` keep that. `join`, f-strings and protobuf's fields do not.
    """

    message: Lazy

    def __str__(self) -> "Text":
        return self

    def __add__(self, other: str) -> str:
        return tr("{first}{second}", first=self, second=other)

    def __radd__(self, other: str) -> str:
        return tr("{first}{second}", first=other, second=self)

    def __mul__(self, times: SupportsIndex) -> str:
        return self if times == 1 else super().__mul__(times)


def tr(template: str, /, **values: object) -> str:
    return str(Lazy(template, **values))


def labelled(label: object, text: object) -> str:
    return tr("{label}: {text}", label=label, text=text)


def terms(*names: Lazy) -> dict[str, Lazy]:
    """Indexes messages by their English, for names that both programs and people read, such as a report's keys."""
    return {name.worded("en"): name for name in names}


def worded_in(language: str, value: object) -> str:
    """A message, an error or a place in that language. Anything else is as `str` gives it."""
    text = value if isinstance(value, Lazy) else str(value)
    message = text.message if isinstance(text, Text) else text
    return message.worded(language) if isinstance(message, Lazy) else message
