"""Generates synthetic questions about the documents, for the router's classifier."""

import random
import re
from collections.abc import Sequence

from botmux.language.folding import fold
from botmux.language.words import words
from botmux.services.reader.retrieval.passages import KeyedPassage, Passage
from botmux.services.reader.retrieval.terms import FUNCTION_KEYS, key_of

_EACH_QUOTE = 4
_SECTION = {
    "en": "How do I {s} the {t}?|{t} {s}|{s}|What about {s} for the {t}?|how does {s} work|help with {s} on my {t}"
    "|What does the manual say about {s}?|steps for {s}",
    "zh": "{t}{s}是什么？|{t}的{s}|{s}|{t}怎么{s}？|{s}有哪些？|{s}是怎样的|我想了解{t}{s}|{t}{s}有什么要求",
}
_PHRASE = {
    "en": "What is {p}?|What was the {p} of {t}?|Who {p}?|When did {p}?|Where is {p}?|Why did {p}?|How many {p}?"
    "|Which {p}?|What did {p}?|How does {p}?|What type of {p}?|In what year was {p}?|What is the name of the {p}?"
    "|What are {p} called?|What {p}?|Does the {t} {p}?",
    "zh": "{t}的{w}是什么？|{t}{p}是什么？|{t}有哪些{w}？|{t}什么时候{p}？|{t}为什么{p}？|{t}在哪里{w}？|谁{p}？"
    "|{t}的{w}是谁？|{t}的{w}是多少？|{p}的是什么？|{t}是怎样{w}的？|什么是{t}？|{t}{p}什么？|{t}的{w}有什么特点？",
}
# Rules that turn a statement into a question by replacing one constituent with a question word.
_STATED = {
    "en": (
        (r"^(.{3,60}?) (is|was|are|were) (.{5,80}?) in \d{4}\b.*", r"When \2 \1 \3?"),
        (r"^(.{3,60}?) (is|was|are|were) (\w+ed) by .*", r"Who \2 \1 \3 by?"),
        (r"^(.{3,60}?) (is|was|are|were) (?:an?|the) .*", r"What \2 \1?"),
        (r"^(.{3,60}?) \d[\d,.]* ([a-z]+s)\b.*", r"How many \2 \1?"),
        (r"^[A-Z]\w+ [A-Z]\w+ ([a-z].{10,80})", r"Who \1?"),
        (r"^.{3,60}? ((?:is|was|has|can) .{10,80})", r"What \1?"),
    ),
    "zh": (
        (r"^(.*?)\d{4}年(?:\d+月)?(?:\d+日)?(.{2,20})$", r"{t}\1哪一年\2？"),
        (r"^(.{2,20}?)\d[\d.,]*([^\d年月日].{0,8})$", r"{t}\1多少\2？"),
        (r"^(.{0,20}?(?:位于|分布于|分布在|生于|来自)).+", r"{t}\1哪里？"),
        (r"^(.{0,20}?由).{2,8}?(创|设计|担任|主演|负责|执导)(.{0,4}).*", r"{t}\1谁\2\3？"),
        (r"^(.{2,20}?(?:包括|分为|需要|携带)).+", r"{t}\1哪些？"),
        (r"^(.{2,20}?(?:是|为|称|属于)).+", r"{t}\1什么？"),
    ),
}


def _question(passage: Passage, language: str, quote: str, subject: str, rng: random.Random) -> str:
    if passage.headings and passage.headings[-1] != passage.title and rng.random() < 0.35:
        return rng.choice(_SECTION[language].split("|")).format(s=passage.headings[-1].lower(), t=subject)
    clause = rng.choice(
        [part for part in re.split(r"[，。；：（）()\n]|[,.;:](?: |$)", quote) if part] or [quote]
    ).strip()
    if rng.random() < 0.6:
        for pattern, wording in _STATED[language]:
            if stated := re.match(pattern, clause):
                return stated.expand(wording).replace("{t}", "" if subject in clause else subject)
    found = words(fold(clause))
    starts = [at for at, word in enumerate(found) if len(word) > 1 and key_of(word) not in FUNCTION_KEYS]
    if not starts:
        return ""
    start = rng.choice(starts)
    phrase = (" " if language == "en" else "").join(found[start : start + rng.randint(2, 8)])
    return rng.choice(_PHRASE[language].split("|")).format(p=phrase, w=found[start], t=subject)


def synthetic_questions(passages: Sequence[KeyedPassage], subjects: dict[str, str], count: int, seed: int) -> list[str]:
    """At most `count`, spread over the passages. `subjects` says what each file is about."""
    rng = random.Random(seed)
    order = rng.sample(passages, min(len(passages), count))
    wanted = min(count, _EACH_QUOTE * sum(len(keyed.quotes) + 1 for keyed in order))
    questions = []
    for turn in range(wanted):
        keyed = order[turn % len(order)]
        passage = keyed.passage
        questions.append(_question(passage, keyed.language, rng.choice(passage.quotes), subjects[passage.file], rng))
    return list(dict.fromkeys(filter(None, questions)))
