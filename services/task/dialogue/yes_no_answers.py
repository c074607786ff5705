"""Answers to a yes-or-no question that are more than a plain yes or no."""

import re

from botmux.language.lexicon.negation import NOT_DENYING
from botmux.language.lexicon.yes_no import says, yes_or_no
from botmux.language.values.found import blanked
from botmux.language.words import units
from botmux.services.task.dialogue import cues

_FIRST_CLAUSE = re.compile(r"(.+?)(?:[,;.!。]| - | (?=i\b|we\b|it\b|there\b|because\b)) ?(.+)")
# After a yes or a no, these make it conditional or take it back.
_HEDGES = re.compile(
    r"\b(?:but|if|unless|only|maybe|actually|wait|or|though|depends)\b|但|不过|如果|要是|除非|还是|算了|的话|看情况"
)
_SOFTENS = re.compile(r"^(?:(?:i think|i guess|i suppose),? (?!not)|(?:好像|应该|我想|我觉得|我看)(?=[不要需可没有]))")
_GIVES_UP = re.compile(r"(?:要不|那)?(?:还是|就)算了吧?\W*")
_WANTS = re.compile(r"\b(?:want|need|take|add|like|include|yes|please do)\b|[要加买]")
_DECLINES = re.compile(rf"{cues.NEGATING_WORD.pattern}|\b(?:without|skip)\b|无需")
_WISHES = re.compile(r"\b(?:do|will|would)\b|[用需]")


def _echo(text: str, question: str) -> str:
    """In the question's own words, as Chinese answers: 要补办, 不补办."""
    negators = cues.NEGATING_WORD.findall(text)
    rest = set(units(cues.FILLER.sub(" ", _WISHES.sub(" ", cues.NEGATING_WORD.sub(" ", text)))))
    if not rest or len(negators) > 1 or not rest <= {*units(question)} or NOT_DENYING.search(text):
        return ""
    return "no" if negators else "yes"


def yes_no_mention(text: str, start: int, end: int) -> str:
    """What a request says of the option at text[start:end]. Empty if a negator near it may be about something else."""
    text = blanked(text, (match.span() for match in NOT_DENYING.finditer(text)))
    before, after = cues.CLAUSE_END.split(text[:start])[-1], cues.CLAUSE_END.split(text[end:])[0]
    negators = list(_DECLINES.finditer(clause := before + text[start:end] + after))
    if len(negators) != 1:
        return "" if negators else "yes"
    between = clause[negators[0].end() : len(before)] + clause[len(clause) - len(after) : negators[0].start()]
    return "" if units(cues.NEUTRAL.sub(" ", between)) else "no"


def yes_no_answer(text: str, question: str, with_reason: bool) -> str:
    """Returns "yes", "no" or "". `with_reason` also takes an answer that goes on, unless the rest contradicts it."""
    if cues.asks(text):
        return ""
    text = _SOFTENS.sub("", text)
    if _GIVES_UP.fullmatch(text):
        return "no"
    if (said := yes_or_no(text) or _echo(text, question)) or not (match := _FIRST_CLAUSE.fullmatch(text)):
        return said
    word, rest = yes_or_no(match[1]), NOT_DENYING.sub(" ", match[2])
    if repeated := yes_or_no(rest) or _echo(rest, question):
        return word if word == repeated else ""
    denies = bool(cues.NEGATING_WORD.search(rest))
    contradicts = denies if word == "yes" else not denies and bool(_WANTS.search(rest))
    is_answer = with_reason and not says(cues.ACKNOWLEDGES, match[1]) and not cues.asks(rest)
    return word if is_answer and not contradicts and not _HEDGES.search(rest) else ""
