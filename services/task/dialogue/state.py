"""What the task bot remembers of a session. The router stores it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from botmux.services.task.task import Task

_VERSION = b"\x01"
MAX_OPEN = 4
MAX_UNSETTLED = 16

Stage = Literal["slot", "confirm", "change", "retry", "resume"]


@dataclass
class Frame:
    """One open task."""

    task: str
    language: str
    # What the user gave, the latest last. Defaults and the client's values are never kept here.
    values: dict[str, str] = field(default_factory=dict)
    stage: Stage = "slot"
    asked: str = ""
    failures: int = 0
    rejections: int = 0
    offered_person: bool = False
    # A digest of what the user was last asked to confirm, and the idempotency key that goes with it.
    seal: str = ""
    key: str = ""


@dataclass
class State:
    # The last is the one being talked about.
    frames: list[Frame] = field(default_factory=list)
    # The key for each seal whose outcome is unknown. Asking for the same thing again must use the same key.
    unsettled: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, data: bytes) -> "State | None":
        """None if another version wrote it."""
        if not data:
            return cls()
        if not data.startswith(_VERSION):
            return None
        frames, unsettled = json.loads(data[len(_VERSION) :])
        return cls([Frame(**frame) for frame in frames], unsettled)

    def fit(self, tasks: Mapping[str, Task]) -> Literal["", "task", "question"]:
        """Drops what a new release no longer has. Says whether that was the open task, or the open question."""
        top = self.frames[-1] if self.frames else None
        self.frames = [frame for frame in self.frames if frame.task in tasks]
        lost: Literal["", "task", "question"] = "task" if top and top.task not in tasks else ""
        for frame in self.frames:
            slots = tasks[frame.task].slots
            frame.values = {n: v for n, v in frame.values.items() if n in slots and not slots[n].spec.from_client}
            if frame.stage == "slot" and frame.asked not in slots:
                frame.stage, frame.asked = "resume", ""
                lost = "question" if frame is top else lost
        return lost

    def dump(self) -> bytes:
        if not self.frames and not self.unsettled:
            return b""
        kept = [vars(frame) for frame in self.frames[-MAX_OPEN:]], dict(list(self.unsettled.items())[-MAX_UNSETTLED:])
        return _VERSION + json.dumps(kept, ensure_ascii=False).encode()
