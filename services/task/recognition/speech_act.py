"""Tells a request from a message that only mentions it: "don't cancel", "I can't cancel", "how do I cancel?"."""

import re
from collections.abc import Mapping

from botmux.language.lexicon.negation import PROHIBITION
from botmux.language.lexicon.stop_words import REQUEST_WORDS
from botmux.language.stemming import stem
from botmux.language.words import units
from botmux.messages import Lazy, terms

_CLAUSE_END = re.compile(r"[,.;!?。、]|\b(?:but|so|because|instead)\b|(?<=了)(?!解)|(?=直接|但是|还是|所以)")
_COMPLAINT = re.compile(
    r"\b(?:can'?t|cannot|can not|couldn'?t|could not|unable to|not able to|won'?t let|(?:failed|fails) to"
    r"|(?:trouble|problems?|issues?) \w+ing|(?:is ?n'?t|not) working|(?:does|did) ?(?:n'?t|not) work)\b(?! wait)"
    r"|[\u4e00-\u9fff]不(?:了|掉|成功?)|无法|没法|没办法|(?<!能)不能|失败"
)
_HOW_TO = re.compile(
    r"\bhow (?:do|can|could|would|should|to|does)\b|\b(?:steps|procedure) (?:to|for)\b|怎么(?!样)|怎样|如何|咋"
)
_ABOUT = re.compile(
    r"\bwhy\b(?! don'?t| not)|\bwhat (?:happens|if)\b|\b(?:if|when|after) i\b.*\b(?:will|do|would) (?:i|you|it)\b"
    r"|\bpolicy\b|\b(?:fee|charge|cost|penalty) (?:to|for|if)\b|^(?:did|have|has) (?:you|my)\b|\bhow long\b"
    r"|为什么|为啥|为何|会怎么?样|多久|政策|规则|什么(?:条件|材料|影响|流程)|[要收有扣].{0,3}[费钱]吗"
)
_KINDS = (("complaint", _COMPLAINT), ("how-to", _HOW_TO), ("inquiry", _ABOUT))
_SHOWN = terms(Lazy("complaint"), Lazy("how-to"), Lazy("inquiry"), Lazy("negated"))
_NOT_DOING = re.compile(r"(.?)不(?=(.))")
# These decline an action only if its verb is one of the task's: "I never asked you to cancel", "stop calling".
_DECLINES = re.compile(
    r"(?:n't|\b(?:dont|didnt|not|never|nobody|no one))"
    r"(?! (?:\w+ )?(?:able|forget|hesitate|wait|seem|know|sure|let|allow|manage))"
    r"(?: [a-z']+){1,4}? to (?P<verb>[a-z]+)"
    r"|\b(?P<cue>against|stop|quit|avoid|no more|without|instead of|rather than|mind about) (?P<gerund>[a-z]+ing)\b"
)
_WAIVED = re.compile(r"(?:就|还是|先|的事)(?:免|算|不用|不必)了|^(?:我|那|就|先|还是)*不(?P<verb>\w{1,4})了$")
# A word is a keyword of the task if this share of its examples has it.
KEY_SHARE = 0.25


def weight(text: str, words: Mapping[str, float]) -> float:
    """The sum of the task's keyword weights in the text. `words` gives the share of its examples with each word."""
    return sum(words.get(unit, 0) for unit in sorted(set(units(text)) - REQUEST_WORDS))


def _declined(clause: str, words: Mapping[str, float]) -> str:
    """The word of the task's examples that the clause says not to do."""
    said = []
    if (match := _DECLINES.search(clause)) and match["cue"] not in words:
        verb = stem(match["verb"] or match["gerund"])
        said = [word for word in words if stem(word) == verb]
    elif match := _WAIVED.search(clause):
        said = units(match["verb"] or clause[: match.start()])
        said = said if all(word in words or word in REQUEST_WORDS for word in said) else []
    return max((word for word in said if word not in REQUEST_WORDS), key=words.__getitem__, default="")


def _of_clause(clause: str, words: Mapping[str, float]) -> str:
    if negated := PROHIBITION.search(clause):
        return f"negated {negated['verb']}"
    if verb := _declined(clause, words):
        return f"negated {verb}"
    kind = next((kind for kind, cue in _KINDS if cue.search(clause)), "")
    for before, verb in () if kind else _NOT_DOING.findall(clause):
        if before != verb and verb not in REQUEST_WORDS and words.get(verb, 0) >= KEY_SHARE:
            return f"negated {verb}"
    return kind


def speech_act(text: str, words: Mapping[str, float]) -> str:
    """Empty for a request; else "negated" and the verb, "complaint", "how-to" or "inquiry".

    Only the clause that is most about the task counts: "I can't wait, cancel my order" is a request.
    """
    clauses = [(clause, _of_clause(clause, words)) for clause in _CLAUSE_END.split(text) if clause.strip()]
    if not any(kind for _, kind in clauses):
        return ""
    # "My order, please don't cancel it": the thing may stand in one clause, and what not to do to it in another.
    for place, (denial, kind) in enumerate(clauses, 1):
        verb = kind.removeprefix("negated ")
        repeated = any(not other and verb in units(clause) for clause, other in clauses)
        # Even a rare word of the task counts, where declining it is the last thing said.
        is_key = words.get(verb, 0) >= KEY_SHARE or (place == len(clauses) and _declined(denial, words))
        if verb != kind and is_key and not repeated:
            return kind
    return max((weight(clause, words), kind) for clause, kind in clauses)[1]


def shown_act(act: str) -> str:
    """The speech act in the reader's language, for a trace."""
    kind, space, verb = act.partition(" ")
    return f"{_SHOWN.get(kind, kind)}{space}{verb}"
