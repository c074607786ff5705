"""What the task bot remembers of a session. The router stores it.

Every version writes one byte for its number, then a JSON list that begins with the frames and the unsettled
idempotency keys, so any version can read the keys of any other. A new field needs only a default. Renaming one, or
changing what it means, needs an entry in _MIGRATIONS.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from botmux.services.task.task import Task

# Each takes a stored frame from one version to the next, starting at version 1.
_MIGRATIONS: tuple[Callable[[dict[str, Any]], dict[str, Any]], ...] = ()
MAX_OPEN = 4

Stage = Literal["slot", "confirm", "change", "retry", "resume", "offer"]


@dataclass
class Frame:
    """One open task."""

    task: str
    language: str
    # What the user gave, the latest last. Defaults and the client's values are never kept here.
    values: dict[str, str] = field(default_factory=dict)
    stage: Stage = "slot"
    asked: str = ""
    # Values that wait for the user's yes. The first is asked about.
    proposed: dict[str, str] = field(default_factory=dict)
    # The slots that the user last changed or tried to, each with the value that it had before.
    replaced: dict[str, str] = field(default_factory=dict)
    failures: int = 0
    rejections: int = 0
    offered_person: bool = False
    # Whether the last reply said something else before it repeated the question.
    after_aside: bool = False
    # The id of the step that last asked for a yes or made a call. `seal` is a digest of what that step was about, so
    # that a yes counts only while nothing has changed. `key` is the call's idempotency key.
    step: str = ""
    seal: str = ""
    key: str = ""
    # What the last walk came past: the slots of its steps, and digests of what they said.
    reached: list[str] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    # "yes" or "no", by the digest of an offer.
    answers: dict[str, str] = field(default_factory=dict)
    # By call: what the task needs of its response and, for a look-up, the digest of the request.
    responses: dict[str, Any] = field(default_factory=dict)
    fetched: dict[str, str] = field(default_factory=dict)
    # By pick, the items by their labels; and the labels that were last shown, in the order of their numbers.
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    listed: list[str] = field(default_factory=list)
    # The last write that is done, and the slots that can no longer change because of it.
    written: str | None = None
    locked: list[str] = field(default_factory=list)
    # Whether a write is done, here or in a task that led here.
    acted: bool = False
    # The fields of a newer version, to be written back as they came.
    unknown: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, stored: dict[str, Any], version: int) -> "Frame":
        for migrate in _MIGRATIONS[version - 1 :]:
            stored = migrate(stored)
        known = {one.name: stored.pop(one.name) for one in fields(cls) if one.name in stored}
        frame = cls(**known, unknown=stored)
        if frame.stage not in get_args(Stage):
            frame.stage, frame.asked = "resume", ""
        return frame

    def dump(self) -> dict[str, Any]:
        """Without the fields that are at their defaults."""
        blank = vars(Frame("", "")) | {"task": None, "language": None, "unknown": self.unknown}
        return self.unknown | {name: value for name, value in vars(self).items() if value != blank[name]}


@dataclass
class State:
    # The last is the one being talked about.
    frames: list[Frame] = field(default_factory=list)
    # The key for each seal whose outcome is unknown. Asking for the same thing again must use the same key.
    unsettled: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, data: bytes) -> "State":
        """Frames that cannot be read become one of no task, which `fit` reports as lost. The keys stay."""
        if not data:
            return cls()
        state = cls([Frame("", "")])
        with suppress(ValueError, TypeError):
            frames, state.unsettled, *_ = json.loads(data[1:])
            if data[0] <= 1 + len(_MIGRATIONS):
                state.frames = [Frame.load(frame, data[0]) for frame in frames]
        return state

    def fit(self, tasks: Mapping[str, Task]) -> Literal["", "task", "question"]:
        """Drops what a new release no longer has. Says whether that was the open task, or the open question."""
        top = self.frames[-1] if self.frames else None
        # A task whose last write is no longer among its steps is dropped, since starting again would repeat the write.
        self.frames = [f for f in self.frames if f.task in tasks and f.written in (None, *tasks[f.task].graph.calls)]
        lost: Literal["", "task", "question"] = "task" if top and top not in self.frames else ""
        for frame in self.frames:
            task = tasks[frame.task]
            frame.options = {name: items for name, items in frame.options.items() if name in task.graph.picks}
            slots = {name for name, slot in task.slots.items() if not slot.spec.from_client} | frame.options.keys()
            frame.values = {n: v for n, v in frame.values.items() if n in slots}
            frame.proposed = {n: v for n, v in frame.proposed.items() if n in slots}
            frame.replaced = {n: v for n, v in frame.replaced.items() if n in slots}
            has_no_step = frame.stage in ("confirm", "offer", "retry") and frame.step not in task.graph.nodes
            if has_no_step or (frame.stage == "slot" and frame.asked not in slots):
                frame.stage, frame.asked = "resume", ""
                lost = "question" if frame is top else lost
        return lost

    def dump(self) -> bytes:
        if not self.frames and not self.unsettled:
            return b""
        kept = [frame.dump() for frame in self.frames], self.unsettled
        return bytes([1 + len(_MIGRATIONS)]) + json.dumps(kept, ensure_ascii=False).encode()
