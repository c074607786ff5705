"""Keeps the translations of a draft's texts. A draft is made in English, and may be read in either language."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from botmux.messages import LANGUAGE, LANGUAGES, worded_in
from botmux.v1.console_pb2 import ContentChange, Difference, Draft


def _differences(change: ContentChange) -> Iterator[Difference]:
    yield from (*change.additions, *change.changes, *change.removals)


@dataclass(frozen=True)
class Glossary:
    """A line of JSON for each text, so that a build can add to it while a server reads it."""

    file: Path

    def _add(self, wordings: Mapping[str, str]) -> None:
        with self.file.open("a") as file:
            file.write(json.dumps(wordings) + "\n")

    def noted(self, message: object) -> str:
        """Its English, to put in the draft."""
        self._add(wordings := {language: worded_in(language, message) for language in LANGUAGES})
        return wordings["en"]

    def note_change(self, change: ContentChange, translated: ContentChange, language: str) -> None:
        for english, other in zip(_differences(change), _differences(translated), strict=True):
            self._add({"en": english.before, language: other.before})
            self._add({"en": english.after, language: other.after})

    def translated(self, draft: Draft) -> Draft:
        """A copy in the reader's language."""
        if (language := LANGUAGE.get()) == "en" or not self.file.exists():
            return draft
        # The last piece is empty, or a line that is still being written.
        lines = map(json.loads, self.file.read_text().split("\n")[:-1])
        known = {line["en"]: line[language] for line in lines if language in line}
        (shown := Draft()).CopyFrom(draft)
        shown.error = known.get(draft.error, draft.error)
        for texts in (shown.warnings, shown.progress):
            texts[:] = [known.get(text, text) for text in texts]
        for one in (one for change in shown.changes for one in _differences(change)):
            one.before, one.after = known.get(one.before, one.before), known.get(one.after, one.after)
        return shown
