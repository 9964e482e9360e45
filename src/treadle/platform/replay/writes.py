"""Whether a replay made the recorded writes, in the recorded order."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from treadle.platform.replay.differences import Difference, marked
from treadle.platform.replay.tape import Tape, lineage
from treadle.platform.replay.test_file import Call, Step

_ITEM = re.compile(r"\[\d+\]")


def changed_writes(played: Sequence[Step], tape: Tape) -> Iterator[Difference]:
    """Those that were not made, or were made the other way round."""
    ends = {step.step: at for at, step in enumerate(played)}
    made = []
    for entry in (each for each in tape.entries if each.call.write):
        if entry.used_by is None:
            yield Difference(
                entry.step, f"This write ({entry.call.name}) is no longer made.", marked("-", entry.call.request)
            )
        elif not _is_claim(entry.call):
            made.append(_Write(ends.get(entry.used_by, len(ends)), entry.turn, entry.used_by, entry.step))
    rivals: dict[str, dict[str, list[_Write]]] = defaultdict(lambda: defaultdict(list))
    for write in sorted(made):
        for among, part in _parts(write):
            rivals[among][part].append(write)
    for parts in rivals.values():
        yield from _swapped(list(parts.values()))


class _Write(NamedTuple):
    at: int
    turn: int
    step: str
    recorded_step: str


def _is_claim(call: Call) -> bool:
    """It takes effect when the run ends, wherever it was made."""
    return call.write == "state" and isinstance(call.request, dict) and "claim" in call.request


def _parts(write: _Write) -> Iterator[tuple[str, str]]:
    """Each step that holds the write, with its scope; and each item that has moved, with its loop.

    Items that keep their places may end in any order, since that is only the loop's concurrency.
    """
    steps, items = lineage(write.step), _ITEM.findall(write.step)
    yield "", steps[0]
    for around, step, item, was in zip_longest(steps[:-1], steps[1:], items, _ITEM.findall(write.recorded_step)):
        if around:
            yield around + item, step
            if item != was:
                yield around, item


def _swapped(parts: list[list[_Write]]) -> Iterator[Difference]:
    """Parts that came wholly before another, and now come wholly after it. They are in the order of their starts."""
    by_end, latest = deque(sorted(parts, key=lambda part: part[-1].at)), (-1, "")
    for part in parts:
        while by_end[0][-1].at < part[0].at:
            latest = max(latest, min((each.turn, each.step) for each in by_end.popleft()))
        if latest[0] > max(each.turn for each in part):
            summary = f"Its write now comes after that of '{latest[1]}'. It was recorded before it."
            yield Difference(part[0].step, summary)
