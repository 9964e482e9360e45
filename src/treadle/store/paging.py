"""Pages of a list. A cursor is the sort key of the last row, so a page costs the same however far in it is."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic_core import from_json, to_json
from sqlalchemy import ColumnElement, Connection, Select, literal, tuple_

from treadle.errors import InputError

Item = TypeVar("Item")


@dataclass(frozen=True)
class Paging:
    limit: int = 50
    cursor: str | None = None


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    next_cursor: str | None
    """Null on the last page."""


def read_page(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    order: Sequence[ColumnElement[Any]],
    paging: Paging,
    make: Callable[[Any], Item],
    *,
    descending: bool = True,
) -> Page[Item]:
    """`order` must be unique as a whole, and among the query's columns."""
    if paging.cursor:
        key, last = tuple_(*order), tuple_(*_decode(paging.cursor, order))
        query = query.where(key < last if descending else key > last)
    query = query.order_by(*(column.desc() if descending else column for column in order))
    rows = connection.execute(query.limit(paging.limit + 1)).all()
    cursor = None
    if len(rows) > paging.limit:
        cursor = base64.urlsafe_b64encode(to_json([rows[-2]._mapping[column] for column in order])).decode().rstrip("=")
    return Page([make(row) for row in rows[: paging.limit]], cursor)


def _decode(cursor: str, order: Sequence[ColumnElement[Any]]) -> list[ColumnElement[Any]]:
    try:
        pairs = list(zip(from_json(base64.urlsafe_b64decode(f"{cursor}=="), allow_inf_nan=False), order, strict=True))
        if all(type(value) is column.type.python_type and _fits(value) for value, column in pairs):
            return [literal(value, column.type) for value, column in pairs]
    except (ValueError, TypeError):
        pass
    raise InputError("The cursor is not one that this list gave.")


def _fits(value: Any) -> bool:
    return not isinstance(value, int) or abs(value) < 2**63
