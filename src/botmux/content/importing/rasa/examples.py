"""Rasa's annotated examples: `[NYC](city)`, `[NYC](city:New York)` and `[NYC]{"entity": "city", "role": "to"}`."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from botmux.messages import tr

_ANNOTATION = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    r"(?:\((?P<entity>[^:()]+)(?::(?P<value>[^()]+))?\)|(?P<one>\{[^{}]*\})|(?P<several>\[\s*\{[^\[\]]*\]))"
)


@dataclass(frozen=True, slots=True)
class EntityAnnotation:
    text: str
    entity: str
    role: str
    # What the text is a synonym of, or else the text.
    value: str


def _mention(match: re.Match[str]) -> EntityAnnotation:
    text = match["text"]
    if match["entity"]:
        return EntityAnnotation(text, match["entity"].strip(), "", match["value"] or text)
    try:
        fields = json.loads(match["one"]) if match["one"] else json.loads(match["several"])[0]
    except (ValueError, RecursionError):
        raise ValueError(tr("the annotation of [{text}] is not valid JSON", text=text)) from None
    return EntityAnnotation(
        text, str(fields.get("entity", "")), str(fields.get("role") or ""), str(fields.get("value") or text)
    )


@dataclass(frozen=True, slots=True)
class AnnotatedExample:
    parts: tuple[str | EntityAnnotation, ...]

    @classmethod
    def parse(cls, annotated: str) -> "AnnotatedExample":
        """Raises ValueError for an annotation that cannot be read."""
        parts: list[str | EntityAnnotation] = []
        done = 0
        for match in _ANNOTATION.finditer(annotated):
            parts += (annotated[done : match.start()], _mention(match))
            done = match.end()
        return cls((*parts, annotated[done:]))

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    @property
    def mentions(self) -> list[EntityAnnotation]:
        return [part for part in self.parts if isinstance(part, EntityAnnotation)]

    def marked(self, slot_of: Callable[[EntityAnnotation], str]) -> str:
        """The example in the syntax of tasks.yaml. Other brackets are dropped, since that file refuses them."""
        text = ""
        for part in self.parts:
            if isinstance(part, EntityAnnotation) and part.text.strip() and (slot := slot_of(part)):
                text += f"[{part.text}]({slot})"
            else:
                plain = re.sub(r"[\[\]【】]", " ", part if isinstance(part, str) else part.text)
                text += re.sub(r"(?<=\w)(?=[(（])", " ", plain)
        return " ".join(text.split())
