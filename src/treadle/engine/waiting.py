"""How a step, and so a scope and a run, is set aside until a person answers or a time comes."""

import random
from collections.abc import Collection, Iterable

LONGEST_BACKOFF = 300


class Suspended(BaseException):
    """Unwinds a step, which will start again from its top. Not an Exception, so that a block does not catch it."""

    def __init__(
        self, reviews: frozenset[str] = frozenset(), until: float | None = None, deadline: float | None = None
    ) -> None:
        self.reviews = reviews
        self.until = until
        """When the earliest sleep ends."""
        self.deadline = deadline
        """When the earliest review expires."""

    @classmethod
    def for_all(cls, waits: Collection["Suspended"]) -> "Suspended":
        reviews = frozenset().union(*(each.reviews for each in waits))
        return cls(reviews, earliest(each.until for each in waits), earliest(each.deadline for each in waits))

    @property
    def wake_at(self) -> float | None:
        return earliest([self.until, self.deadline])


def earliest(times: Iterable[float | None]) -> float | None:
    return min((each for each in times if each is not None), default=None)


def backoff(failures: int, delay: float, retry_after: float | None) -> float:
    """Seconds before the next attempt: doubling, with jitter, and never sooner than the other side asked."""
    doubled = min(delay * 2.0 ** (failures - 1), max(delay, LONGEST_BACKOFF))
    return max(doubled * random.uniform(1, 1.25), retry_after or 0)
