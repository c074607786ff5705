"""A conversation on one stream: typed messages, speech, keys and silence."""

import uuid

from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.router.api.conversations import Conversations
from botmux.router.api.limits import MAX_TEXT, check_request, is_over
from botmux.router.policy.situation import Message
from botmux.runtime.rpc.api import CALLER, CallError, StreamHandler
from botmux.v1.router_pb2 import AskRequest, ConverseRequest, ConverseResponse, Speech

MAX_ALTERNATIVES = 20
_TRIED_ALTERNATIVES = 5
# Recognisers often score only their best reading. Each later one then counts this much less.
_DECAY = 0.7


def _readings(speech: Speech) -> list[tuple[str, float]]:
    alternatives = speech.alternatives
    if len(alternatives) > MAX_ALTERNATIVES or any(is_over(a.text, MAX_TEXT) for a in alternatives):
        raise InvalidRequestError(
            tr(
                "speech is over the limit of {limit} alternatives of {max_text} characters",
                limit=MAX_ALTERNATIVES,
                max_text=MAX_TEXT,
            )
        )
    if not all(0 <= alternative.score <= 1 for alternative in alternatives):
        raise InvalidRequestError(tr("an alternative's score must be from 0 to 1"))
    scores: dict[str, float] = {}
    score = 1 / _DECAY
    for alternative in alternatives:
        score = alternative.score or _DECAY * score
        if alternative.text.strip():
            scores[alternative.text] = max(score, scores.get(alternative.text, 0))
    return sorted(scores.items(), key=lambda reading: -reading[1])[:_TRIED_ALTERNATIVES] or [("", 1)]


def _message(event: ConverseRequest) -> Message:
    kind = event.WhichOneof("event")
    if kind and event.ask.text:
        raise InvalidRequestError(tr("an event is either text or {kind}, not both", kind=kind))
    if kind == "speech":
        return Message(_readings(event.speech))
    if kind == "digits":
        return Message.keyed(event.digits)
    return Message([] if kind == "silence" else [(event.ask.text, 1)])


def _completed(ask: AskRequest, last: AskRequest) -> AskRequest:
    """A stream's later events inherit the session, the user and the options of the earlier ones."""
    if last.session_id and ask.session_id not in ("", last.session_id):
        raise InvalidRequestError(tr("a stream has one session. Open another for a new session_id"))
    request = AskRequest(user_id=last.user_id, metadata=last.metadata, explain=last.explain, plain_text=last.plain_text)
    request.session_id, request.handoff_mode = last.session_id or uuid.uuid4().hex, last.handoff_mode
    request.MergeFrom(ask)
    check_request(request)
    return request


class Stream(StreamHandler):
    """A bad event gets an error, and does not end the call."""

    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations
        self._last, self._silences = AskRequest(), 0

    async def respond(self, event: ConverseRequest) -> ConverseResponse:
        self._last = _completed(event.ask, self._last)
        message = _message(event)
        reply = await self._conversations.take_turn(self._last, message, CALLER.get().name)
        self._silences = 0 if message.readings else self._silences + 1
        return ConverseResponse(
            reply=reply.response, request_id=event.ask.request_id, heard=reply.heard, silences=self._silences
        )

    def refusal(self, event: ConverseRequest, error: CallError) -> ConverseResponse:
        return ConverseResponse(request_id=event.ask.request_id, error=error.details)
