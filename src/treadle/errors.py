"""Errors that are meant for a person: each is shown as its message, with no traceback."""

import difflib
from collections.abc import Iterable


class TreadleError(Exception):
    """The base of every error that Treadle raises on purpose."""


class InputError(TreadleError):
    """What the caller gave cannot be used. Nothing ran."""


class NotFound(InputError):
    """There is no such thing, or it is another user's."""


class Conflict(InputError):
    """The request does not fit the present state, such as resuming a run that another process holds."""


class Unauthenticated(InputError):
    """The caller has not shown who they are."""


class Forbidden(InputError):
    """The caller may know of the thing, but may not do this to it."""


class TooLarge(InputError):
    """Past a stated limit of size."""


class TooMany(InputError):
    """Past a stated limit of rate."""

    def __init__(self, message: str, *, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no choice is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold()[:200], by_folded, n=1)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""
