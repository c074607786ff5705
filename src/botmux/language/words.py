"""Splits folded text into words, and into smaller units that need no dictionary."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from botmux.language.detection import HAN, HAN_RANGE

_SPELLED = rf"\d+(?:\.\d+)+|[^\W_{HAN_RANGE}]+(?:'[a-z]+)?"
UNIT = re.compile(rf"[{HAN_RANGE}]|{_SPELLED}")
_RUN = re.compile(rf"[{HAN_RANGE}]+|{_SPELLED}")


@cache
def chinese_segmenter() -> Any:
    """jieba's tokenizer. It takes a second to load, so a server calls this before it listens."""
    import jieba

    segmenter = jieba.Tokenizer()
    # jieba's own initialisation unmarshals a cache from the shared temporary folder, and is no faster.
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


def units(folded: str) -> list[str]:
    """Chinese characters, and whole words of other scripts. Punctuation is dropped."""
    return UNIT.findall(folded)


def words(folded: str) -> list[str]:
    """Words, by jieba for Chinese. Punctuation is dropped."""
    runs: list[str] = _RUN.findall(folded)
    if folded.isascii():
        return runs
    return [word for run in runs for word in (chinese_segmenter().lcut(run, HMM=False) if HAN.match(run) else [run])]


def word_splitter(languages: Sequence[str]) -> Callable[[str], list[str]]:
    """A bot with no Chinese content has no use for jieba's dictionary."""
    return words if "zh" in languages else units
