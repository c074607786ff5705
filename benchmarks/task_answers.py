"""How often the typed slots read real answers: python benchmarks/task_answers.py restaurants8k-test.json

The file is in the format of Restaurants-8k (PolyAI, CC BY 4.0). Its labels are spans, not values, so this counts
whether a value is found at the labelled place. It cannot tell whether the value is the right one.
Where the system had asked for the slot, it also counts whether the value is taken, proposed or asked for again.
"""

import argparse
import json
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from botmux.language.folding import Folded
from botmux.language.values.found import Calendar
from botmux.services.task.building.examples import Utterance
from botmux.services.task.building.records import record
from botmux.services.task.dialogue.extraction import SlotExtractor
from botmux.services.task.dialogue.state import Frame
from botmux.services.task.spec import TaskSpec
from botmux.services.task.task import Task

QUESTIONS = {
    "date": {"type": "date", "ask": "Which day?"},
    "time": {"type": "time", "ask": "What time?"},
    "people": {"type": "number", "ask": "For how many people?"},
}
EXAMPLES = ["book a table", "I want to make a reservation", "change my booking"]
TASK = Task(record("book", TaskSpec.model_validate({"slots": QUESTIONS}), list(map(Utterance, EXAMPLES))))
SLOTS = TASK.slots
CALENDAR = Calendar(datetime(2018, 8, 1, 9, tzinfo=UTC), day_first=True)


def outcome(name: str, message: Folded) -> str:
    extractor, frame = SlotExtractor(TASK, message, CALENDAR, lambda _: []), Frame("book", "en", asked=name)
    found = (extractor.bare_answer(SLOTS[name], frame) or extractor.following(frame, False).values).get(name)
    return "asked again" if not found or not found.value else "proposed" if found.tentative else "taken"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    for case in json.loads(options.file.read_bytes()):
        message = Folded.of(case["userInput"].get("text", ""))
        spans = {label["slot"]: label["valueSpan"] for label in case.get("labels", ())}
        for name, slot in SLOTS.items():
            finds = [found for found in slot.find(message, CALENDAR) if found.value]
            if name in spans:
                start, end = spans[name].get("startIndex", 0), spans[name]["endIndex"]
                places = (message.span(found.start, found.end) for found in finds)
                kind, right = "labelled", any(first < end and start < last for first, last in places)
                if name in case.get("context", {}).get("requestedSlots", ()):
                    counts[name, result := outcome(name, message)] += 1
                    if options.misses and result != "taken":
                        print(name, result, message.original, sep="\t")
            else:
                kind, right = "unlabelled", not any(found.sure for found in finds)
            counts[name, kind] += 1
            counts[name, f"{kind} right"] += right
            if options.misses and not right:
                print(name, kind, message.original, sep="\t")
    for name in SLOTS:
        found, spared = (100 * counts[name, f"{k} right"] / counts[name, k] for k in ("labelled", "unlabelled"))
        print(f"{name}: found in {found:.1f}% of {counts[name, 'labelled']}; and in {100 - spared:.1f}% of the rest")
        print("  answers:", ", ".join(f"{counts[name, k]} {k}" for k in ("taken", "proposed", "asked again")))


if __name__ == "__main__":
    main()
