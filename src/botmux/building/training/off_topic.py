"""Model-written messages that show a matcher what "something else" looks like."""

from collections.abc import Sequence
from pathlib import Path


def _lines(name: str, languages: Sequence[str]) -> list[str]:
    files = (Path(__file__).parent / f"data/{name}_{language}.txt" for language in languages)
    return [line for file in files for line in file.read_text("utf-8").splitlines()]


def off_topic_messages(languages: Sequence[str]) -> list[str]:
    """About things that few assistants cover."""
    return _lines("off_topic", languages)


def idle_messages(languages: Sequence[str]) -> list[str]:
    """About nothing: greetings, thanks, a bare yes or a bare number."""
    return _lines("idle", languages)
