"""Recovers tasks.yaml. The examples were stored without their marks, and the marked values apart from them."""

import re
import unicodedata
from typing import Any

from botmux.building.migration.files import OldRelease


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _marked(text: str, slots_of: dict[str, list[str]]) -> str:
    """A value that several slots have had goes to the first of them that is still free."""
    taken: list[str] = []

    def mark(match: re.Match[str]) -> str:
        slots = slots_of.get(match[0].lower())
        if not slots:
            return match[0]
        taken.append(next((slot for slot in slots if slot not in taken), slots[0]))
        return f"[{match[0]}]({taken[-1]})"

    values = sorted((value for value in slots_of if value in text.lower()), key=len, reverse=True)
    whole = (rf"(?<![a-z0-9](?=[a-z0-9])){re.escape(value)}(?!(?<=[a-z0-9])[a-z0-9])" for value in values)
    return re.sub("|".join(whole), mark, text, flags=re.IGNORECASE)


def _without_clashes(values: dict[str, list[str]]) -> dict[str, list[str]]:
    """Two entities may share a name, which two written choices may not. `from_graph` brings the second back."""
    owners: dict[str, str] = {}
    return {
        value: others
        for value, others in values.items()
        if all(owners.setdefault(_folded(word), value) == value for word in (value, *others))
    }


def tasks(release: OldRelease) -> dict[str, Any]:
    seen, found = release.json("task/knowledge/seen.json"), {}
    as_typed = {_folded(text): text for text in reversed(release.json("task/examples.json"))}
    for record, texts in zip(release.json("task/tasks.json")["tasks"], release.questions("task"), strict=False):
        name, spec = record["name"], record["spec"]
        slots = spec.get("slots", {})
        slots_of = {
            value: sorted(own, key=list(slots).index)
            for value, uses in seen.items()
            if (own := [slot for task, slot, _ in uses if task == name])
        }
        for slot in slots.values():
            if "from_graph" in slot:
                slot["values"] = _without_clashes(slot["values"])
        examples = [_marked(as_typed.get(text, text), slots_of) for text in texts]
        found[name] = spec | {"title": record["title"], "examples": examples}
    return found
