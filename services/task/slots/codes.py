"""Finds codes by an operator's pattern, typed or spoken."""

import re
import unicodedata
from contextlib import suppress

import regex

from botmux.language.folding import Folded
from botmux.language.values.found import Found, longest
from botmux.language.values.spoken_digits import in_digits
from botmux.messages import tr

_PROSE = ("please help me with this", "help", "请帮我办理一下", "张三")
# An operator's pattern runs on users' text, so catastrophic backtracking is cut off.
_PATTERN_SECONDS = 0.25


def _splits_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1] if at else ""
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


class Pattern:
    """Raises ValueError if it is not a regular expression."""

    def __init__(self, pattern: str) -> None:
        bare = re.sub(r"^\^|(?<!\\)\$$", "", pattern)
        try:
            self._exact = regex.compile(bare)
            self._anywhere = regex.compile(rf"(?<![a-z0-9])(?:{bare})(?![a-z0-9])", regex.IGNORECASE)
            self._squeezed = regex.compile(bare, regex.IGNORECASE)
        except regex.error as error:
            raise ValueError(tr("not a regular expression ({error})", error=error)) from None
        prefix = re.match(r"[A-Za-z\-]+(?![?*{|])", bare)
        self._prefix = prefix[0] if prefix else ""
        # A pattern that matches ordinary words can validate an answer, but cannot extract a code from a sentence.
        self.loose = any(self._spans(self._anywhere, prose) for prose in _PROSE)

    def accepts(self, value: str) -> bool:
        with suppress(TimeoutError):
            return bool(self._exact.fullmatch(value, timeout=_PATTERN_SECONDS))
        return False

    def spelled(self, typed: str) -> str:
        """In half width, and in the letter case that the pattern has. Empty if it does not match."""
        plain = unicodedata.normalize("NFKC", typed)
        return next((form for form in (plain, plain.upper(), plain.lower()) if self.accepts(form)), "")

    def find(self, message: Folded) -> list[Found]:
        text = message.text
        spans = self._spans(self._anywhere, text)
        values = {span: self.spelled(message.as_typed(*span)) or self.spelled(text[slice(*span)]) for span in spans}
        if not values:
            squeezed, places = in_digits(text, " -")
            for first, last in self._spans(self._squeezed, squeezed):
                start, end = places[first][0], places[last - 1][1]
                cut = _splits_word(text, start) or _splits_word(text, end)
                if not cut and not squeezed[last : last + 1].isdigit():
                    values[start, end] = self.spelled(squeezed[first:last])
        finds = [Found(*span, value, len(value) > 3 or not value.isdigit()) for span, value in values.items() if value]
        # A keypad has no letters, and people leave out a prefix that is always the same.
        digits = re.finditer(r"(?<![a-z0-9])[0-9]+(?![a-z0-9])", text) if self._prefix else ()
        finds += [Found(*m.span(), self._prefix + m[0], False) for m in digits if self.accepts(self._prefix + m[0])]
        return longest(finds)

    @staticmethod
    def _spans(pattern: "regex.Pattern[str]", text: str) -> list[tuple[int, int]]:
        with suppress(TimeoutError):
            return [match.span() for match in pattern.finditer(text, timeout=_PATTERN_SECONDS) if match[0]]
        return []
