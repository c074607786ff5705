"""Refuses a request that is larger than any real one."""

from collections.abc import Mapping

from botmux.errors import InvalidRequestError
from botmux.language.folding import fold
from botmux.language.values.time_zones import time_zone
from botmux.messages import tr
from botmux.v1.router_pb2 import AskRequest

MAX_TEXT = 2000
MAX_ID = 128
MAX_PAIRS = 32
MAX_PAIR_TEXT = 256
MAX_SUGGESTIONS = 20
_FOLDING_ALLOWANCE = 2


def check_request(request: AskRequest) -> None:
    check_text(request.text)
    check_ids(session_id=request.session_id, request_id=request.request_id, user_id=request.user_id)
    check_ids(reply_to=request.reply_to)
    check_pairs("metadata", request.metadata)
    check_pairs("known_slots", request.known_slots)
    if request.time_zone:
        try:
            time_zone(request.time_zone)
        except ValueError as error:
            raise InvalidRequestError(str(error)) from None


def is_over(text: str, limit: int) -> bool:
    """Work grows with the folded text, and one ligature folds to as many as 18 characters."""
    return len(text) > limit or (not text.isascii() and len(fold(text)) > _FOLDING_ALLOWANCE * limit)


def check_text(text: str) -> None:
    if is_over(text, MAX_TEXT):
        raise InvalidRequestError(tr("text is over the limit of {limit} characters", limit=MAX_TEXT))


def check_ids(**ids: str) -> None:
    for name, value in ids.items():
        if len(value) > MAX_ID or "\0" in value:
            raise InvalidRequestError(
                tr("{name} is over the limit of {limit} characters, or holds a NUL", name=name, limit=MAX_ID)
            )


def check_named(**ids: str) -> None:
    check_ids(**ids)
    for name, value in ids.items():
        if not value:
            raise InvalidRequestError(tr("{name} is empty", name=name))


def check_pairs(name: str, pairs: Mapping[str, str]) -> None:
    if pairs and (len(pairs) > MAX_PAIRS or any(is_over(part, MAX_PAIR_TEXT) for part in (*pairs, *pairs.values()))):
        raise InvalidRequestError(
            tr(
                "{name} is over the limit of {limit} pairs of {max_pair_text} characters",
                name=name,
                limit=MAX_PAIRS,
                max_pair_text=MAX_PAIR_TEXT,
            )
        )
