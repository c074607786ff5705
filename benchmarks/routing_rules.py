"""How far a soft rule reaches beyond its pattern once it is distilled into the classifier.

    python benchmarks/routing_rules.py PACK CACHE

The pack's entries are dealt to three bots. A rule then prefers the wrong bot for the most telling word of each of ten
entries, as an operator does who moves a topic. Development cases are routed with and without distillation.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from faq_packs import Pack

from botmux.building.training.questions import gram_matrix, gram_table
from botmux.content.settings.matching import MatchingSettings
from botmux.content.settings.rules import Rule
from botmux.router.building.classifier import ruled_examples, train_classifier
from botmux.router.policy.rules import Rules

BOTS = ["a", "b", "c"]


def main(folder: Path, cache: Path) -> None:
    pack = Pack.read(folder, 5000)
    with tempfile.TemporaryDirectory() as scratch:
        context = pack.context(Path(scratch), cache, MatchingSettings())
    questions = [list(map(context.rewriter.prepare, texts[:30])) for texts in pack.questions]
    texts = [text for own in questions for text in own]
    labels = [entry % 3 for entry, own in enumerate(questions) for _ in own]
    everywhere = Counter(word for text in texts for word in set(text.split()) if word.isalpha())
    moved = list(range(0, len(questions), 3))[:: len(questions) // 30][:10]
    words = []
    for entry in moved:
        own = Counter(word for text in questions[entry] for word in sorted(set(text.split())) if word.isalpha())
        words.append(max(own, key=lambda word: own[word] ** 2 / everywhere[word]))
    rules = Rules([Rule(pattern=rf"\b({'|'.join(words)})\b", prefer="b", strength=100)], [[]])
    asked = list(map(context.rewriter.prepare, pack.messages))
    matched = np.array([rules.conditions[0].span(text) is not None for text in asked])
    is_moved, wanted = np.isin(pack.wanted, moved), np.array(pack.wanted) % 3
    for name, distilled in (("applied only", Rules([], [])), ("also distilled", rules)):
        ruled_texts, ruled_labels, boosts = ruled_examples(texts, labels, BOTS, distilled)
        table = gram_table(ruled_texts)
        model = train_classifier(gram_matrix(ruled_texts, table), context.vectors(ruled_texts), ruled_labels, 3, boosts)
        odds = model.probabilities(gram_matrix(asked, table), context.vectors(asked))
        odds[matched, 1] *= 100
        routed = odds.argmax(1)
        groups = {
            "moved, pattern matches": is_moved & matched,
            "moved, pattern misses": is_moved & ~matched,
            "others": ~is_moved,
        }
        right = routed == np.where(is_moved, 1, wanted)
        print(
            name,
            *(f"{group}: {100 * right[rows].mean():.1f}% of {rows.sum()}" for group, rows in groups.items()),
            sep=" | ",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
