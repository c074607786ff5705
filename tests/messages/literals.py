"""Finds the literals of the source that would reach a user without going through the catalogue."""

import ast
import re
from collections.abc import Collection, Iterator
from enum import Enum

from scripts.update_messages import WORDING

# Two words in a row, or a word beside a value.
_PROSE = re.compile(r"[A-Za-z]{2,}[,.:;]? +[A-Za-z{]|\}[,.:;)]* +\(?[A-Za-z]{2,}|\b[aA] [a-z]{2}")
_WORD = re.compile(r"(?<![\w./-])[A-Za-z][a-z]+(?![\w/-]|\.\w)")
# SQL, a regular expression, markup, a header's value, or a unit.
_CODE = re.compile(
    r"\b(SELECT|INSERT|UPDATE|DELETE|CREATE|WHERE|PRAGMA|ALTER|AND|OR|FROM|BY|BEGIN|SET|DROP|VALUES|NULL|WHEN|JOIN|IN)\b"
    r"|\b(RETURNING|LIKE|AS|UNION)\b|^([a-z_]+, )+[a-z_]+$|\\[bsdw]|\(\?|\w\|\w"
    r"|^<[\w!]+ |^Bearer |^data: |'self'|; charset=|^HTTP \{\}$|\{\} ms\b"
)
# Calls whose arguments are for programs, or for the server's log, which is in English.
_FOR_PROGRAMS = re.compile(
    r"(re|regex|_log|logging|metrics|etree)\..*|.*\.(startswith|endswith|removeprefix|removesuffix|all|has|get|xpath)"
    r"|.*\.transaction|Counter|Gauge|Histogram|RuntimeError|NotImplementedError|repeating|Column|_control|word_set"
)
_MESSAGES = re.compile(r"(?!Key|Type|Attribute)\w*Error|(.*[._])?(warn|progress|fault)")
_OUTPUT = re.compile(r"print|print_line|labelled|.*report\.(lost|changed|to_do)")


class Use(Enum):
    UNKNOWN = "Only prose is taken for a message."
    SHOWN = "A user reads it, so one word is too many."
    KEPT = "It may be worded again for another reader, which an f-string would prevent."


def _text(node: ast.Constant | ast.JoinedStr) -> str:
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    return "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in node.values)


def _arguments(call: ast.Call) -> Iterator[tuple[ast.AST, Use]]:
    name = ast.unparse(call.func)
    if _FOR_PROGRAMS.fullmatch(name):
        return
    yield call.func, Use.UNKNOWN
    use = Use.KEPT if _MESSAGES.fullmatch(name) else Use.SHOWN if _OUTPUT.fullmatch(name) else Use.UNKNOWN
    if name.endswith("trace.step"):
        # A step's name is fixed, and the console translates it.
        yield from ((detail, Use.SHOWN) for detail in call.args[1:])
    elif name not in WORDING:
        for argument in call.args:
            # After its message, a fault names the keys that lead to it.
            is_key = name.endswith("fault") and isinstance(argument, ast.Constant) and " " not in _text(argument)
            yield argument, Use.UNKNOWN if is_key else use
    for keyword in call.keywords:
        yield keyword.value, Use.SHOWN if name in WORDING or keyword.arg in ("help", "description") else Use.UNKNOWN


def _parts(node: ast.AST, use: Use) -> Iterator[tuple[ast.AST, Use]]:
    match node:
        case ast.Compare() | ast.Expr(value=ast.Constant()):
            pass
        case ast.Dict(keys=keys, values=values):
            # A customer's text in both languages is content.
            if not {"en", "zh"} <= {getattr(key, "value", None) for key in keys}:
                yield from ((value, use) for value in values)
        case ast.Call():
            yield from _arguments(node)
        case ast.JoinedStr(values=values):
            yield from ((part.value, use) for part in values if isinstance(part, ast.FormattedValue))
        case ast.Subscript(value=value):
            yield value, use
        case _:
            annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
            yield from ((child, use) for child in ast.iter_child_nodes(node) if child not in annotations)


def unworded(node: ast.AST, keys: Collection[str], use: Use = Use.UNKNOWN) -> Iterator[tuple[int, str]]:
    """Each literal's line and text. `keys` are fixed names, which are fine unless they are shown as they are."""
    if isinstance(node, ast.Constant | ast.JoinedStr) and not _CODE.search(text := _text(node)):
        if use == Use.UNKNOWN:
            is_message = text not in keys and _PROSE.search(text)
        else:
            is_message = _WORD.search(text) or (use == Use.KEPT and isinstance(node, ast.JoinedStr))
        if is_message:
            yield node.lineno, text
    for part, its_use in _parts(node, use):
        yield from unworded(part, keys, its_use)
