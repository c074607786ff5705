"""Hashes passwords with Argon2id, off the event loop."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from argon2.profiles import RFC_9106_LOW_MEMORY

from botmux.errors import InvalidRequestError
from botmux.messages import tr

MIN_LENGTH, MAX_LENGTH = 12, 256
_FEWEST_KINDS = 5
_HASHER = PasswordHasher.from_parameters(RFC_9106_LOW_MEMORY)
# A hash takes 64 MB, so one runs at a time.
_THREAD = ThreadPoolExecutor(1, "argon2")


def _normal(password: str) -> str:
    """A Chinese keyboard may type the same letters at full width."""
    return unicodedata.normalize("NFKC", password)


def _matches(stored: str, password: str) -> bool:
    if not stored:
        _HASHER.hash(password)  # The same work, so that the time taken does not tell which names exist.
        return False
    try:
        return _HASHER.verify(stored, password)
    except VerifyMismatchError:
        return False


async def matches(stored: str, password: str) -> bool:
    """`stored` is a hash, or is empty if there is no such account."""
    return await asyncio.wrap_future(_THREAD.submit(_matches, stored, _normal(password[: MAX_LENGTH + 1])))


async def hashed(password: str, name: str) -> str:
    """Of a new password for the account `name`. A weak one is refused."""
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise InvalidRequestError(tr("a password has {least} to {most} characters.", least=MIN_LENGTH, most=MAX_LENGTH))
    if len(set(_normal(password).casefold().replace(_normal(name).casefold(), " "))) < _FEWEST_KINDS:
        raise InvalidRequestError(tr("that password is too easy to guess. A few unrelated words make a good one."))
    return await asyncio.wrap_future(_THREAD.submit(_HASHER.hash, _normal(password)))
