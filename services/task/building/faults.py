"""Words the faults of tasks.yaml."""

import difflib
from collections.abc import Iterable

from botmux.content.files.yaml_files import YamlFile
from botmux.errors import ContentError
from botmux.messages import labelled, tr
from botmux.services.task.spec import TasksFile


def fault(file: YamlFile[TasksFile], task: str, problem: str, *keys: str | int) -> ContentError:
    path = ".".join(key for key in (task, *keys) if isinstance(key, str))
    return ContentError(file.place("tasks", task, *keys), labelled(path, problem))


def suggestion(name: str, known: Iterable[str]) -> str:
    return (
        tr(" Did you mean {name}?", name=near[0]) if (near := difflib.get_close_matches(name, list(known), 1)) else ""
    )
