"""Errors that the user can mend. The CLI prints them without a traceback."""

import sys
from dataclasses import dataclass
from typing import Literal

from botmux.messages import Lazy, labelled, tr


class BotmuxError(Exception):
    """Something is wrong with what botmux was given. The message, from `botmux.messages.tr`, says what to do."""


@dataclass(frozen=True, slots=True)
class Place:
    """Where something stands in a bot folder."""

    file: str
    number: int = 0
    unit: Literal["row", "line"] = "row"
    sheet: str = ""

    def __str__(self) -> str:
        file, sheet, number = self.file, self.sheet, self.number
        if not number:
            return tr("{file}, sheet {sheet}", file=file, sheet=sheet) if sheet else file
        if sheet:
            return tr("{file}, sheet {sheet}, row {number}", file=file, sheet=sheet, number=number)
        if self.unit == "line":
            return tr("{file}, line {number}", file=file, number=number)
        return tr("{file}, row {number}", file=file, number=number)


class ContentError(BotmuxError):
    """A fault in a file of the bot folder."""

    def __init__(self, place: Place | str, problem: str | Lazy) -> None:
        super().__init__(labelled(place, problem))


class InvalidRequestError(BotmuxError):
    """A request that breaks a limit or contradicts an earlier one."""


class UnavailableError(BotmuxError):
    """A bot or a store did not answer."""


class NotFoundError(BotmuxError):
    """A request names something that is not there."""


class UnauthenticatedError(BotmuxError):
    """A request with no key, or with one that is not known."""


class ForbiddenError(BotmuxError):
    """A request that its key does not allow."""


class BusyError(BotmuxError):
    """A request past the rate limit, or past what the service can take. Nothing was done."""


def warn(line: str) -> None:
    """For a command: a fault that does not stop it."""
    print(tr("warning: {line}", line=line), file=sys.stderr)
