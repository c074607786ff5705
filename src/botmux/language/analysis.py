"""Analyses a message once, for the router and every bot."""

from collections.abc import Callable, Sequence

from botmux.language.detection import Language, detect_language
from botmux.language.folding import Folded
from botmux.language.rewriting import Rewriter
from botmux.language.words import word_splitter
from botmux.v1.bot_pb2 import Analysis


class Analyzer:
    def __init__(
        self, languages: Sequence[Language], rewriter: Rewriter, correct: Callable[[Folded], str] | None = None
    ) -> None:
        self._default, self._has_english = languages[0], "en" in languages
        self._rewriter = rewriter
        self._correct = correct
        self._split = word_splitter(languages)

    def analyse(self, text: str, last_language: str = "") -> Analysis:
        """`last_language` is the session's. A bare name, code or "ok" changes neither that nor a Chinese bot's."""
        folded = Folded.of(text)
        query = self._rewriter.rewrite(self._correct(folded) if self._correct else folded.text)
        found = self._split(query)
        language = detect_language(folded.text)
        if language == "en" and (last_language or not self._has_english) and len(found) < 3:
            language = None
        return Analysis(
            text=text,
            folded=folded.text,
            offsets=folded.offsets,
            query=query,
            words=found,
            language=language or last_language or self._default,
        )


def folded_of(analysis: Analysis) -> Folded:
    return Folded(analysis.text, analysis.folded, analysis.offsets)
