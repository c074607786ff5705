"""Refuses a request that is larger than any real one."""

from collections.abc import Mapping

from botmux.errors import InvalidRequestError
from botmux.time_zones import time_zone
from botmux.v1.router_pb2 import AskRequest
from botmux.v1.session_pb2 import Session

MAX_TEXT = 2000
MAX_ID = 128
MAX_PAIRS = 32
MAX_PAIR_TEXT = 256


def check_request(request: AskRequest) -> None:
    if len(request.text) > MAX_TEXT:
        raise InvalidRequestError(f"text is over the limit of {MAX_TEXT} characters")
    if len(request.session_id) > MAX_ID or len(request.request_id) > MAX_ID:
        raise InvalidRequestError(f"session_id or request_id is over the limit of {MAX_ID} characters")
    _check_pairs("metadata", request.metadata)
    _check_pairs("known_slots", request.known_slots)
    if request.time_zone:
        try:
            time_zone(request.time_zone)
        except ValueError as error:
            raise InvalidRequestError(str(error)) from None


def check_options(session: Session) -> None:
    """A session gathers known slots over its turns."""
    _check_pairs("known_slots", session.known_slots)


def _check_pairs(name: str, pairs: Mapping[str, str]) -> None:
    if pairs and (len(pairs) > MAX_PAIRS or any(len(part) > MAX_PAIR_TEXT for pair in pairs.items() for part in pair)):
        raise InvalidRequestError(f"{name} is over the limit of {MAX_PAIRS} pairs of {MAX_PAIR_TEXT} characters")
