"""The slot tagger alone, given the right task: python benchmarks/task_slots.py DATA

DATA holds bot/tasks.yaml, and dev.jsonl with lines of {"text", "id", "slots"}.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from botmux.building.training.model_cache import exported
from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, Settings
from botmux.language.detection import languages_of
from botmux.language.folding import Folded
from botmux.search.models.encoder import Encoder
from botmux.services.task.builder import TaskContent, read
from botmux.services.task.building.resources import write_resources
from botmux.services.task.building.tagger import train_tagger
from botmux.services.task.tagging.tagger import Tagger


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", default="dev.jsonl")
    options = parser.parse_args()
    content = read(BotFolder(options.data / "bot", print), Settings())
    if not isinstance(content, TaskContent):
        raise SystemExit(f"{options.data}/bot has no tasks")
    languages = languages_of(content.texts())
    model = MULTILINGUAL_ENCODER if "zh" in languages else ENGLISH_ENCODER
    encoder = Encoder(exported("encoder", model, options.data, print))
    encoder.load()
    lines = (options.data / options.cases).read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if "slots" in case]
    right = found = wanted = 0
    with tempfile.TemporaryDirectory() as scratch:
        started = time.process_time()
        resources = write_resources(content.examples, languages, encoder, Path(scratch) / "knowledge")
        train_tagger(content.examples, resources, Path(scratch), seed=0)
        tagger = Tagger(Path(scratch), resources)
        trained = time.process_time()
        for case in cases:
            message = Folded.of(case["text"])
            slots = {tag.slot: message.as_typed(tag.start, tag.end) for tag in tagger.tag(message.text, case["id"])}
            right += len(slots.items() & case["slots"].items())
            found, wanted = found + len(slots), wanted + len(case["slots"])
        each = 1e3 * (time.process_time() - trained) / len(cases)
    print(f"F1 {200 * right / (found + wanted):.1f}; CPU: {trained - started:.0f} s to train, {each:.2f} ms a message")


if __name__ == "__main__":
    main()
