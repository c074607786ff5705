"""Reads a message as people write it: as a follow-up, as several questions, or as one need among other talk."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.language.lexicon.pronouns import ELLIPSIS, REFERS_BACK, is_elliptical
from botmux.language.lexicon.questions import QuestionType, question_type
from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.language.terms import content_terms
from botmux.language.words import units, words
from botmux.router.policy.choices import SMALL_TALK
from botmux.router.policy.decision import Verdict
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.verifier import SURE, Verified

Consult = Callable[[Proposals], Awaitable[Verdict]]

_MAX_PARTS = 3
_LONGEST_FOLLOW_UP = 8
_SHORTEST_STORY = 12
# Multiplies the odds of a part's answer, unless the whole message has the same best answer. A part is read without its
# context, and each is one more chance to be wrong.
_PART_ODDS = 0.5
_EVEN = 0.5
# A question is not reported as unanswered if an answer that is being given has this probability for it.
_RELATED = 0.05
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；\n])|(?<=[!?;])(?=[\u4e00-\u9fff])")
_CLAUSE_END = re.compile(
    r"[，、]|,\s*(?=\D)|还有|另外|\s(?:and )?also\s"
    r"|\sand (?=(?:what|when|where|who|why|how|which|can|could|do|does|is|are|will)\b)",
    re.IGNORECASE,
)


def _asks(text: str) -> bool:
    return "?" in (folded := fold(text).strip()) or question_type(folded)[0] != QuestionType.NOTHING


def _stands_alone(text: str) -> bool:
    """Whether it has a subject of its own, unlike "how much is it?"."""
    folded = fold(text)
    start, end = question_type(folded)[1]
    subject = [word for word in words(f"{folded[:start]} {folded[end:]}") if word not in STOP_WORDS]
    return len("".join(subject)) > 1 and not REFERS_BACK.search(folded)


def questions_in(text: str) -> list[str]:
    """The independent questions of a message, each with the statements that lead up to it."""
    found, lead = list[str](), ""
    for clause in (clause for sentence in _SENTENCE_END.split(text) for clause in _CLAUSE_END.split(sentence)):
        lead = f"{lead} {clause.strip()}".strip()
        if _asks(clause):
            if found and not _stands_alone(lead):
                lead = f"{found.pop()} {lead}"
            found.append(lead)
            lead = ""
    return found


def _needs_in(text: str) -> list[str]:
    """Where a long message most likely says what it wants: in its questions, and in its last sentence."""
    sentences = list(filter(None, map(str.strip, _SENTENCE_END.split(text))))
    if len(sentences) == 1:
        sentences = list(filter(None, map(str.strip, _CLAUSE_END.split(text))))
    likely = [*filter(_asks, sentences), *sentences[-1:]] if len(sentences) > 1 else []
    return list(filter(_stands_alone, dict.fromkeys(likely)))[-_MAX_PARTS:]


def _discounted(verdict: Verdict, odds: float) -> Verdict:
    """The verdict with its odds against "none of these" multiplied by `odds`, and without small talk."""
    total = sum(one.probability for one in verdict.ranked)
    scale = odds / max(odds * total + 1 - total, 1e-9)
    ranked = [Verified(one.option, scale * one.probability) for one in verdict.ranked if one.option.bot != SMALL_TALK]
    return replace(verdict, ranked=ranked)


def _is_follow_up(proposals: Proposals) -> bool:
    analysis, session = proposals.analysis, proposals.situation.session
    brief = len(analysis.words) <= _LONGEST_FOLLOW_UP and len(_CLAUSE_END.split(analysis.text)) == 1
    if not session.last_question or session.awaiting or not brief:
        return False
    has_no_subject = _asks(analysis.text) and not _stands_alone(analysis.text)
    return has_no_subject or is_elliptical(analysis.folded) or bool(REFERS_BACK.search(analysis.folded))


async def _in_context(alone: Verdict, consult: Consult) -> Verdict:
    """Verifies the message with the last question's subject before it, which says what "it" or "that date" is."""
    proposals, winner = alone.proposals, alone.winner
    session, analysis = proposals.situation.session, proposals.analysis
    wanted, refers_back = content_terms(analysis.words), REFERS_BACK.search(analysis.folded)
    is_question = question_type(ELLIPSIS.sub("", analysis.folded).strip())[0] != QuestionType.NOTHING
    # As in "and when do you open?", or in "is it possible to pay by credit card", where "it" points to nothing.
    is_complete = sum(len(term) > 1 for term in wanted) > 2 or (is_question and _stands_alone(analysis.text))
    # The graph has already resolved "it" to the conversation's subject, which may be older than the last question.
    is_resolved = (
        winner and winner.option.bot == "kg" and session.subject and session.subject in winner.candidate().text
    )
    if winner and (is_complete or is_resolved or winner.option.bot == SMALL_TALK):
        return alone
    subject = [word for word in words(fold(session.last_question)) if word not in STOP_WORDS]
    # A fragment such as 柜机呢 asks the last question again, where a question brings its own.
    before = (" " if analysis.language == "en" else "").join(subject) if is_question else session.last_question
    joined = await consult(proposals.about(f"{before} {analysis.text}"))
    earlier = [term for term in content_terms(subject) if len(term) > 1]

    def in_context(one: Verified) -> Verified:
        candidate = one.candidate()
        written = set(content_terms(words(fold(f"{one.option.evidence.title} {candidate.text}"))))
        if candidate.id != session.last_id:
            limit = float(candidate.bot != SMALL_TALK and not written.isdisjoint(earlier))
        elif candidate.bot in ("task", "kg"):
            limit = 0
        else:  # The subject alone makes the last answer look right. Without the new words in it, it is only offered.
            limit = 1 if wanted and written.issuperset(wanted) else _EVEN * is_question
        return Verified(one.option, min(one.probability, limit))

    joined = replace(joined, ranked=sorted(map(in_context, joined.ranked), key=lambda one: -one.probability))
    if joined.winner or (joined.confidence > alone.confidence and not winner):
        return joined
    # The pronoun could not be resolved, so the answer to the message alone is cut to an even chance.
    return _discounted(alone, (1 - alone.confidence) / alone.confidence) if winner and refers_back else alone


async def read_in_parts(whole: Verdict, consult: Consult) -> Sequence[Verdict]:
    """A verdict for each question, with any task last. `whole` is that on the message as it stands."""
    proposals, text = whole.proposals, whole.proposals.analysis.text
    is_settled = whole.winner and (whole.winner.option.evidence.stored or whole.winner.option.evidence.urgent)
    # Chinese cannot be split into words by a bot that has not loaded the dictionary.
    said = f"{proposals.situation.session.last_question}{text}"
    if whole.incomplete or is_settled or ("zh" not in proposals.deployment.settings.languages and HAN.search(said)):
        return [whole]
    if _is_follow_up(proposals):
        return [await _in_context(whole, consult)]
    questions = questions_in(text)
    several = 1 < len(questions) <= _MAX_PARTS
    is_story = len(units(proposals.analysis.query)) >= _SHORTEST_STORY and whole.confidence < SURE and not whole.winner
    parts = questions if several else _needs_in(text) if is_story else []
    alone = [await consult(proposals.about(part)) for part in parts]
    verdicts = [_discounted(verdict, 1 if _agree(verdict, whole) else _PART_ODDS) for verdict in alone]
    won = {verdict.winner.candidate().text: verdict for verdict in verdicts if verdict.winner}
    answers = sorted(won.values(), key=lambda verdict: verdict.ranked[0].option.bot == "task")
    if not several or len(answers) < 2 or any(verdict.ranked[0].option.bot == "task" for verdict in answers[:-1]):
        answers = [whole if whole.winner else max([whole, *verdicts], key=lambda verdict: verdict.confidence)]
    unanswered = [verdict for verdict in alone if several and won and _is_left(verdict, answers)]
    return [*(replace(one, ranked=()) for one in unanswered), *answers]


def _agree(part: Verdict, whole: Verdict) -> bool:
    return bool(part.ranked and whole.ranked) and part.candidates()[0].text == whole.candidates()[0].text


def _is_left(part: Verdict, answers: Sequence[Verdict]) -> bool:
    """Whether a question is neither small talk nor another wording of one that is answered."""
    given = {verdict.winner.candidate().text for verdict in answers if verdict.winner}
    likely = (one for one in part.ranked if one.probability >= _RELATED)
    return not any(one.option.bot == SMALL_TALK or one.candidate().text in given for one in likely)
