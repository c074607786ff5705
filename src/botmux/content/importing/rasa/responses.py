"""Converts Rasa's responses to plain replies."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from botmux.content.importing.rasa.files import Button, Variation
from botmux.content.importing.report import Report
from botmux.language.detection import detect_language
from botmux.messages import tr
from botmux.services.task.dialogue.templates import placeholders

_PAYLOAD = re.compile(r"/([^{@(\s]+)")
_NOT_SHOWN = ("id", "metadata")


def payload_intent(button: Button) -> str:
    match = _PAYLOAD.match(str(button.payload))
    return match[1] if match else ""


def payload_entities(button: Button) -> dict[str, str]:
    """Braces may be doubled, as Rasa's templates want them."""
    if match := re.search(r"\{[^{}]*\}", str(button.payload)):
        with suppress(ValueError, RecursionError):
            return {name: str(value) for name, value in json.loads(match[0]).items()}
    return {}


def _text(variation: Variation) -> str:
    links = [f"[{button.title}]({button.url})" for button in variation.buttons if button.url]
    image = variation.image and f"![]({variation.image})"
    text = "\n".join(filter(None, (variation.text.strip(), image, *links)))
    return text.replace("{{", "{").replace("}}", "}") if "{{" in text else text


def one_a_language(texts: Sequence[str]) -> dict[str, str]:
    """The first text, and the first in the other language."""
    kept: dict[str, str] = {}
    for text in texts if detect_language(texts[0]) else texts[:1]:
        kept.setdefault(detect_language(text) or next(iter(kept), "en"), text)
    return kept


@dataclass(frozen=True)
class Reply:
    """Several consecutive responses, joined into one reply."""

    variants: list[str]
    buttons: list[Button]


class Responses:
    def __init__(self, responses: dict[str, list[Variation]], report: Report) -> None:
        self._responses, self._report = responses, report
        self._used: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._responses

    def _plain(self, name: str) -> list[Variation]:
        return [v for v in self._responses.get(name, ()) if not v.channel and not v.condition and _text(v)]

    def slots_in(self, names: Sequence[str]) -> list[str]:
        """The slots without which these responses cannot be said."""
        least = (min((placeholders(_text(v)) for v in self._plain(name)), key=len, default=[]) for name in names)
        return list(dict.fromkeys(slot for slots in least for slot in slots))

    def reply(self, names: Sequence[str], slots: Collection[str] = ()) -> Reply | None:
        """None unless each response has a variation with no channel or condition, which uses only these slots."""
        pools = [[v for v in self._plain(n) if all(s in slots for s in placeholders(_text(v)))] for n in names]
        if not pools or not all(pools):
            return None
        for name, pool in zip(names, pools, strict=True):
            self._note(name, pool)
        texts = [list(map(_text, pool)) for pool in pools]
        variants = []
        for language in dict.fromkeys(detect_language(text) for pool in texts for text in pool):
            fitting = [[text for text in pool if detect_language(text) == language] or pool for pool in texts]
            variants += ["\n\n".join(p[turn % len(p)] for p in fitting) for turn in range(max(map(len, fitting)))]
        buttons = [b for pool in pools for b in (*pool[0].buttons, *pool[0].quick_replies) if not b.url]
        return Reply(list(dict.fromkeys(variants)), buttons)

    def one_each(self, reply: Reply, subject: str) -> dict[str, str]:
        kept = one_a_language(reply.variants)
        for variant in reply.variants:
            if variant not in kept.values():
                remark = tr("Further variations. Only chit-chat has more than one reply for each language.")
                self._report.lost(remark, f"{subject}: {variant}")
        return kept

    def wording(self, reply: Reply, subject: str) -> str | dict[str, str]:
        """The reply as botmux's YAML takes it: one text, or one for each language."""
        kept = self.one_each(reply, subject)
        return kept if len(kept) > 1 else reply.variants[0]

    def _note(self, name: str, taken: list[Variation]) -> None:
        self._used.add(name)
        if len(taken) < len(self._responses[name]):
            self._report.lost(tr("Variations for one channel or condition, with no text, or with a {{slot}}."), name)
        for key in (key for variation in taken for key in variation.model_extra or () if key not in _NOT_SHOWN):
            self._report.lost(tr("Attachments and custom payloads."), f"{name}: {key}")

    def unused(self) -> list[str]:
        return [name for name in self._responses if name not in self._used]
