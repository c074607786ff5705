"""A conversation on one stream: typed messages, speech, keys and silence."""

import uuid
from collections.abc import AsyncIterable, AsyncIterator

from botmux.errors import InvalidRequestError, UnavailableError
from botmux.router.conversation import Conversations
from botmux.router.hearing import Message
from botmux.router.limits import MAX_TEXT, check_request
from botmux.v1.router_pb2 import AskRequest, ConverseRequest, ConverseResponse, Speech

MAX_ALTERNATIVES = 20
_TRIED_ALTERNATIVES = 5
# Recognisers often score only their best reading. Each later one then counts this much less.
_DECAY = 0.7


def _readings(speech: Speech) -> list[tuple[str, float]]:
    alternatives = speech.alternatives
    if len(alternatives) > MAX_ALTERNATIVES or any(len(a.text) > MAX_TEXT for a in alternatives):
        raise InvalidRequestError(
            f"speech is over the limit of {MAX_ALTERNATIVES} alternatives of {MAX_TEXT} characters"
        )
    if not all(0 <= alternative.score <= 1 for alternative in alternatives):
        raise InvalidRequestError("an alternative's score must be from 0 to 1")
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
        raise InvalidRequestError(f"an event is either text or {kind}, not both")
    if kind == "speech":
        return Message(_readings(event.speech))
    if kind == "digits":
        return Message.keyed(event.digits)
    return Message([] if kind == "silence" else [(event.ask.text, 1)])


def _completed(ask: AskRequest, last: AskRequest) -> AskRequest:
    if last.session_id and ask.session_id not in ("", last.session_id):
        raise InvalidRequestError("a stream has one session. Open another for a new session_id")
    request = AskRequest(metadata=last.metadata, explain=last.explain, plain_text=last.plain_text)
    request.session_id = last.session_id or uuid.uuid4().hex
    request.MergeFrom(ask)
    check_request(request)
    return request


async def converse(
    conversations: Conversations, events: AsyncIterable[ConverseRequest]
) -> AsyncIterator[ConverseResponse]:
    """A bad event gets an error, and does not end the call."""
    last, silences = AskRequest(), 0
    async for event in events:
        response = ConverseResponse(request_id=event.ask.request_id)
        try:
            last = _completed(event.ask, last)
            message = _message(event)
            reply = await conversations.take_turn(last, message)
        except (InvalidRequestError, UnavailableError) as error:
            response.error = str(error)
        else:
            silences = 0 if message.readings else silences + 1
            response.reply.CopyFrom(reply.response)
            response.heard, response.silences = reply.heard, silences
        yield response
