"""Verbalises facts as sentences and questions, in Chinese and English."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from babel.lists import format_list

from botmux.content.settings.base import worded
from botmux.content.settings.kg import PLACEHOLDER, GraphSettings
from botmux.language.detection import HAN
from botmux.language.values.quantities import PLAIN
from botmux.services.kg.parsing.lexicon import lexicon
from botmux.services.kg.ranking.labels import readable, relation_key
from botmux.services.kg.store.graph import Graph, RelationPath
from botmux.services.kg.store.names import split_qualifier

_PASSIVE = re.compile(r"(?:is |was )?(?!\w+s )(.+ (?:by|in|at|on|of|to|from|with|for|as))")
_ACTIVE = re.compile(r"\w+s (?:in|at|on|to|from|with|for|as)")
_ADJECTIVE = re.compile(r"(?:in |on ).+|.*(?:able|ible|proof|less|[^e]ed|istant|liant|cient|safe|friendly|free|ready)")
_VERB = re.compile(r"(?:includes|covers|contains|supports|requires|allows|fits|suits|serves|sleeps|holds)\b.*")
# Such a yes-or-no column as "Pets allowed".
_CLAUSE = re.compile(r"(.+) (included|allowed|required|needed|provided|supported|accepted|available)")
_CHINESE_FLAG = re.compile(r"支持|包|含|带|可|能|需|提供|送|有|防|免|限")
_EXTREMES = ((("容量", "面积", "尺寸"), "小大"), (("重量",), "轻重"), (("数", "量"), "少多"))
_PLURAL = re.compile(r"(?!.* (?:of|per) )[a-z ]*[^siu ]s")
_CHINESE_VERB = re.compile(r".*[于自]$|支持|包含|包括|含有|兼容|适合|提供|需要")
_DATED = re.compile(r"\b(?:date|year)$|年份$|日期$")
_PERSON = re.compile(r".*(?:[人者师]|导演|父亲|母亲|主任|经理|\bby|author|designer|director|writer|founder|manager)$")


@dataclass(frozen=True, slots=True)
class RelationPhrase:
    """A relation in words: "colour" is a noun, "made by" a passive, "works with" an active and "dimmable" a flag."""

    text: str
    form: Literal["noun", "passive", "active", "flag"]
    # From a header such as "Weight (kg)".
    note: str
    # "maker" for "made by", where the lexicon knows one.
    noun: str = ""


def _label(name: str, is_flag: bool) -> RelationPhrase:
    text, note = split_qualifier(readable(name))
    text = " ".join(word.lower() if word.istitle() else word for word in text.split())
    if is_flag:
        return RelationPhrase(
            text.removeprefix("is ").removeprefix("has ").removeprefix("是否").rstrip("?？"), "flag", note
        )
    if _ACTIVE.fullmatch(text) or _VERB.fullmatch(text) or _CHINESE_VERB.fullmatch(text):
        return RelationPhrase(text, "active", note)
    if passive := _PASSIVE.fullmatch(text):
        nouns = (attribute.names[0] for attribute in lexicon().attributes if passive[1] in attribute.names)
        return RelationPhrase(passive[1], "passive", note, next(nouns, ""))
    return RelationPhrase(re.sub("^(?:has|in) ", "", text), "noun", note)


def _plural(noun: str) -> str:
    if noun.endswith("s") or " of " in noun or not noun.isascii():
        return noun
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ch", "sh", "x")) else "s")


def _infinitive(verb: str) -> str:
    return re.sub(r"s\b", "", verb, count=1)


def _flag_forms(name: str, label: str) -> tuple[str, str, str]:
    """A yes-or-no column in English: affirmed, denied and asked."""
    if clause := _CLAUSE.fullmatch(label):
        thing, state = clause.groups()
        if state != "included":
            be = "are" if _PLURAL.fullmatch(thing) else "is"
            said = f"{state} for {name}"
            return f"{thing} {be} {said}", f"{thing} {be} not {said}", f"{be.capitalize()} {thing} {said}?"
        label = f"includes {thing}"
    if _VERB.fullmatch(label):
        return f"{name} {label}", f"{name} does not {_infinitive(label)}", f"Does {name} {_infinitive(label)}?"
    if _ADJECTIVE.fullmatch(label):
        return f"{name} is {label}", f"{name} is not {label}", f"Is {name} {label}?"
    return f"{name} has {label}", f"{name} has no {label}", f"Does {name} have {label}?"


def sentence(text: str, language: str) -> str:
    """With a full stop, unless a value brought its own."""
    return text if text.endswith(tuple(".!?。！？")) else text + ("。" if language == "zh" else ".")


class Verbalizer:
    def __init__(self, graph: Graph, settings: GraphSettings) -> None:
        self._graph, self.max_listed = graph, settings.max_listed
        self._sections = {relation_key(name): section for name, section in settings.relations.items()}
        self.label = cache(self._label)

    def _label(self, relation: int) -> RelationPhrase:
        about = self._graph.relations[relation]
        return _label(about.name, about.yes is not None)

    def value(self, node: int, relation: int) -> str:
        """A bare number gets its header's unit."""
        name, note = self._graph.names[node], self.label(relation).note
        if not note or not name[-1].isdigit() or not name[0].isdigit():
            return name
        return note + name if note in "$¥€£" else f"{name}{'' if HAN.match(note) else ' '}{note}"

    def _is_count(self, step: int) -> bool:
        return list(self._graph.relations[step >> 1].dimensions) == [PLAIN]

    def listed(self, names: Sequence[str], total: int, language: str) -> str:
        shown = list(names[: self.max_listed])
        if language == "zh":
            return "、".join(shown) + (f"等，共{total}个" if total > len(shown) else "")
        if total > len(shown):
            shown.append(f"{total - len(shown):,} more ({total:,} in all)")
        if any(", " in name for name in shown):
            shown[:-1] = filter(None, ["; ".join(shown[:-1])])
        return format_list(shown, locale="en_GB")

    def fact(self, node: int, path: RelationPath, ends: Sequence[int], total: int, language: str) -> str:
        """Says where a path leads from a node."""
        step, name = path[-1], self._graph.names[node]
        relation, back, shown = step >> 1, bool(step & 1), ends[: self.max_listed]
        names = [self._graph.names[end] if back else self.value(end, relation) for end in shown]
        values, label = self.listed(names, total, language), self.label(relation)
        section = self._sections.get(relation_key(self._graph.relations[relation].name)) if self._sections else None
        if section and len(path) == 1 and (template := section.reverse_reply if back else section.reply):
            fields = {"subject": values if back else name, "relation": label.text, "object": name if back else values}
            return PLACEHOLDER.sub(lambda match: fields[match[1]], worded(template, language))
        yes = self._graph.relations[relation].yes
        if yes is not None and not back and len(path) == 1 and total == 1:
            return self._flag(name, label.text, values, ends[0] in yes, language)
        if language == "zh":
            return sentence(f"{self._chinese(name, path)}{self._copula(label, back, total)}{values}", language)
        if len(path) == 1 and label.form in ("passive", "active"):
            subject, many, value = (values, total > 1, name) if back else (name, False, values)
            verb = f"{'are' if many else 'is'} {label.text}"
            if label.form == "active":
                verb = _infinitive(label.text) if many else label.text
            return sentence(f"{subject} {verb} {value}", language)
        if len(path) == 1 and back:
            return sentence(
                f"{name.capitalize() if name.islower() else name} is the {label.text} of {values}", language
            )
        plural = label.form == "noun" and _PLURAL.fullmatch(label.text)
        if plural and len(path) == 1 and values.isdigit() and self._is_count(step):
            return f"{name} has {values} {label.text.removesuffix('s') if values == '1' else label.text}."
        phrase = self._english(name, path, total > 1)
        joint = (" are " if total > 1 or plural else " is ") if label.form == "noun" and not back else ": "
        return sentence(f"{phrase[0].upper()}{phrase[1:]}{joint}{values}", language)

    def count(self, node: int, path: RelationPath, ends: Sequence[int], total: int, language: str) -> str:
        label = self.label(path[-1] >> 1)
        names = self.listed([self._graph.names[end] for end in ends[: self.max_listed]], total, language)
        if language == "zh":
            return sentence(f"{self._chinese(self._graph.names[node], path)}有{total}个：{names}", language)
        if len(path) == 1 and not path[0] & 1 and label.form == "noun":
            noun = _plural(label.text) if total > 1 else label.text
            return sentence(f"{self._graph.names[node]} has {total} {noun}: {names}", language)
        return sentence(f"There {'is' if total == 1 else 'are'} {total}: {names}", language)

    def extreme(self, names: str, count: int, relation: int, sign: int, language: str, of_two: bool = False) -> str:
        """Says which things have the most or the least of a quantity."""
        label, dimensions = self.label(relation).text, self._graph.relations[relation].dimensions
        dated = "date" in dimensions or bool(_DATED.search(label))
        lasting = "duration" in dimensions and label not in ("age", "年龄")
        if language == "zh":
            ends = (
                "早晚" if dated else "短长" if lasting else next((v for k, v in _EXTREMES if label.endswith(k)), "低高")
            )
            return f"{label}{'更' if of_two else '最'}{ends[sign > 0]}的是{names}。"
        word = (("earli", "lat") if dated else ("short", "long") if lasting else ("low", "high"))[sign > 0]
        word += "er" if of_two else "est"
        return f"{names} {'has' if count == 1 else 'have'} the {word} {label}."

    @staticmethod
    def _copula(label: RelationPhrase, back: bool, total: int) -> str:
        return "" if label.form == "active" and not back else "有" if back or total > 1 else "是"

    @staticmethod
    def _flag(name: str, label: str, value: str, holds: bool, language: str) -> str:
        if language == "zh":
            if not _CHINESE_FLAG.match(label):
                verb = {"有": "有", "无": "有", "没有": "有", "支持": "支持", "不支持": "支持"}.get(value)
                if verb is None:
                    return f"{name}是否{label}：{value}。"
                label = verb + label
            return f"{name}{'' if holds else '没' if label[0] == '有' else '不'}{label}。"
        return f"{'Yes' if holds else 'No'}, {_flag_forms(name, label)[not holds]}."

    def _chinese(self, phrase: str, path: RelationPath) -> str:
        for hop, step in enumerate(path):
            label, following = self.label(step >> 1), path[hop + 1 : hop + 2]
            if following == (step ^ 1,) and not step & 1:
                continue
            if hop and path[hop - 1] == step ^ 1 and step & 1:
                phrase = f"与{phrase}{label.text}相同的"
            elif step & 1:
                phrase = f"{label.text}{'' if label.form == 'active' else '是'}{phrase}的"
            elif label.form == "active":
                phrase = f"{phrase}{label.text}{'的' * bool(following)}"
            else:
                phrase = f"{phrase.removesuffix('的')}的{label.text}"
        return phrase

    def _english(self, phrase: str, path: RelationPath, many: bool) -> str:
        for hop, step in enumerate(path):
            label, last = self.label(step >> 1), hop == len(path) - 1
            if label.noun and not last and not step & 1:
                label = RelationPhrase(label.noun, "noun", "")
            verb = f"{'is ' * (label.form == 'passive')}{label.text}"
            if not last and path[hop + 1] == step ^ 1 and not step & 1:
                continue
            if hop and path[hop - 1] == step ^ 1 and step & 1:
                shared = f"with the same {label.noun or label.text}"
                if label.form in ("passive", "active") and not label.noun:
                    shared = f"{label.text} the same one"
                phrase = f"the others {shared} as {phrase}"
            elif label.form in ("noun", "flag"):
                noun = _plural(label.text) if last and many else label.text
                phrase = f"those with {phrase} as {label.text}" if step & 1 else f"the {noun} of {phrase}"
            elif step & 1:
                phrase = f"those {label.text} {phrase}" if label.form == "passive" else f"what {verb} {phrase}"
            else:
                verb = verb.replace("is ", "are ", phrase.startswith(("those ", "the others ")))
                phrase = f"{phrase} {verb}" if last else f"the one that {phrase} {verb}"
        return phrase

    def question(self, name: str, step: int, language: str) -> str:
        """The plainest way to ask for one step."""
        label, about = self.label(step >> 1), self._graph.relations[step >> 1]
        text, person = label.text, _PERSON.match(label.text) and not about.dimensions
        if language == "zh":
            if step & 1:
                return f"哪些{text}{name}？" if label.form == "active" else f"{text}是{name}的有哪些？"
            if label.form != "noun":
                return f"{name}是否{text}？" if label.form == "flag" else f"{name}{text}什么？"
            amount = about.price or (about.dimensions and "date" not in about.dimensions)
            return f"{name}的{text}是{'谁' if person else '多少' if amount else '什么'}？"
        if label.form == "flag" and not step & 1:
            return _flag_forms(name, text)[2]
        if not step & 1 and label.form == "noun" and _PLURAL.fullmatch(text):
            return f"How many {text} does {name} have?" if self._is_count(step) else f"What are the {text} of {name}?"
        word = "Who" if person else "What"
        if label.form == "passive":
            return f"Which are {text} {name}?" if step & 1 else f"{word} is {name} {text}?"
        if label.form == "active":
            return f"What {text} {name}?" if step & 1 else f"What does {name} {_infinitive(text)}?"
        return f"Whose {text} is {name}?" if step & 1 else f"{word} is the {text} of {name}?"
