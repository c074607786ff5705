"""What noise costs the matcher, and how much of that correction wins back.

    python benchmarks/faq_correction.py PACK CACHE

English gets a dropped, doubled, swapped or neighbouring-key letter in a quarter of its longer words. Chinese gets a
homophone for 15% of its characters, drawn by how common each is in jieba's dictionary.
"""

import asyncio
import random
import re
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

from faq_packs import Pack
from pypinyin import lazy_pinyin

from botmux.building.training.correction import write_corrector
from botmux.building.training.matcher import train_matcher
from botmux.content.settings.matching import MatchingSettings
from botmux.language.analysis import Analyzer
from botmux.language.correction import Corrector
from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.language.words import chinese_segmenter
from botmux.runtime.bots import Trace
from botmux.search.matching.matcher import Matcher

KEYS = "qwertyuiop asdfghjkl zxcvbnm"
RANDOM = random.Random(0)


@cache
def homophones() -> dict[str, dict[str, int]]:
    counts: Counter[str] = Counter()
    for word, count in chinese_segmenter().FREQ.items():
        for char in word if count > 50 else ():
            counts[char] += count
    by_sound: dict[str, dict[str, int]] = {}
    for char, count in counts.items():
        if HAN.match(char) and fold(char) == char:
            by_sound.setdefault(lazy_pinyin(char)[0], {})[char] = count
    return by_sound


def misheard(match: re.Match[str]) -> str:
    others = {char: count for char, count in homophones().get(lazy_pinyin(match[0])[0], {}).items() if char != match[0]}
    return RANDOM.choices(list(others), list(others.values()))[0] if others and RANDOM.random() < 0.15 else match[0]


def mistyped(match: re.Match[str]) -> str:
    word, at = match[0], RANDOM.randrange(1, len(match[0]) - 1)
    key = KEYS.index(word[at])
    beside = RANDOM.choice((KEYS[max(0, key - 1) : key] + KEYS[key + 1 : key + 2]).strip())
    slip = RANDOM.choice([word[at + 1], word[at] * 2 + word[at + 1], word[at + 1] + word[at], beside + word[at + 1]])
    return word[:at] + slip + word[at + 2 :] if RANDOM.random() < 0.25 else word


async def main(folder: Path, cache_folder: Path) -> None:
    pack = Pack.read(folder, 1000)
    noisy = [HAN.sub(misheard, re.sub(r"\b[a-z]{4,}\b", mistyped, text)) for text in pack.messages]
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        context = pack.context(out, cache_folder, MatchingSettings())
        train_matcher(pack.questions, out / "matcher", context, ids=pack.ids)
        write_corrector(
            out / "corrector", [[text for texts in pack.questions for text in texts]], context.settings.languages
        )
        matcher, corrector = Matcher(out / "matcher", context.encoder), Corrector(out / "corrector")
        for name, messages in (("clean", pack.messages), ("noisy", noisy)):
            for correct in (None, corrector.correct):
                analyzer, started = Analyzer(context.settings.languages, context.rewriter, correct), time.process_time()
                analyses = list(map(analyzer.analyse, messages))
                ms, right = 1e3 * (time.process_time() - started) / len(messages), 0
                for analysis, vector, wanted in zip(
                    analyses, context.vectors([a.query for a in analyses]), pack.wanted, strict=True
                ):
                    analysis.embedding.encoder, analysis.embedding.vector = context.encoder.tag, vector.tobytes()
                    right += [match.entry for match in (await matcher.match(analysis, Trace("", False))).matches][
                        :1
                    ] == [wanted]
                label = f"{folder.name} {name}, {'corrected' if correct else 'as sent'}"
                print(f"{label}: {100 * right / len(messages):.1f}%, analysed in {ms:.2f} ms")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2])))
