"""A run as a tree, a level at a time: a scope holds steps, and a loop's or nested agent's step holds scopes.

The database adds up what lies below each entry, and no value is read.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Integer, Text, and_, case, cast, func, literal_column, or_, select

from treadle.engine.run_state import step_path
from treadle.errors import InputError
from treadle.platform.home import Home
from treadle.platform.step_values import split_step_path
from treadle.sdk.services import NANOS
from treadle.store import runs as stored
from treadle.store.inbox import is_pending
from treadle.store.paging import Page, Paging
from treadle.store.runs import UNFINISHED, RunRow
from treadle.store.tables.runs import journal, reviews

EntryStatus: TypeAlias = Literal["running", "waiting", "succeeded", "failed", "handled", "skipped", "cancelled"]

_ENDS = journal.c.kind.in_(("step", "failure"))
_FAILS = and_(_ENDS, journal.c.data.contains('"error":'))
_TOTALS = (
    func.min(journal.c.seq).label("first"),
    func.min(journal.c.at).label("since"),
    func.max(journal.c.at).label("until"),
    func.sum(journal.c.cost).label("cost"),
)


@dataclass
class TimelineEntry:
    """A step, or one scope of a step."""

    path: str
    """A step's is its scope and `/node:firing:`. With an index after it, that is the path of one of its scopes."""
    node: str
    firing: int | None
    """Null if it was skipped."""
    index: int | None
    """Null for a step."""
    status: EntryStatus
    started_at: float
    ended_at: float
    """If it has not ended, when it last did something."""
    cost_usd: float = 0
    """With all that it holds."""
    holds: int = 0
    """How many scopes a step has begun, or how many steps a scope has ended."""
    failures: int = 0
    """Steps inside it that failed, handled or not, and that no retry has mended."""
    error: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0


def timeline(home: Home, owner: str, run_id: str, under: str, paging: Paging, only_failed: bool) -> Page[TimelineEntry]:
    with home.database.read() as connection:
        level = _Level(connection, stored.find_run(connection, owner, run_id), under, paging, only_failed)
        return level.scopes() if under.endswith(":") else level.steps()


class _Level:
    def __init__(self, connection: Connection, row: RunRow, under: str, paging: Paging, only_failed: bool) -> None:
        self._connection, self._row, self._under = connection, row, under
        self._limit, self._only_failed = paging.limit, only_failed
        cursor = paging.cursor or "0"
        if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
            raise InputError("The cursor is not one that this list gave.")
        self._start = int(cursor)
        self._prefix = under if under.endswith(":") else f"{under}/"
        # Not LIKE, which ignores letter case in SQLite.
        self._is_below = func.substr(journal.c.scope, 1, len(self._prefix)) == self._prefix
        self._failures = self._by_entry(self._failed_steps())
        asked = select(reviews.c.seq).where(reviews.c.run_id == row.id, is_pending())
        self._asking = self._by_entry(self._rows(_steps_where(journal.c.seq.in_(asked))))

    def steps(self) -> Page[TimelineEntry]:
        """In the order in which they were first journalled, and then the skipped nodes."""
        ending = func.max(case((_ENDS, journal.c.seq))).label("ending")
        query = select(journal.c.node, journal.c.firing, *_TOTALS, ending, func.max(journal.c.seq).label("last"))
        query = query.where(journal.c.scope == self._under, journal.c.node.is_not(None))
        rows = self._rows(query.group_by(journal.c.node, journal.c.firing))
        own = {step_path(self._under, each.node, each.firing): each for each in rows}
        inner = self._scopes_by_step()
        places = {path: each.first for path, each in own.items()}
        places |= {path: min(each.first, places.get(path, each.first)) for path, each in inner.items()}
        if self._only_failed:
            lost = {path for path, each in inner.items() if each.summaries < each.scopes and _has_ended(own.get(path))}
            places = {path: place for path, place in places.items() if path in self._failures or path in lost}
        skipped = {} if self._only_failed else self._skipped()
        places |= {path: self._row.last_seq + number for number, path in enumerate(skipped, 1)}
        paths, cursor = self._page(sorted((place, path) for path, place in places.items()))
        data = self._data([own[path].ending for path in paths if path in own])
        return Page(
            [skipped.get(path) or self._step(path, own.get(path), inner.get(path), data) for path in paths], cursor
        )

    def _step(self, path: str, own: Any, inner: Any, data: dict[int, Any]) -> TimelineEntry:
        _, node, firing = split_step_path(path)
        parts = [each for each in (own, inner) if each]
        # A failure with something after it, in the step or below, is being retried.
        ending = data[own.ending] if _has_ended(own) and own.until >= (inner or own).until else None
        since, until = min(each.since for each in parts), max(each.until for each in parts)
        entry = TimelineEntry(path, node, firing, None, self._unended(path), since, until)
        entry.cost_usd, entry.holds = int(sum(each.cost for each in parts)) / NANOS, inner.scopes if inner else 0
        entry.failures = sum(each.scope != self._under for each in self._failures.get(path, ()))
        if ending is not None:
            entry.error, entry.started_at = ending.get("error"), min(since, ending.get("started", since))
            entry.status = "succeeded" if entry.error is None else "handled" if "pins" in ending else "failed"
            entry.input_tokens, entry.output_tokens = ending.get("input_tokens", 0), ending.get("output_tokens", 0)
        return entry

    def _scopes_by_step(self) -> dict[str, Any]:
        scope = self._next_segment()
        step = func.rtrim(scope, "0123456789").label("step")
        counts = func.count(scope.distinct()).label("scopes"), func.count(self._own_summary()).label("summaries")
        query = select(step, *_TOTALS, *counts).where(self._is_below).group_by(literal_column("step"))
        return {self._prefix + each.step: each for each in self._rows(query)}

    def _skipped(self) -> dict[str, TimelineEntry]:
        is_summary = and_(journal.c.kind == "summary", journal.c.scope == self._under)
        is_final = journal.c.seq == (0 if self._row.status in UNFINISHED else self._row.status_seq or 0)
        entries = {}
        for at, data in self._rows(select(journal.c.at, journal.c.data).where(is_summary if self._under else is_final)):
            for node, pin in from_json(data).get("skipped", {}).items():
                path, why = step_path(self._under, node, 0), f"Nothing came on '{pin}'."
                entries[path] = TimelineEntry(path, node, None, None, "skipped", at, at, error=why)
        return entries

    def scopes(self) -> Page[TimelineEntry]:
        """By index. One that has journalled nothing yet is not among them."""
        outer, node, firing = split_step_path(self._under)
        its_own = journal.c.scope == outer, journal.c.node == node, journal.c.firing == firing
        [(step_ended,)] = self._rows(select(func.coalesce(func.max(journal.c.seq), 0)).where(*its_own, _ENDS))
        index = cast(self._next_segment(), Integer).label("item")
        query = select(
            index,
            *_TOTALS,
            func.max(journal.c.seq).label("last"),
            func.min(case((_ENDS, journal.c.seq))).label("opening"),
            func.count(case((and_(journal.c.kind == "step", self._is_next()), 1))).label("steps"),
            func.count(self._own_summary()).label("summaries"),
        )
        query = query.where(self._is_below).group_by(literal_column("item")).order_by(literal_column("item"))
        rows = self._rows(query) if self._only_failed else self._rows(self._only_page(query, index))

        def is_lost(row: Any) -> bool:
            """Its step ended without it, as when it lacked an output."""
            return bool(not row.summaries and row.last < step_ended)

        if self._only_failed:
            rows = [each for each in rows if f"{self._under}{each.item}" in self._failures or is_lost(each)]
        rows, cursor = self._page([(each.item, each) for each in rows])
        paths = [f"{self._under}{each.item}" for each in rows]
        failed = {path: [each for each in self._failures.get(path, ()) if each.scope == path] for path in paths}
        causes = {path: next((each.seq for each in steps if each.unhandled), None) for path, steps in failed.items()}
        data, entries = self._data([*(each.opening for each in rows), *causes.values()]), []
        for path, row in zip(paths, rows, strict=True):
            since = min(row.since, data.get(row.opening, {}).get("started", row.since))
            entry = TimelineEntry(path, node, firing, row.item, self._unended(path), since, row.until)
            entry.cost_usd, entry.failures = int(row.cost) / NANOS, len(self._failures.get(path, ()))
            entry.holds = row.steps + sum(each.unhandled for each in failed[path])
            if row.summaries:
                entry.status = "succeeded"
            elif (cause := causes[path]) or is_lost(row):
                entry.status, entry.error = "failed", data[cause]["error"] if cause else "It ended without its result."
            entries.append(entry)
        return Page(entries, cursor)

    def _only_page(self, query: Any, index: ColumnElement[int]) -> Any:
        # PostgreSQL may test conditions in any order, and only a scope below this step ends in a number.
        return query.where(case((self._is_below, index), else_=-1) >= self._start).limit(self._limit + 1)

    def _failed_steps(self) -> list[Any]:
        """Those, here or below, whose last record tells of a failure."""
        is_here = or_(self._is_below, journal.c.scope == self._under)
        troubled = select(journal.c.scope).where(journal.c.run_id == self._row.id, _FAILS, is_here).correlate(None)
        last = func.max(journal.c.seq)
        unhandled = func.count(case((journal.c.kind == "step", 1))) == 0
        query = _steps_where(journal.c.scope.in_(troubled)).add_columns(last.label("seq"), unhandled.label("unhandled"))
        return self._rows(query.having(last == func.max(case((_FAILS, journal.c.seq)))).order_by(last))

    def _by_entry(self, steps: list[Any]) -> dict[str, list[Any]]:
        """Each step under the path of the entry of this level that it is, or lies in."""
        grouped: dict[str, list[Any]] = {}
        for step in steps:
            if (path := step_path(step.scope, step.node, step.firing)).startswith(self._prefix):
                segment = path.removeprefix(self._prefix).partition("/")[0]
                entry = segment if self._under.endswith(":") else segment.rstrip("0123456789")
                grouped.setdefault(self._prefix + entry, []).append(step)
        return grouped

    def _unended(self, path: str) -> EntryStatus:
        if self._row.status not in UNFINISHED:
            return "cancelled"
        return "waiting" if path in self._asking or self._row.status == "waiting" else "running"

    def _page(self, placed: list[tuple[int, Any]]) -> tuple[list[Any], str | None]:
        rest = [each for each in placed if each[0] >= self._start]
        return [item for _, item in rest[: self._limit]], str(rest[self._limit][0]) if rest[self._limit :] else None

    def _rest(self) -> ColumnElement[str]:
        return func.substr(journal.c.scope, len(self._prefix) + 1, type_=Text)

    def _slash_in(self, text: ColumnElement[str]) -> ColumnElement[int]:
        return (func.instr if self._connection.dialect.name == "sqlite" else func.strpos)(text, "/", type_=Integer)

    def _next_segment(self) -> ColumnElement[str]:
        return func.substr(self._rest(), 1, self._slash_in(self._rest() + "/") - 1, type_=Text)

    def _is_next(self) -> ColumnElement[bool]:
        return self._slash_in(self._rest()) == 0

    def _own_summary(self) -> ColumnElement[int]:
        return case((and_(journal.c.kind == "summary", self._is_next()), 1))

    def _data(self, seqs: list[int | None]) -> dict[int, Any]:
        query = select(journal.c.seq, journal.c.data).where(journal.c.seq.in_(list(filter(None, seqs))))
        return {seq: from_json(data) for seq, data in self._rows(query)}

    def _rows(self, query: Any) -> list[Any]:
        return list(self._connection.execute(query.where(journal.c.run_id == self._row.id)))


def _steps_where(condition: ColumnElement[bool]) -> Any:
    step = journal.c.scope, journal.c.node, journal.c.firing
    return select(*step).where(condition, journal.c.node.is_not(None)).group_by(*step)


def _has_ended(own: Any) -> bool:
    return own is not None and own.ending == own.last
