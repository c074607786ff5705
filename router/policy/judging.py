"""The verifier's last stage: an LLM picks one of the unsure candidates, or none.

Its reply is only ever a number, which shifts probability among candidates that the bots proposed. So whatever a message
talks it into, customers read only approved words.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from botmux.llm.prompts import Shown, judging_prompt
from botmux.messages import Lazy
from botmux.router.policy.decision import MAX_CANDIDATES, Verdict, decided
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Decision
from botmux.router.policy.verifier import Verified
from botmux.router.sessions.recent import masking, recent_turns
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF

# The judge is asked where the best candidate is between these, and is shown none that is below the first.
_WORTH_SHOWING, _SURE = 0.03, 0.9
# What its choice multiplies the odds by. At the default `max_risk`, a candidate at 0.06 then becomes the answer.
_ODDS = 40
_SHOWN_CHARACTERS = 1000


def _shifted(verdict: Verdict, picked: Verified | None) -> Verdict:
    """Multiplies the odds of the judge's pick by _ODDS. With no pick, it is "none of these" that gains."""
    gaining = picked.probability if picked else max(1 - sum(one.probability for one in verdict.ranked), _WORTH_SHOWING)
    total = 1 + (_ODDS - 1) * gaining
    ranked = (Verified(one.option, one.probability * (_ODDS if one is picked else 1) / total) for one in verdict.ranked)
    return replace(verdict, ranked=sorted(ranked, key=lambda one: -one.probability))


def _only_offered(verdict: Verdict) -> Verdict:
    def offered(one: Verified) -> Verified:
        evidence = copy(one.option.evidence)
        evidence.offer_only, evidence.urgent = True, False
        return Verified(replace(one.option, evidence=evidence), one.probability)

    return replace(verdict, ranked=list(map(offered, verdict.ranked)))


def _is_for_judge(verdicts: Sequence[Verdict], proposals: Proposals) -> bool:
    """What is said in a task, or is left for staff, is private. Of speech, only the first reading is judged."""
    situation, verdict = proposals.situation, verdicts[-1]
    is_private = situation.session.awaiting_bot or situation.session.HasField("leaving")
    if is_private or len(verdicts) > 1 or proposals.analysis.text != situation.message.text:
        return False
    is_urgent = verdict.winner and verdict.winner.option.evidence.urgent
    return _WORTH_SHOWING <= verdict.confidence < _SURE and not is_urgent and not verdict.incomplete


async def judged(verdicts: Sequence[Verdict], proposals: Proposals) -> Decision:
    """The decision on the verdicts, with the judge's say where there is one. `proposals` are for the whole message."""
    judge, verdict, session = proposals.deployment.judge, verdicts[-1], proposals.situation.session
    if not judge or not _is_for_judge(verdicts, proposals):
        return await decided(verdicts)
    unsure = [one for one in verdict.ranked[:MAX_CANDIDATES] if one.probability >= _WORTH_SHOWING]
    task = await verdict.proposals.of("task") if any(one.option.bot == "task" for one in unsure) else None
    mask = masking(session, task.slots.values() if task else ())

    def shown(one: Verified) -> Shown:
        candidate = one.candidate()
        text = "" if candidate.bot == "task" else candidate.text[:_SHOWN_CHARACTERS]
        return Shown(candidate.bot, mask(candidate.question or one.option.evidence.title), mask(text))

    turns = [(turn.message, turn.reply) for turn in recent_turns(session)]
    prompt = judging_prompt(turns, mask(proposals.analysis.text), list(map(shown, unsure)))
    if (choice := await judge.choose(prompt, len(unsure))) is None:
        proposals.trace.step("judge", Lazy("the LLM gave no choice"))
        return await decided(verdicts)
    picked = unsure[choice - 1] if choice else None
    named = f"{picked.option.bot} {picked.candidate().id}" if picked else Lazy("none of them")
    proposals.trace.step("judge", Lazy("the LLM read {count} and picked {named}", count=len(unsure), named=named))
    shifted = _shifted(verdict, picked)
    decision = await decided([shifted])
    has_effect = decision.proposal.HasField("action") or decision.proposal.outcome == OUTCOME_HANDOFF
    # The judge alone never causes an action or a hand-off. Its pick is only offered, and the customer must choose it.
    return await decided([_only_offered(shifted)]) if has_effect and picked is not verdict.winner else decision
