"""Model-written messages that show a matcher what "something else" looks like."""

from collections.abc import Sequence
from pathlib import Path

from botmux.building.training.questions import Examples
from botmux.runtime.release.files import write_arrays, write_json

# Cosines: from which a bot's question is idle talk itself, and from which such a question stands for an idle message.
_IS_IDLE = 0.85
_COVERS = 0.5


def _lines(name: str, languages: Sequence[str]) -> list[str]:
    files = (Path(__file__).parent / f"data/{name}_{language}.txt" for language in languages)
    return [line for file in files for line in file.read_text("utf-8").splitlines()]


def off_topic_messages(languages: Sequence[str]) -> list[str]:
    """About things that few assistants cover."""
    return _lines("off_topic", languages)


def idle_messages(languages: Sequence[str]) -> list[str]:
    """About nothing: greetings, thanks, a bare yes or a bare number."""
    return _lines("idle", languages)


def write_idle_talk(folder: Path, idle: Examples, questions: Examples) -> None:
    """What a bot has small talk for is left out, so "hey there" still finds its "hi"."""
    cosines = questions.vectors @ idle.vectors.T
    covered = (cosines[cosines.max(1) >= _IS_IDLE] >= _COVERS).any(0)
    write_arrays(folder, vectors=idle.vectors[~covered])
    write_json(folder / "words.json", sorted({word for words in idle.words for word in words}))
