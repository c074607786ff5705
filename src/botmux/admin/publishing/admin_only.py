"""What only an admin may change: the settings, and what tasks send to backends.

It compares the content that a change leads to, so it holds however the files arrive and whoever prepared them.
"""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from botmux.content.files.folder import BotFolder
from botmux.content.files.yaml_files import YAML_SUFFIXES, read_yaml
from botmux.content.settings.reading import read_settings
from botmux.errors import BotmuxError, ForbiddenError
from botmux.messages import tr
from botmux.runtime.release.files import checksums
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.rpc.api import CALLER
from botmux.services.task.flows.steps import Call, Goto, Say, all_steps
from botmux.services.task.spec import SlotSpec, TasksFile, TaskSpec
from botmux.v1.rollout_pb2 import CanaryPlan

# The fields of a task that only word it. Any other, such as a condition or `from_client`, decides what is sent.
_WORDING = {
    "examples",
    "title",
    "label",
    "aliases",
    "why",
    "invalid",
    "ask",
    "reply",
    "confirm",
    "offer",
    "show",
    "message",
}


def _unworded(value: object) -> object:
    if isinstance(value, BaseModel):
        free = _WORDING | {"values"} if isinstance(value, SlotSpec) else _WORDING
        return type(value).__name__, {name: _unworded(inner) for name, inner in value if name not in free}
    if isinstance(value, dict):
        return {key: _unworded(inner) for key, inner in value.items()}
    if isinstance(value, tuple | list):
        return [_unworded(inner) for inner in value if not isinstance(inner, Say)]
    return repr(value)  # Since True == 1 in Python, and not in a request.


def _calling(tasks: Mapping[str, TaskSpec]) -> set[str]:
    """The tasks that call a backend, or lead to one that does."""
    steps = {name: [step for _, step in all_steps(task.steps)] for name, task in tasks.items()}
    found = {name for name, task in tasks.items() if task.action or any(isinstance(s, Call) for s in steps[name])}
    targets = {name: {step.goto for step in own if isinstance(step, Goto)} for name, own in steps.items()}
    while leading := {name for name in tasks.keys() - found if targets[name] & found}:
        found |= leading
    return found


def _requests(root: Path) -> dict[str, object]:
    folder = BotFolder(root, lambda line: None, "kept")
    path = folder.find_one("tasks", YAML_SUFFIXES)
    tasks = read_yaml(folder, path, TasksFile).value.tasks if path else {}
    # A task with no examples can be reached only through another, which may check who the user is first.
    return {f"tasks.yaml ({name})": (bool(tasks[name].examples), _unworded(tasks[name])) for name in _calling(tasks)}


def _settings(root: Path) -> dict[str, str]:
    """The checksums of bot.yaml and of the models that it names."""
    read_settings(folder := BotFolder(root, lambda line: None, "kept"))
    return checksums(root, folder.used)


def admin_changes(before: Path, after: Path) -> list[str]:
    """Names what differs between two folders of content, of all that only an admin may change."""
    changes = []
    for read, file in ((_settings, "bot.yaml"), (_requests, "tasks.yaml")):
        try:
            old, new = read(before), read(after)
            changes += [name for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)]
        except BotmuxError:  # What cannot be read may hold anything.
            changes.append(file)
    return changes


def content_folder(store: ReleaseStore, release_id: str) -> Path:
    return store.kept_content(store.named(release_id).manifest.content)


def refuse_unless_admin(changes: Sequence[str]) -> None:
    if changes and CALLER.get().is_limited:
        raise ForbiddenError(
            tr("only an admin can change settings or webhooks, and this would change {changes}.", changes=list(changes))
        )


async def check_switch(store: ReleaseStore, current_id: str, release_id: str) -> None:
    if CALLER.get().is_limited and release_id != current_id:
        folders = content_folder(store, current_id), content_folder(store, release_id)
        refuse_unless_admin(await asyncio.to_thread(admin_changes, *folders))


def check_canary_kind(plan: CanaryPlan) -> None:
    if plan.service and CALLER.get().is_limited:
        raise ForbiddenError(tr("only an admin can choose the address that customers' messages are sent to."))
