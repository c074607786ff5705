"""Reads the Bot Framework's .qna files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

from botmux.content.files.folder import BotFolder
from botmux.content.importing.draft import ImportedBot
from botmux.content.importing.qna.pairs import Pair, Prompt
from botmux.errors import ContentError, Place
from botmux.messages import tr

_QUESTION = re.compile(r"#+\s*[?？](.*)")
_ITEM = re.compile(r"(?:-|[*+](?=\s))(.*)")
_HEADING = re.compile(r"\*+\s*(filters|prompts)\s*[:*\s]+", re.IGNORECASE)
_ANCHOR = re.compile(r"""<a\s+id\s*=\s*["']([^"']*)["']\s*>\s*</a>""", re.IGNORECASE)
_SOURCE = re.compile(r">\s*!#\s*@qna\.pair\.source\s*=(.*)", re.IGNORECASE)
_ALTERATIONS = re.compile(r"\$([^:]*):\s*qna-alterations\s*=", re.IGNORECASE)
_LINK = re.compile(r"\[([^\]]*)\]\s*\((.*)\)\s*(`context-only`)?", re.IGNORECASE)
_FENCE = "```"
# What Composer adds to send a message to its other recogniser. It is not for users to read.
_DEFERRAL = "intent=DeferToRecognizer_"


class _File:
    def __init__(self, name: str, text: str, draft: ImportedBot) -> None:
        self.pairs: list[Pair] = []
        self.links: list[tuple[Place, str]] = []
        self._draft = draft
        self._id = self._source = self._list = self._standard = ""
        numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
        self._lines = ((Place(name, number, "line"), line) for number, line in numbered)
        for place, line in self._lines:
            if line.strip():
                self._read(place, line.strip())

    def _read(self, place: Place, line: str) -> None:
        if match := _SOURCE.fullmatch(line):
            self._source = match[1].strip()
        elif line.startswith(">"):
            pass
        elif match := _ANCHOR.fullmatch(line):
            self._id = match[1].strip()
        elif match := _QUESTION.fullmatch(line):
            self.pairs.append(Pair(place, [match[1].strip()], id=self._id, source=self._source))
            self._id, self._source, self._list = "", "", "questions"
        elif match := _ALTERATIONS.fullmatch(line):
            self._standard, self._list = match[1].strip(), "synonyms"
        elif self.pairs and (match := _HEADING.fullmatch(line)):
            self._list = match[1].lower()
        elif line.startswith(_FENCE):
            self._answer(place, line.removeprefix(_FENCE))
        elif self._list and (match := _ITEM.fullmatch(line)):
            self._item(place, match[1].strip())
        elif match := _LINK.fullmatch(line):
            self.links.append((place, match[2].strip()))
        else:
            self._draft.report.lost(tr("Lines that are no part of a pair."), f"{place}: {line[:80]}")
            # The list under a LUIS intent must not be taken for more of the last pair's questions.
            self._list = "" if line.startswith(("#", "@", "$")) else self._list

    def _answer(self, place: Place, rest: str) -> None:
        if not self.pairs or self.pairs[-1].answer:
            raise ContentError(place, tr("this answer has no question. Put a line `# ? question` above it."))
        lines = [] if rest.strip().lower() in ("", "markdown", "md", "text", "json") else [rest]
        while not (lines and lines[-1].rstrip().endswith(_FENCE) and not lines[-1].rstrip().endswith("\\" + _FENCE)):
            _, line = next(self._lines, (place, None))
            if line is None or _QUESTION.fullmatch(line.strip()):
                raise ContentError(place, tr("this answer is not closed. End it with {fence}.", fence=_FENCE))
            lines.append(line)
        self.pairs[-1].answer = dedent("\n".join(lines).rstrip().removesuffix(_FENCE)).strip()
        self._list = ""

    def _item(self, place: Place, item: str) -> None:
        link = _LINK.fullmatch(item)
        if self._list == "synonyms":
            self._draft.add_synonyms(self._standard, [item])
        elif self._list == "filters":
            name, *value = re.split("[=:]", item, maxsplit=1)
            if not value:
                raise ContentError(place, tr("write a filter as `- name = value`."))
            self.pairs[-1].metadata.append((name.strip(), value[0].strip()))
        elif self._list == "prompts":
            if not link:
                raise ContentError(place, tr("write a prompt as `- [text](#id)` or `- [text](#?question)`."))
            self.pairs[-1].prompts.append(Prompt(link[1].strip(), link[2].rpartition("#")[2].strip(), bool(link[3])))
        elif link:
            self._draft.report.lost(tr("Questions that are taken from another file."), f"{place}: {link[2]}")
        else:
            self.pairs[-1].questions.append(item)


def read_qna_files(folder: BotFolder, paths: list[Path], draft: ImportedBot) -> Iterator[Pair]:
    """The pairs of these files, and of the .qna files in the folder that they link to."""
    queue = list(paths)
    for path in queue:
        file = _File(folder.name_of(path), folder.read_text(path), draft)
        for place, target in file.links:
            linked = Path(os.path.normpath(path.parent / target.replace("\\", "/")))
            if not (
                linked.suffix.lower() in (".qna", ".lu") and linked.is_relative_to(folder.root) and linked.is_file()
            ):
                remark = tr(
                    "Links to pages, documents and files elsewhere. Save a document in docs/ to answer from it."
                )
                draft.report.lost(remark, f"{place}: {target}")
            elif linked not in queue:
                queue.append(linked)
        for pair in file.pairs:
            if pair.answer.startswith(_DEFERRAL):
                draft.report.lost(tr("Pairs that only pass a message on to LUIS."), pair.place)
            else:
                yield pair
