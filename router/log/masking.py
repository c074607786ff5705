"""Takes what identifies a person out of a text, for the conversation log."""

import re
from collections.abc import Collection

from botmux.language.folding import Folded, fold

PRIVATE = "[private]"
_SPOKEN = "[〇零幺一二两三四五六七八九]"
_SAID = r"\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b"
# On folded text, so full-width forms are caught too. Every repeat is bounded, so the time is linear.
_PERSONAL = re.compile(
    r"(?P<email>[a-z0-9._%+-]{1,64} ?@ ?[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,8})"
    r"|(?P<date>(?<![\d-])(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d(?![-./]?\d)"
    r"|(?<![\d-])[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d(?![-./]?\d))"
    # Seven digits or more, however grouped: phone, card, account and ID numbers, with the letters that IDs have.
    r"|(?P<number>(?:\+|(?<![a-z])[a-z]{1,4})?\(?\d(?:[\s().\u2010-\u2015-]{0,3}\d){6,40}"
    r"(?:(?<=\(\d)\)|\(a\)|[a-z](?![a-z]))?"
    r"|(?<![a-z])[a-z]{1,2} ?\d\d ?\d\d ?\d\d ?(?:\([\da]\)|[a-d]\b)"
    rf"|{_SPOKEN}(?:[ ,、]?{_SPOKEN}){{6,40}}|{_SAID}(?:[ ,-]{{1,2}}{_SAID}){{6,40}})"
)


def masked(text: str, given: Collection[str] = (), known: Collection[str] = ()) -> str:
    """`given` are the slot values that this text gave, and `known` are earlier ones.

    A given value that does not stand in it as it is, as a date does not, hides the whole text.
    """
    folded = Folded.of(text)
    spans = [(*found.span(), found.lastgroup) for found in _PERSONAL.finditer(folded.text) if not found["date"]]
    for value in filter(fold, (*given, *known)):
        places = [(*found.span(), "slot") for found in re.finditer(re.escape(fold(value)), folded.text)]
        if not places and value in given:
            return PRIVATE
        spans += places
    parts: list[str] = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        start, end = folded.span(start, end)
        if start >= done:
            parts += text[done:start], f"[{kind}]"
        done = max(done, end)
    return "".join(parts) + text[done:]
