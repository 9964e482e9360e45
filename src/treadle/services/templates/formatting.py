"""`%` and `str.format`, one field at a time, so that no width or repeated field can pass the limit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from jinja2.sandbox import SandboxedFormatter
from markupsafe import Markup, escape

from treadle.services.templates import meter

if TYPE_CHECKING:
    from treadle.services.templates.sandbox import Sandbox

_PERCENT_FIELD = re.compile(r"%(?:\(([^()]*)\))?([-+ #0]*)(\*|[0-9]*)(?:\.(\*|[0-9]*))?[hlL]?(.?)", re.DOTALL)
_PLACES = re.compile(r"\.([0-9]+)([fF%])$")


def percent(sandbox: "Sandbox", pattern: str, values: Any) -> str:
    return type(pattern)(meter.concatenate(_percent_pieces(sandbox, pattern, values)))


def _percent_pieces(sandbox: "Sandbox", pattern: str, values: Any) -> Iterator[str]:
    unused = list(reversed(values)) if isinstance(values, tuple) else [values]

    def take() -> Any:
        if not unused:
            raise TypeError("the format has more % fields than values")
        return unused.pop()

    end = 0
    for field in _PERCENT_FIELD.finditer(pattern):
        yield pattern[end : field.start()]
        end = field.end()
        if field[0] == "%%":
            yield "%"
            continue
        key, flags, width, precision, conversion = field.groups()
        width = int(take() if width == "*" else width or 0)
        places = None if precision is None else max(0, int(take() if precision == "*" else precision or 0))
        meter.check_text(abs(width) + (places or 0))
        value = take() if key is None else sandbox.getitem(values, key)
        if conversion in ("s", "r", "a") and (conversion == "s" or not isinstance(value, str)):
            value, conversion = sandbox.text(value), "s"
        elif conversion in ("f", "F") and places is not None:
            value = sandbox.before_formatting(value, places)
        yield type(pattern)(f"%{flags}{width or ''}{'' if places is None else f'.{places}'}{conversion}") % (value,)
    if unused and not isinstance(values, dict | list):
        raise TypeError("the format has fewer % fields than values")
    yield pattern[end:]


def braces(sandbox: "Sandbox", pattern: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    return type(pattern)(_Formatter(sandbox, escapes=isinstance(pattern, Markup)).vformat(pattern, args, kwargs))


class _Formatter(SandboxedFormatter):
    def __init__(self, sandbox: "Sandbox", *, escapes: bool) -> None:
        super().__init__(sandbox)
        self._sandbox = sandbox
        self._escapes = escapes
        self._length = 0

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if isinstance(value, str) or (
            conversion is None and type(value) is not bool and isinstance(value, int | float)
        ):
            return super().convert_field(value, conversion)
        return self._sandbox.text(value)

    def format_field(self, value: Any, format_spec: str) -> str:
        meter.check_text(sum(map(int, re.findall(r"\d+", format_spec))))
        if places := _PLACES.search(format_spec):
            value = self._sandbox.before_formatting(value, int(places[1]) + (2 if places[2] == "%" else 0))
        text = format(value, format_spec)
        self._length += len(text)
        meter.check_text(self._length)
        meter.spend()
        return escape(text) if self._escapes and not isinstance(value, Markup) else text
