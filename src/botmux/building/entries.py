"""Builds a bot of entries: the FAQ, or chit-chat."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from typing import ClassVar

from botmux.building.alike import alike_entries
from botmux.building.context import BuildContext, Content
from botmux.building.training.matcher import train_matcher
from botmux.content.editing.merged_entries import FileEntries, MergedEntries
from botmux.content.editing.release_entries import EMPTY_BOT, write_entries
from botmux.content.entries import SheetEntry, filed_of
from botmux.content.wordings.items import Item
from botmux.language.folding import fold
from botmux.language.words import word_splitter, words
from botmux.messages import Lazy, terms, tr
from botmux.runtime.release.files import write_json
from botmux.search.entries.texts import EntryText, Segment, answer_rows
from botmux.v1 import content_pb2

_COMMON_CHARACTERS = range(0x4E00, 0x9FA6)
_READ_FOR_SOUNDS = 5000
_EDITS = terms(Lazy("added"), Lazy("changed"), Lazy("deleted"))


@cache
def _usual_sounds() -> dict[str, str]:
    from pypinyin import pinyin_dict
    from pypinyin.contrib.tone_convert import to_normal

    usual = {chr(code): pinyin_dict.pinyin_dict.get(code, "").partition(",")[0] for code in _COMMON_CHARACTERS}
    plain = {toned: to_normal(toned) for toned in set(usual.values())}
    return {char: plain[toned] for char, toned in usual.items()}


def _pinyin(questions: Iterator[str]) -> list[tuple[str, str]]:
    """Each syllable and its characters. One with several readings gets the commonest in these questions."""
    from pypinyin import lazy_pinyin

    sounds, heard = dict(_usual_sounds()), Counter[tuple[str, str]]()
    for word, times in Counter(w for text in islice(questions, _READ_FOR_SOUNDS) for w in words(fold(text))).items():
        if all(char in sounds for char in word):
            heard.update(dict.fromkeys(zip(word, lazy_pinyin(word), strict=True), times))
    sounds |= {char: sound for (char, sound), _ in reversed(heard.most_common())}
    groups: dict[str, list[str]] = {}
    for char, sound in sounds.items():
        groups.setdefault(sound, []).append(char)
    return [(sound, "".join(chars)) for sound, chars in groups.items() if sound]


def _write(
    built: Sequence[content_pb2.Entry], sheet: MergedEntries, rejects: Sequence[str], context: BuildContext
) -> list[str]:
    questions = [list(entry.questions) for entry in built]
    write_entries(context.out, built, sheet)
    chinese = "zh" in context.settings.languages and sheet.bot == "faq"
    write_json(context.out / "pinyin.json", _pinyin(q for asked in questions for q in asked) if chinese else [])
    rows = [row for number, entry in enumerate(built) for row in answer_rows(number, entry.questions, entry.answers)]
    rows += (EntryText(len(built), text) for text in rejects if sheet.bot == "faq")
    split = word_splitter(context.settings.languages)
    Segment.of(rows, context.rewriter.prepare, split, context.vectors).save(context.out / "texts")
    ids = [entry.id for entry in built]
    return train_matcher(questions, context.out / "matcher", context, rejects, ids) if built else []


def write_empty_bot(rejects: Sequence[str], context: BuildContext) -> None:
    """A bot that serves nothing until an entry is added."""
    _write([], MergedEntries("faq", FileEntries({}), ()), rejects, replace(context, out=context.out / EMPTY_BOT))


@dataclass(frozen=True)
class EntryContent(Content):
    uses_names: ClassVar[bool] = True

    bot: str
    # As the files have them.
    entries: Sequence[SheetEntry]
    rejects: Sequence[str]
    edits: Sequence[content_pb2.Edit] = ()

    @cached_property
    def sheet(self) -> MergedEntries:
        return MergedEntries(self.bot, filed_of(self.entries), self.edits)

    @cached_property
    def _built(self) -> list[content_pb2.Entry]:
        """The entries to train on.

        If all are deleted it is the file's, which stay hidden, since a matcher needs some.
        """
        return sorted((self.sheet.entries or self.sheet.filed.entries).values(), key=lambda entry: entry.id)

    def texts(self) -> Iterator[str]:
        for entry in self._built:
            yield from entry.questions

    def vocabulary(self) -> Iterator[str]:
        yield from self.texts()
        for entry in self._built:
            yield from entry.answers[:2]

    def items(self) -> Iterator[Item]:
        for entry in self.sheet.entries.values():
            yield Item(self.bot, entry.id, entry.questions[0], " ".join(entry.answers[:2]), entry.id, entry.questions)

    def build(self, context: BuildContext) -> list[str]:
        sheet, chose = self.sheet, _write(self._built, self.sheet, self.rejects, context)
        report = [
            tr(
                "{count:,} {count:entry|entries}, {questions:,} {questions:question|questions}",
                count=len(sheet.entries),
                questions=sum(len(e.questions) for e in sheet.entries.values()),
            )
        ]
        kinds = Counter(
            "deleted" if edited not in sheet.entries else "changed" if edited in sheet.filed.entries else "added"
            for edited in filter(sheet.is_edited, sheet.merged)
        )
        if kinds:
            counts = [tr("{count:,} {kind}", count=count, kind=_EDITS[kind]) for kind, count in sorted(kinds.items())]
            report.append(tr("by live edits: {names}", names=counts))
        return [*report, *chose, *(alike_entries(self._built, context) if self.bot == "faq" else ())]
