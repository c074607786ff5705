"""Parses a question with its entity masked. The remaining words say which fact is wanted."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from botmux.content.settings.bot import Settings
from botmux.language.embeddings import unit_rows
from botmux.language.lexicon.questions import ANSWER_TYPES, question_types
from botmux.language.rewriting import Rewriter
from botmux.language.stemming import stem
from botmux.language.words import units, word_splitter
from botmux.runtime.release.files import Floats
from botmux.services.kg.parsing.lexicon import Cue, Lexicon, lexicon
from botmux.services.kg.parsing.vocabulary import LIGHT_WEIGHT, vocabulary

ENTITY = "◇"
_POLITE = re.compile(
    r"(?:(?:有没有人|有人|有谁|大家|你们|[你您谁我])(?:们)?(?:能不能|可不可以|可以|能|很?想要?)?"
    r"(?:知不知道|知道|了解|清楚|记得|告诉我|说说|说出|好奇|请?问|咨询)|(?:能不能|可以|能|请)?告诉我|请问|麻烦问?|帮我[查看]|想问)(?:一?下)?"
    r"|\b(?:(?:can|could|would) you )?(?:please )?(?:tell me|let me know|remind me)\b|\bdo you (?:happen to )?know\b"
    r"|\bi(?:'d| would)? (?:like|want|need) to know\b|\bi(?: was|'m| am)? wonder(?:ing)?\b"
)
# "X's father" is a step from X as the subject, and "whose father is X" is the step back.
_OWNED = re.compile(rf"{ENTITY}\W?(?:的(?!有|是)|'s)|(?<!made )\bof (?:the )?{ENTITY}")
_OWNER = re.compile(
    rf"\bwhose\b|(?<!made )(?<!out )(?<!consist )\bof(?:[ ?.]*$| (?:which|what|whom?)\b)"
    rf"|(?:谁|哪[个些款家位]\w{{0,3}})的\w|[是为]{ENTITY}的?(?:有|\W*$)"
)
_WHICH = re.compile(
    r"哪[些个款几家种]|什么[^\W吗呢啊呀]|有什么|谁|\b(?:which|list|who|what (?!is|was|'s)\w+|how many)\b"
)


def without_courtesies(text: str) -> str:
    return _POLITE.sub(" ", text)


@dataclass(frozen=True)
class ParsedQuestion:
    text: str
    # Includes the ENTITY placeholder.
    words: list[str]
    weights: Floats
    # Stems and Chinese characters, and the word that each belongs to.
    tokens: list[str]
    owners: list[int]
    cues: list[Cue]

    @cached_property
    def place(self) -> int:
        return self.words.index(ENTITY)

    @cached_property
    def vectors(self) -> Floats:
        """Function words have none."""
        vectors: Floats = vocabulary().of(self.words) * (self.weights > 0)[:, None]
        return vectors

    @cached_property
    def vector(self) -> Floats:
        return unit_rows(self.weights @ self.vectors)

    @cached_property
    def stems(self) -> list[str]:
        return [stem(word) for word in self.words]

    @cached_property
    def content(self) -> frozenset[str]:
        return frozenset(
            s for s, weight in zip(self.stems, self.weights.tolist(), strict=True) if weight > LIGHT_WEIGHT
        )

    @property
    def gist(self) -> str:
        """Its content tokens, independent of word segmentation."""
        telling = (self.weights > LIGHT_WEIGHT).tolist()
        return " ".join(token for token, owner in zip(self.tokens, self.owners, strict=True) if telling[owner])

    @cached_property
    def kinds(self) -> Floats:
        """Which of ANSWER_TYPES it asks for."""
        asked = question_types(self.text)
        return np.array([kind in asked for kind in ANSWER_TYPES.values()], np.float32)

    @cached_property
    def signature(self) -> frozenset[str]:
        """Content stems and answer types, which paraphrases share. The types tell "where is it made" from "what is it
        made of".
        """
        return self.content | {
            f"?{kind}" for kind, asked in zip(ANSWER_TYPES, self.kinds.tolist(), strict=True) if asked
        }

    @property
    def asks_for_owner(self) -> bool:
        return bool(_OWNER.search(self.text))

    @property
    def asks_for_owned(self) -> bool:
        return bool(_OWNED.search(self.text)) and not self.asks_for_owner

    @property
    def asks_which(self) -> bool:
        return bool(_WHICH.search(self.text))


@dataclass(frozen=True)
class Parser:
    split: Callable[[str], list[str]]
    rewriter: Rewriter
    lexicon: Lexicon

    @classmethod
    def of(cls, settings: Settings) -> "Parser":
        return cls(word_splitter(settings.languages), Rewriter(settings.synonyms), lexicon())

    def around(self, folded: str, start: int, end: int, query: str = "") -> ParsedQuestion:
        """The words on either side of a mention: the corrected `query`'s, if the mention came through it unchanged."""
        name = folded[start:end]
        if name and query.count(name) == 1 == folded.count(name):
            before, _, after = query.partition(name)
            return self.parse(before, after)
        return self.parse(self.rewriter.rewrite(folded[:start]) + " ", self.rewriter.rewrite(folded[end:]))

    def parse(self, before: str, after: str = "") -> ParsedQuestion:
        return self._remembered(before, after)

    @cached_property
    def _remembered(self) -> Callable[[str, str], ParsedQuestion]:
        """Cached, because a turn may parse the same words several times."""
        return lru_cache(16)(self._parse)

    def _parse(self, before: str, after: str) -> ParsedQuestion:
        before, after = without_courtesies(before), without_courtesies(after)
        found = [*self.split(before), ENTITY, *self.split(after.removeprefix("'s"))]
        pieces = [units(word) or [word] for word in found]
        tokens = [stem(unit) for piece in pieces for unit in piece]
        owners = [number for number, piece in enumerate(pieces) for _ in piece]
        weight = vocabulary().weight
        return ParsedQuestion(
            f"{before.rstrip()}{' ' * before.endswith(' ') * before.isascii()}{ENTITY}{after}".strip(),
            found,
            np.array([0 if word == ENTITY else weight(word) for word in found], np.float32),
            tokens,
            owners,
            self.lexicon.find(tokens, [len(pieces[owner]) == 1 for owner in owners]),
        )
