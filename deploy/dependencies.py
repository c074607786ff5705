"""Prints one group of pyproject.toml's dependencies: those under "# Serving", or under "# Building".

They cannot be extras, since a plain `pip install .` has to give both.
"""

import re
import sys
import tomllib
from pathlib import Path


def groups(pyproject: str) -> dict[str, list[str]]:
    # Each heading becomes an item of the list, so that TOML's own parser reads the rest.
    marked = re.sub(r"^ *# (Serving|Building)$", r'"#\1",', pyproject, flags=re.MULTILINE)
    items: list[str] = tomllib.loads(marked)["project"]["dependencies"]
    if items[0] != "#Serving" or "#Building" not in items:
        sys.exit('pyproject.toml must list its dependencies under "# Serving" and then "# Building".')
    middle = items.index("#Building")
    return {"serving": items[1:middle], "building": items[middle + 1 :]}


if __name__ == "__main__":
    print(*groups(Path("pyproject.toml").read_text("utf-8"))[sys.argv[1]], sep="\n")
