"""Model-written messages that few assistants cover. They show a calibrator what "something else" looks like."""

from collections.abc import Sequence
from pathlib import Path


def off_topic_messages(languages: Sequence[str]) -> list[str]:
    files = (Path(__file__).parent / f"data/off_topic_{language}.txt" for language in languages)
    return [line for file in files for line in file.read_text("utf-8").splitlines()]
