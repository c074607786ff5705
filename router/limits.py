"""Refuses a request that is larger than any real one."""

from botmux.errors import InvalidRequestError
from botmux.v1.router_pb2 import AskRequest

MAX_TEXT = 2000
MAX_ID = 128
MAX_PAIRS = 32
MAX_PAIR_TEXT = 256


def check_request(request: AskRequest) -> None:
    if len(request.text) > MAX_TEXT:
        raise InvalidRequestError(f"text is over the limit of {MAX_TEXT} characters")
    if len(request.session_id) > MAX_ID or len(request.request_id) > MAX_ID:
        raise InvalidRequestError(f"session_id or request_id is over the limit of {MAX_ID} characters")
    pairs = request.metadata
    if pairs and (len(pairs) > MAX_PAIRS or any(len(part) > MAX_PAIR_TEXT for pair in pairs.items() for part in pair)):
        raise InvalidRequestError(f"metadata is over the limit of {MAX_PAIRS} pairs of {MAX_PAIR_TEXT} characters")
