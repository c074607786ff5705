"""Brings the Chinese catalogue in step with the source: adds new messages, drops unused ones, and sorts."""

import ast
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from botmux.messages import CATALOGUE

ROOT = Path(__file__).parent.parent
WORDING = ("tr", "Lazy")


def sources() -> Iterator[tuple[Path, ast.Module]]:
    for folder in ("src/botmux", "router", "services"):
        for path in sorted((ROOT / folder).rglob("*.py")):
            if "_pb2" not in path.name:
                yield path.relative_to(ROOT), ast.parse(path.read_text("utf-8"))


def wording_calls(tree: ast.AST) -> Iterator[ast.Call]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in WORDING and node.args:
            yield node


def templates(tree: ast.AST) -> set[str]:
    return {str(call.args[0].value) for call in wording_calls(tree) if isinstance(call.args[0], ast.Constant)}


def read_catalogue() -> dict[str, str]:
    with CATALOGUE.open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}


def write_catalogue(translations: dict[str, str]) -> None:
    catalogue = Catalog()
    for english, chinese in sorted(translations.items()):
        catalogue.add(english, chinese).flags.clear()
    with CATALOGUE.open("wb") as file:
        file.write(b'msgid ""\nmsgstr "Language: zh_CN\\nContent-Type: text/plain; charset=utf-8\\n"\n\n')
        write_po(file, catalogue, width=0, omit_header=True)


def main() -> None:
    known = read_catalogue()
    wanted = {template: known.get(template, "") for _, tree in sources() for template in templates(tree)}
    write_catalogue(wanted)
    for template in sorted(template for template, chinese in wanted.items() if not chinese):
        print(f"to translate: {template}")


if __name__ == "__main__":
    main()
