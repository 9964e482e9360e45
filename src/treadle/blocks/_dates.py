"""Reads dates and times as people write them. It never guesses, and takes nothing from today's date."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Literal, TypeAlias

from treadle.graph.values import preview
from treadle.sdk import BlockError

Order: TypeAlias = Literal["day_first", "month_first", "year_first"]

_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{1,4})(\. ?|[-/ ])(\d{1,2})\2(\d{1,4})(?![\d:])")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_UNIX_TIME = re.compile(r"(?P<seconds>\d{9,10}(\.\d+)?)|\d{13}")
# Only abbreviations with one common meaning: CST, IST and BST have several.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_LONGEST = 200


def read_time(text: str, order: Order | None = None) -> date | datetime:
    """A `date` if the text has no time of day."""
    text = text.strip()
    for kind in (date, datetime):
        # `fromisoformat` takes any character between date and time, so it would misread a run of digits.
        with suppress(ValueError):
            if len(text) == 8 or not text.replace(".", "").isdigit():
                return kind.fromisoformat(text)
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1 if unix["seconds"] else 1000), UTC)
    numeric = _NUMERIC_DATE.search(text[:_LONGEST])
    if len(text) > _LONGEST or not (numeric or _MONTH_NAME.search(text)):
        raise _unreadable(text)
    if numeric and not _MONTH_NAME.search(text):
        day = _numeric_date(text, numeric[1], numeric[3], numeric[4], order)
        return _read_words(f"{text[: numeric.start()]}{day}{text[numeric.end() :]}", text, year_first=True)
    return _read_words(text, text, year_first=order == "year_first")


def _numeric_date(text: str, first: str, second: str, third: str, order: Order | None) -> date:
    readings = {
        "day_first": (third, second, first),
        "month_first": (third, first, second),
        "year_first": (first, second, third),
    }
    order = "year_first" if len(first) == 4 else order
    dates = set()
    for year, month, day in [readings[order]] if order else readings.values():
        with suppress(ValueError):
            if len(year) in (2, 4) and len(day) <= 2:
                dates.add(date(_full_year(int(year)) if len(year) == 2 else int(year), int(month), int(day)))
    if len(dates) > 1:
        raise BlockError(
            f"{preview(text)} could be {' or '.join(map(str, sorted(dates)))}. "
            "Set `order` on time.parse to day_first, month_first or year_first.",
            permanent=True,
        )
    if not dates:
        raise BlockError(f"{preview(text)} is not a real date{f' in the order {order}' * bool(order)}.", permanent=True)
    return dates.pop()


def _full_year(two_digits: int) -> int:
    return two_digits + (1900 if two_digits >= 69 else 2000)


def _read_words(text: str, original: str, *, year_first: bool) -> date | datetime:
    from dateutil import parser

    class FixedCentury(parser.parserinfo):
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified or year > 99 else _full_year(year)

    # dateutil reads GMT+3 as POSIX does, three hours behind.
    text = re.sub(r"(?i)(?:GMT|UTC) ?(?=[-+]\d)|\([A-Za-z ]+\)$", "", text)
    try:
        # A part that the text lacks shows as a difference between the two readings.
        one, other = (
            parser.parse(text, FixedCentury(yearfirst=year_first), default=default, tzinfos=_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
    except (ValueError, ArithmeticError):
        raise _unreadable(original) from None
    if missing := [part for part in ("year", "month", "day") if getattr(one, part) != getattr(other, part)]:
        raise BlockError(f"{preview(original)} has no {' or '.join(missing)}. Give a whole date.", permanent=True)
    return one if one.hour == other.hour else one.date()


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is not None and name not in _ZONE_HOURS:
        raise BlockError(
            f"{name} does not say which time zone is meant. Write an offset such as +02:00, or leave it out and set "
            "`timezone`.",
            permanent=True,
        )
    return None if name is None else timezone(timedelta(hours=_ZONE_HOURS[name]))


def _unreadable(text: str) -> BlockError:
    return BlockError(
        f"{preview(text)} is not a whole date. Write it like 2024-03-31 or 31 March 2024 14:30, or set `format` on "
        "time.parse.",
        permanent=True,
    )
