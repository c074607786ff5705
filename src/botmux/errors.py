"""Errors that the user can mend. The CLI prints them without a traceback."""

from dataclasses import dataclass


class BotmuxError(Exception):
    """Something is wrong with what botmux was given. The message says what to do."""


@dataclass(frozen=True, slots=True)
class Place:
    """Where something stands in a bot folder."""

    file: str
    number: int = 0
    unit: str = "row"
    sheet: str = ""

    def __str__(self) -> str:
        sheet = f", sheet {self.sheet}" if self.sheet else ""
        number = f", {self.unit} {self.number}" if self.number else ""
        return self.file + sheet + number


class ContentError(BotmuxError):
    """A fault in a file of the bot folder."""

    def __init__(self, place: Place | str, problem: str) -> None:
        super().__init__(f"{place}: {problem}")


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
