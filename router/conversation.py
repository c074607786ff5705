"""One turn of a conversation: load the session, decide, commit, store."""

import hashlib
import uuid
from collections.abc import Mapping

from botmux.bots import Bot, Trace
from botmux.errors import InvalidRequestError, UnavailableError
from botmux.router.decider import Decider, Decision
from botmux.router.limits import check_request
from botmux.router.sessions import SessionStore
from botmux.v1.answer_pb2 import OUTCOME_UNAVAILABLE
from botmux.v1.bot_pb2 import CommitRequest, ProposeRequest
from botmux.v1.router_pb2 import AskRequest, AskResponse
from botmux.v1.session_pb2 import Session

KEPT_REPLIES = 8
_ATTEMPTS = 8


def _text_hash(request: AskRequest) -> bytes:
    return hashlib.blake2b(request.text.encode(), digest_size=8).digest()


def _stored_reply(session: Session, request: AskRequest) -> AskResponse | None:
    for stored in session.replies:
        if stored.request_id == request.request_id:
            if stored.text_hash != _text_hash(request):
                raise InvalidRequestError("this request_id was used in this session with another text")
            return stored.response
    return None


def _remember(session: Session, decision: Decision) -> None:
    """Only the winner's state is kept."""
    bot, proposal = decision.bot, decision.proposal
    session.language = decision.language
    del session.choices[:]
    session.choices.extend(decision.choices)
    if not bot:
        return
    session.last_bot = bot
    session.subject = proposal.subject or session.subject
    if proposal.state:
        session.states[bot] = proposal.state
    else:
        session.states.pop(bot, None)
    if proposal.awaiting or session.awaiting_bot == bot:
        session.awaiting_bot, session.awaiting = bot if proposal.awaiting else "", proposal.awaiting


class Conversations:
    def __init__(self, decider: Decider, bots: Mapping[str, Bot], sessions: SessionStore, release: str) -> None:
        self._decider, self._bots, self._sessions, self._release = decider, bots, sessions, release

    async def ask(self, request: AskRequest) -> AskResponse:
        check_request(request)
        session_id = request.session_id or uuid.uuid4().hex
        # A proposal has no side effect, so a turn that loses the race for its session is simply taken again.
        for _ in range(_ATTEMPTS):
            session, version = await self._sessions.load(session_id)
            if stored := _stored_reply(session, request):
                return stored
            trace = Trace("router", request.explain)
            turn = ProposeRequest(metadata=request.metadata, explain=request.explain)
            decision = await self._decider.decide(request.text, turn, session, trace)
            if decision.proposal.HasField("action"):
                await self._commit(decision, f"{session_id}:{version}")
            response = self._response(decision, session, session_id, trace)
            if response.outcome == OUTCOME_UNAVAILABLE:
                return response
            _remember(session, decision)
            if request.request_id:
                session.replies.add(request_id=request.request_id, text_hash=_text_hash(request), response=response)
                del session.replies[:-KEPT_REPLIES]
            if await self._sessions.save(session_id, session, version):
                return response
        raise UnavailableError("too many messages of this session arrived at once")

    async def _commit(self, decision: Decision, key: str) -> None:
        request = CommitRequest(action=decision.proposal.action, idempotency_key=key, state=decision.proposal.state)
        decision.proposal.CopyFrom((await self._bots[decision.bot].commit(request)).result)

    def _response(self, decision: Decision, session: Session, session_id: str, trace: Trace) -> AskResponse:
        proposal = decision.proposal
        interrupted = session.awaiting and decision.bot != session.awaiting_bot and not decision.choices
        return AskResponse(
            outcome=proposal.outcome,
            text=f"{proposal.text}\n{session.awaiting}" if interrupted else proposal.text,
            candidates=proposal.candidates,
            slots=proposal.slots,
            suggestions=proposal.suggestions,
            session_id=session_id,
            release=self._release,
            language=decision.language,
            steps=trace.steps,
        )
