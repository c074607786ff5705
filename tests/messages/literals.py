"""Finds the literals of the source that would reach a user without going through the catalogue."""

import ast
import re
from collections.abc import Iterator

from scripts.update_messages import WORDING

# Two words in a row, or a word beside a value.
_PROSE = re.compile(r"[A-Za-z]{2,}[,.:;]? +[A-Za-z{]|\}[,.:;)]* +\(?[A-Za-z]{2,}|\b[aA] [a-z]{2}")
_WORD = re.compile(r"(?<![\w./-])[A-Za-z][a-z]+(?![\w/-]|\.\w)")
# SQL, a regular expression, markup, or a header's value.
_CODE = re.compile(
    r"\b(SELECT|INSERT|UPDATE|DELETE|CREATE|WHERE|PRAGMA|ALTER|AND|OR|FROM|BY|BEGIN|SET|DROP|VALUES|NULL|WHEN|JOIN|IN)\b"
    r"|\\[bsdw]|\(\?|^<\w+ |^Bearer |'self'|; charset="
)
# Calls whose arguments are for programs, or for the server's log, which is in English.
_FOR_PROGRAMS = re.compile(
    r"(re|regex|_log|logging|metrics)\..*|.*\.(startswith|endswith|removeprefix|removesuffix|all|has|get|xpath)"
    r"|Counter|Gauge|Histogram|RuntimeError|NotImplementedError|repeating|Column|_control|word_set"
)
# Calls whose arguments a user reads, so that even one word is too many.
_FOR_USERS = re.compile(
    r"(?!Key|Type|Attribute)\w*Error|(.*[._])?(warn|progress|fault|lost|changed|to_do)|print(_line)?"
)


def _text(node: ast.Constant | ast.JoinedStr) -> str:
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    return "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in node.values)


def _arguments(call: ast.Call) -> Iterator[tuple[ast.AST, bool]]:
    """What to look at in a call, and whether a user is known to read it."""
    name = ast.unparse(call.func)
    if _FOR_PROGRAMS.fullmatch(name):
        return
    yield call.func, False
    for index, argument in enumerate(call.args):
        if name.endswith("trace.step"):
            # A step's name is fixed, and the console translates it.
            yield from [(argument, True)] * index
        elif name not in WORDING:
            # After its message, a fault names the keys that lead to it.
            is_key = name.endswith("fault") and isinstance(argument, ast.Constant) and " " not in _text(argument)
            yield argument, bool(_FOR_USERS.fullmatch(name)) and not is_key
    for keyword in call.keywords:
        yield keyword.value, name in WORDING or keyword.arg in ("help", "description")


def unworded(node: ast.AST, is_shown: bool = False) -> Iterator[tuple[int, str]]:
    """Each literal's line and text."""
    if isinstance(node, ast.Compare) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    if isinstance(node, ast.Constant | ast.JoinedStr):
        text = _text(node)
        if (_WORD if is_shown else _PROSE).search(text) and not _CODE.search(text):
            yield node.lineno, text
    if isinstance(node, ast.Call):
        children = list(_arguments(node))
    elif isinstance(node, ast.JoinedStr):
        children = [(part.value, is_shown) for part in node.values if isinstance(part, ast.FormattedValue)]
    elif isinstance(node, ast.Subscript):
        children = [(node.value, is_shown)]
    else:
        annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
        children = [(child, is_shown) for child in ast.iter_child_nodes(node) if child not in annotations]
    for child, shown in children:
        yield from unworded(child, shown)
