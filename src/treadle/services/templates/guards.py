"""Checks made before a filter, method or operator that could use far more memory or time than its input's size.

Each takes the arguments of what it guards. Whatever has no guard is checked afterwards, by `meter.made`.
"""

import re
from collections.abc import Callable
from typing import Any

from treadle.services import decimals
from treadle.services.templates import meter

_MOST_STEPS = 2_000_000_000
"""Character comparisons or copies in one call that cannot be interrupted."""
_LONG_RUN = re.compile(r"\s{50,}|\S{50,}", re.ASCII)


def operation(operator: str, left: Any, right: Any) -> None:
    if operator == "*":
        for repeated, times in ((left, right), (right, left)):
            if isinstance(times, int) and isinstance(repeated, str):
                meter.check_text(len(repeated) * times)
            elif isinstance(times, int) and isinstance(repeated, list | tuple):
                meter.check_items(len(repeated) * times)
                meter.check_size(meter.size_of(repeated) * times)
    elif operator == "+" and isinstance(left, str) and isinstance(right, str):
        meter.check_text(len(left) + len(right))
    elif operator == "**" and isinstance(left, int) and isinstance(right, int) and right > 0:
        decimals.check_power(left, right)


def _steps(count: int) -> None:
    if count > _MOST_STEPS:
        raise meter.too_slow()


def _pad(text: str, width: int = 0, fill: str = " ") -> None:
    meter.check_text(width)


def _replace(text: str, old: str, new: str, count: int | None = None) -> None:
    found = text.count(old)
    meter.check_text(len(text) + (found if count is None or count < 0 else min(found, count)) * (len(new) - len(old)))


def _expand_tabs(text: str, tabsize: int = 8) -> None:
    meter.check_text(len(text) + text.count("\t") * tabsize)


def _strip(text: str, chars: str | None = None) -> None:
    _steps(len(text) * len(chars or ""))


def _search_backwards(text: str, sep: str | None = None, *_: int, maxsplit: int = -1) -> None:
    _steps(len(text) * len(sep or ""))


def _indent(text: str, width: int | str = 4, first: bool = False, blank: bool = False) -> None:
    meter.check_text(len(text) + (len(text.splitlines()) + 1) * (len(width) if isinstance(width, str) else width))


def _wrap(
    text: str,
    width: int = 79,
    break_long_words: bool = True,
    wrapstring: str | None = None,
    break_on_hyphens: bool = True,
) -> None:
    lines = 2 * len(text) // max(int(width), 1) + len(text.splitlines())
    meter.check_items(lines)
    meter.check_text(len(text) + lines * len(wrapstring or "\n"))
    # The rest of a long word or gap is copied once for each line that it fills.
    _steps(sum(len(run[0]) ** 2 for run in _LONG_RUN.finditer(text)) // max(int(width), 1))


def _batch(items: Any, linecount: int, fill_with: Any = None) -> None:
    if fill_with is not None:
        meter.check_items(linecount)


def _slice(items: Any, slices: int, fill_with: Any = None) -> None:
    meter.check_items(slices)


def _round(number: Any, precision: int = 0, method: str = "common") -> None:
    decimals.check_power(10, abs(precision))
    if method != "common" and isinstance(number, str | list | tuple):
        # Jinja would repeat it 10 ** precision times.
        raise TypeError("only a number can be rounded up or down. Turn text into one with `| float`")


def _json(value: Any, indent: int | str | None = None) -> None:
    meter.check_text(meter.size_of(value) // 4)
    if indent:
        width = len(indent) if isinstance(indent, str) else indent
        meter.check_text(width)
        meter.check_text(width * _indents(value, 1))


def _indents(value: Any, depth: int) -> int:
    if not isinstance(value, meter.CONTAINERS):
        return 0
    members = value.values() if isinstance(value, dict) else value
    return sum(depth + _indents(member, depth + 1) for member in meter.timed(members))


def _printed(value: Any, autospace: bool = True) -> None:
    meter.check_text(meter.size_of(value))


FILTERS: dict[str, Callable[..., None]] = {
    "batch": _batch,
    "center": _pad,
    "indent": _indent,
    "round": _round,
    "slice": _slice,
    "tojson": _json,
    "trim": _strip,
    "urlencode": _printed,
    "wordwrap": _wrap,
    "xmlattr": _printed,
}

TEXT_METHODS: dict[str, Callable[..., None]] = {
    **dict.fromkeys(["center", "ljust", "rjust", "zfill"], _pad),
    **dict.fromkeys(["strip", "lstrip", "rstrip"], _strip),
    **dict.fromkeys(["rfind", "rindex", "rpartition", "rsplit"], _search_backwards),
    "expandtabs": _expand_tabs,
    "replace": _replace,
}
