"""Sends a deployment many first messages, with no session, no log and no action."""

import asyncio
import time
from collections.abc import Mapping, Sequence

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.results import CaseResult
from botmux.messages import tr
from botmux.router.api.limits import check_text
from botmux.router.deployment import Deployment
from botmux.router.pipeline import decide
from botmux.router.policy.situation import Message, Situation
from botmux.runtime.bots import Trace
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_HANDOFF
from botmux.v1.router_pb2 import AskResponse

# Enough to keep the encoder busy, and few enough to leave a serving router room for its users.
_AT_ONCE = 4


async def dry_replies(deployment: Deployment, messages: Sequence[tuple[str, Mapping[str, str]]]) -> list[AskResponse]:
    """Each message is a text and its request's metadata."""
    now = time.time()

    async def reply(text: str, metadata: Mapping[str, str]) -> AskResponse:
        check_text(text)
        decision = await decide(Situation(Message.typed(text), now, metadata), deployment, Trace("router", False))
        proposal = decision.proposal
        if proposal.HasField("action"):  # Its text and buttons are those of a call that never returned.
            proposal.text = tr("[calls {name}]", name=proposal.action.name)
            del proposal.suggestions[:]
        return AskResponse(
            # A flow that hands off was found like any other task.
            outcome=OUTCOME_ANSWERED if decision.bot and proposal.outcome == OUTCOME_HANDOFF else proposal.outcome,
            text=decision.text,
            candidates=proposal.candidates,
            slots=proposal.slots,
            suggestions=proposal.suggestions,
        )

    replies: list[AskResponse] = []
    for start in range(0, len(messages), _AT_ONCE):
        replies += await asyncio.gather(*(reply(*message) for message in messages[start : start + _AT_ONCE]))
    return replies


async def results_of(deployment: Deployment, cases: Sequence[LabelledCase]) -> list[CaseResult]:
    return list(map(CaseResult, cases, await dry_replies(deployment, [(case.text, case.metadata) for case in cases])))
