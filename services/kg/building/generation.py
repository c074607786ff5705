"""Generates synthetic questions from the graph, for the router and for relations that have no examples."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.language.values.quantities import MONEY
from botmux.services.kg.answering.verbalizer import Verbalizer
from botmux.services.kg.building.facts import Facts
from botmux.services.kg.building.storing import by_relation
from botmux.services.kg.building.weak_supervision import TrainingExample, example_of
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.parsing.lexicon import Lexicon
from botmux.services.kg.parsing.question import Parser
from botmux.services.kg.parsing.vocabulary import DATA
from botmux.services.kg.store.graph import Graph, RelationPath
from botmux.services.kg.store.names import split_qualifier

_FORWARD = {
    "zh": (
        *("{e}的{r}是什么？", "{e}的{r}", "{e}{r}是啥", "请问{e}的{r}是什么", "你知道{e}的{r}吗？", "我想知道{e}的{r}"),
        *("{e}有哪些{r}？", "查一下{e}的{r}", "谁能告诉我{e}的{r}是什么啊", "{e}是什么{r}的？", "能说说{e}的{r}吗"),
    ),
    "en": (
        *("what is the {r} of {e}", "What's the {r} of the {e}?", "{e} {r}", "tell me the {r} of {e}"),
        *("do you know the {r} for {e}?", "what is {e}'s {r}", "which {r} does {e} have", "what {r} is {e}"),
    ),
}
_BY_KIND = {
    "zh": {"time": "是什么时候", "person": "是谁", "place": "在哪里", "amount": "是多少"},
    "en": {"time": "when is", "person": "who is", "place": "where is", "amount": "how much is"},
}
_BACK = {
    "zh": ("哪些的{r}是{e}？", "{r}是{e}的有哪些", "{r}为{e}的有几个"),
    "en": ("which ones have the {r} {e}", "what has {e} as its {r}?", "how many have the {r} {e}"),
}
_MEASURED = {
    "zh": (
        "{r}最高的是哪个",
        "哪个{k}{r}最低？",
        "{r}在{v}以下的{k}有哪些",
        "{e}和{o}哪个{r}更高",
        "{e}的{r}超过{v}吗",
    ),
    "en": (
        *("which {k} has the highest {r}", "which {k}s have a {r} under {v}?", "what is the {k} with the lowest {r}"),
        *("compare the {r} of {e} and {o}", "is the {r} of {e} over {v}"),
    ),
}
_PRICED = {
    "zh": ("最便宜的{k}是哪款", "{v}以下的{k}有哪些", "{e}和{o}哪个便宜", "哪个{k}最贵", "{e}多少钱"),
    "en": (
        *("what's your cheapest {k}?", "which {k}s are under {v}", "is the {e} cheaper than the {o}"),
        *("most expensive {k}", "how much is the {e}?", "what does the {e} cost"),
    ),
}
_CHECKED = {
    "zh": ("{e}的{r}是{v}吗？", "{e}是{v}的吗", "一共有多少种{k}"),
    "en": ("is the {e} {v}?", "how many {k}s are there"),
}


class QuestionGenerator:
    def __init__(self, facts: Facts, graph: Graph, verbalizer: Verbalizer, languages: Sequence[str], seed: int) -> None:
        self._facts, self._graph, self._verbalizer, self._languages = facts, graph, verbalizer, languages
        self._random = random.Random(seed)
        self._triples = by_relation(facts)

    def _fact(self, relation: int) -> tuple[int, int]:
        subject, _, value = self._triples[relation][self._random.randrange(len(self._triples[relation]))].tolist()
        return subject, value

    def _spoken(self, node: int) -> str:
        name = split_qualifier(self._facts.names[node])[0]
        return self._random.choice([name, name, *self._facts.aliases.get(node, ())])[:80]

    def _language(self, label: str) -> str:
        return "zh" if HAN.search(label) or "en" not in self._languages else "en"

    def _about(self, relation: int, lexicon: Lexicon | None = None) -> tuple[str, int, RelationPath]:
        """A question, its entity and its path. With a lexicon, it may also word the relation as the lexicon does."""
        subject, value = self._fact(relation)
        choose, about = self._random.choice, self._graph.relations[relation]
        label = choose([self._verbalizer.label(relation).text, *self._facts.relation_aliases.get(relation, ())])
        language, draw = self._language(label), self._random.random()
        if draw < 0.15 and self._graph.steps(value)[2 * relation + 1] > 1 and about.yes is None:
            return choose(_BACK[language]).format(e=self._spoken(value), r=label), value, (2 * relation + 1,)
        name = self._spoken(subject)
        text = choose(_FORWARD[language]).format(e=name, r=label)
        if draw > 0.8 or (self._verbalizer.label(relation).form != "noun" and draw > 0.4):
            text = self._verbalizer.question(name, 2 * relation, language)
        known = [a for a in lexicon.attributes if fold(label) in a.names] if lexicon else []
        if known and self._random.random() < 0.5:
            attribute = choose(known)
            wording = choose(
                [p for p in (*attribute.names, *attribute.asks) if self._language(p) == language] or [label]
            )
            kind = _BY_KIND[language].get(attribute.kind, "是什么" if language == "zh" else "what is")
            if wording in attribute.asks:
                text = f"{name}{wording}" if language == "zh" else f"{wording} is the {name}"
            else:
                text = f"{name}的{wording}{kind}" if language == "zh" else f"{kind} the {wording} of {name}"
        return text, subject, (2 * relation,)

    def _about_several(self, relation: int) -> str:
        (subject, value), (other, _) = self._fact(relation), self._fact(relation)
        label, dimensions = self._verbalizer.label(relation).text, self._graph.relations[relation].dimensions
        language, name = self._language(label), self._spoken(subject)
        forms = _CHECKED[language] + _MEASURED[language] * bool(dimensions)
        if MONEY.intersection(dimensions):
            forms += _PRICED[language] * 3
        kind = name[-2:] if language == "zh" else name.rpartition(" ")[2].lower()
        return self._random.choice(forms).format(e=name, o=self._spoken(other), r=label, v=self._spoken(value), k=kind)

    def _relations(self, count: int) -> list[int]:
        weights = [len(triples) ** 0.5 for triples in self._triples]
        return self._random.choices(range(len(weights)), weights, k=count)

    def questions(self, count: int, lexicon: Lexicon) -> list[str]:
        made = (
            self._about_several(relation) if self._random.random() < 0.2 else self._about(relation, lexicon)[0]
            for relation in self._relations(count)
        )
        return list(dict.fromkeys(made))

    def examples(self, count: int, linker: Linker, parser: Parser, weight: float) -> Iterator[TrainingExample]:
        """Plain questions about every relation in turn."""
        total = len(self._triples)
        for relation in self._random.sample([n % total for n in range(max(count, total))], count):
            text, node, path = self._about(relation)
            if (example := example_of(text, linker, parser, (node, path))).question:
                yield replace(example, weight=weight)

    def off_topic(self, count: int, linker: Linker, parser: Parser, weight: float) -> Iterator[TrainingExample]:
        """Messages for other bots, many of which name an entity."""
        lines = [line for line in (DATA / "off_topic.txt").read_text("utf-8").splitlines() if line and line[0] != "#"]
        lines = [line for line in lines if ("zh" if HAN.search(line) else "en") in self._languages]
        lines = self._random.sample(lines, len(lines))
        for number, relation in enumerate(self._relations(count)):
            node = self._fact(relation)[self._random.random() < 0.3]
            text = lines[number % len(lines)].replace("{}", self._spoken(node))
            yield replace(example_of(text, linker, parser), weight=weight)
