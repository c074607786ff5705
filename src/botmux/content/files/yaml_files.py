"""Reads a YAML file into a checked model. Values stay as typed, and errors name their line."""

import difflib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from botmux.content.files.folder import BotFolder
from botmux.content.files.validation import validation_fault, yaml_fault
from botmux.content.settings.base import Unquoted
from botmux.errors import ContentError, Place
from botmux.messages import labelled, tr

YAML_SUFFIXES = (".yaml", ".yml")
MAX_DEPTH = 32
MAX_VALUES = 2_000_000
# JSON and Python's YAML writers spell an emoji as two escapes, as in "\uD83D\uDE0A", which libyaml refuses.
_SURROGATE_PAIR = re.compile(r"\\\\|(\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2})", re.ASCII)

Model = TypeVar("Model", bound=BaseModel)


def _place(file: str, root: yaml.Node | None, keys: Sequence[str | int]) -> Place:
    node, line = root, 0
    for key in keys:
        if isinstance(node, yaml.MappingNode) and (pair := next((p for p in node.value if p[0].value == key), None)):
            node, line = pair[1], pair[0].start_mark.line + 1
        elif isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            node = node.value[key]
            line = node.start_mark.line + 1
    return Place(file, line, "line")


@dataclass(frozen=True)
class YamlFile(Generic[Model]):
    value: Model
    _file: str
    _root: yaml.Node | None

    def place(self, *keys: str | int) -> Place:
        """The line of a value, for a fault that the model could not see."""
        return _place(self._file, self._root, keys)


def _is_literal(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and bool(Unquoted.FORM.fullmatch(node.value))


class _Plain:
    """Converts nodes to strings, lists and dicts only, so `no` and `007` stay text. A key with no value is dropped."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._count = 0

    def value(self, node: yaml.Node, depth: int = 0) -> object:
        self._count += 1
        if depth > MAX_DEPTH or self._count > MAX_VALUES:
            raise self._error(
                node,
                tr(
                    "over the limit of {limit} levels or {max_values:,} values.", limit=MAX_DEPTH, max_values=MAX_VALUES
                ),
            )
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        if not isinstance(node, yaml.MappingNode):
            return Unquoted(node.value) if _is_literal(node) else node.value
        mapping: dict[str, object] = {}
        merged: dict[str, object] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, tr("a text that starts with {{ or [ needs quotes around it."))
            if key.value in mapping:
                raise self._error(key, tr("{value} stands twice. Keep one.", value=key.value))
            value = self.value(item, depth + 1)
            if key.value == "<<" and isinstance(value, dict):
                merged |= value
            elif value != "" or item.style:
                mapping[key.value] = value
        return merged | mapping

    def _error(self, node: yaml.Node, problem: str) -> ContentError:
        return ContentError(Place(self._file, node.start_mark.line + 1, "line"), problem)


def _compose(file: str, text: str) -> yaml.Node | None:
    try:
        depth = 0
        # The composer recurses in C, so nesting is refused before it runs.
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise ContentError(file, tr("over the limit of {limit} levels.", limit=MAX_DEPTH))
        root: yaml.Node | None = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        hint = tr("Indent with spaces, and put quotes around a text that starts with [ or {{ or holds ': '.")
        place = Place(file, mark.line + 1 if mark else 0, "line")
        raise ContentError(
            place, tr("not valid YAML ({problem}). {hint}", problem=yaml_fault(error.problem), hint=hint)
        ) from None
    except yaml.YAMLError as error:
        raise ContentError(file, tr("not valid YAML ({error}).", error=error)) from None
    return root


def _known_keys(model: type[BaseModel]) -> set[str]:
    schema = model.model_json_schema()
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())}


def read_yaml(folder: BotFolder, path: Path, model: type[Model]) -> YamlFile[Model]:
    file = folder.name_of(path)
    text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[1]}"') if pair[1] else pair[0], folder.read_text(path))
    root = _compose(file, text)
    data = _Plain(file).value(root) if root else {}
    try:
        extra: Literal["ignore"] | None = None if folder.origin == "operator" else "ignore"
        return YamlFile(model.model_validate(data or {}, extra=extra), file, root)
    except ValidationError as failure:
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        # A <tag> says which member of a union was tried, and is no key of the file.
        keys = ".".join(key for key in map(str, error["loc"]) if not key.startswith("<")) or tr("the file")
        problem = labelled(keys, validation_fault(error))
        if error["type"] == "extra_forbidden":
            key = str(error["loc"][-1])
            near = difflib.get_close_matches(key.lower(), _known_keys(model) - {key}, 1)
            hint = tr(" Did you mean {name}?", name=near[0]) if near else ""
            problem = tr("{keys} is not a setting.", keys=keys) + hint
        elif error["type"] == "model_type":
            problem = tr("{keys} should hold `name: value` lines.", keys=keys)
        raise ContentError(_place(file, root, error["loc"]), problem) from None
