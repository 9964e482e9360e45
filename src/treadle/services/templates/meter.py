"""What one render may spend. No signal or thread interrupts it: each operation reports here."""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from itertools import chain
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from treadle import limits
from treadle.sdk.errors import BlockError
from treadle.services import decimals

T = TypeVar("T")

CONTAINERS = (list, tuple, dict, range)
_MEMBER_SIZE = 8
_WORTH_REMEMBERING = 200


class Extent(NamedTuple):
    """Of a container written out in full. One that holds another twice is cheap to make, but not to print."""

    size: int
    depth: int


class Meter:
    def __init__(self) -> None:
        self.deadline = monotonic() + limits.TEMPLATE_SECONDS
        self.allowance = limits.TEMPLATE_WORKING_CHARACTERS
        # Each container is kept, so that its id stays its own.
        self.extents: dict[int, tuple[object, Extent]] = {}

    def __enter__(self) -> "Meter":
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)


_current: ContextVar[Meter] = ContextVar("meter")


def spend(size: int = 0) -> None:
    """Check the time, and count memory that was allocated."""
    meter = _current.get()
    meter.allowance -= size
    if meter.allowance < 0:
        raise BlockError(
            f"It made over {limits.TEMPLATE_WORKING_CHARACTERS:,} characters along the way, which is the limit. "
            "Print in the loop or use `join`, instead of adding to a value again and again."
        )
    if monotonic() > meter.deadline:
        raise too_slow()


def too_slow() -> BlockError:
    return BlockError(
        f"It needs longer than the limit of {limits.TEMPLATE_SECONDS:g} seconds. Give it less data or fewer loops."
    )


def timed(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        spend()
        yield item


def check_text(length: int) -> None:
    if length > limits.TEMPLATE_CHARACTERS:
        raise BlockError(
            f"Its text would pass the limit of {limits.TEMPLATE_CHARACTERS:,} characters. Give it less data."
        )


def check_items(count: int) -> None:
    if count > limits.LIST_ITEMS:
        raise BlockError(f"A list would pass the limit of {limits.LIST_ITEMS:,} items. Give it less data.")


def check_size(size: int) -> None:
    if size > limits.VALUE_BYTES:
        raise BlockError(f"A value would pass the limit of {limits.VALUE_BYTES:,} bytes. Give it less data.")


def made(value: T) -> T:
    """Account for a new value."""
    if isinstance(value, str):
        check_text(len(value))
        spend(len(value))
    elif isinstance(value, CONTAINERS):
        check_items(len(value))
        _extent(value)
    elif isinstance(value, int):
        decimals.within_limit(value)
    return value


def size_of(value: object) -> int:
    if isinstance(value, CONTAINERS):
        return _extent(value).size
    return len(value) if isinstance(value, str) else _MEMBER_SIZE


def joined(first: Any, second: Any) -> Any:
    """Two lists as one, without measuring their members again."""
    check_items(len(first) + len(second))
    one, other = _extent(first), _extent(second)
    spend(_MEMBER_SIZE * (len(first) + len(second)))
    both = first + second
    _record(both, Extent(one.size + other.size, max(one.depth, other.depth)))
    return both


def _extent(container: Any) -> Extent:
    if known := _current.get().extents.get(id(container)):
        spend()
        return known[1]
    size, depth = _MEMBER_SIZE * len(container), 0
    spend(size)
    for member in chain(container, container.values()) if isinstance(container, dict) else container:
        if isinstance(member, str):
            size += len(member)
        elif isinstance(member, int):
            size += member.bit_length() // 3
        elif isinstance(member, float):
            size += _MEMBER_SIZE
        elif isinstance(member, CONTAINERS):
            inner = _extent(member)
            size, depth = size + inner.size, max(depth, inner.depth)
    return _record(container, Extent(size, depth + 1))


def _record(container: object, extent: Extent) -> Extent:
    check_size(extent.size)
    if extent.depth > limits.DOCUMENT_DEPTH:
        raise BlockError(f"A value is nested deeper than the limit of {limits.DOCUMENT_DEPTH} levels.")
    if extent.size > _WORTH_REMEMBERING:
        _current.get().extents[id(container)] = container, extent
    return extent


def concatenate(pieces: Iterable[str]) -> str:
    """Join text, and stop at the piece that would make it too long."""
    kept, length = [], 0
    for piece in pieces:
        length += len(piece)
        check_text(length)
        spend(len(piece))
        kept.append(piece)
    return "".join(kept)
