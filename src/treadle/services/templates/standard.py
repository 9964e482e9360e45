"""Treadle's own rules for templates: unknown names are errors, values print as JSON, and arithmetic is decimal."""

import json
from collections.abc import Iterable
from typing import Any

from jinja2 import StrictUndefined, pass_environment
from jinja2.filters import do_float, do_int, make_attrgetter
from jinja2.utils import missing

from treadle.errors import did_you_mean
from treadle.graph.convert import parse_number
from treadle.graph.values import as_text, preview, type_in_words, type_of
from treadle.sdk.errors import BlockError
from treadle.services import decimals
from treadle.services.decimals import Number, Rounding
from treadle.services.templates import operations
from treadle.services.templates.sandbox import Sandbox, UnknownName, to_json

_ARITHMETIC = {
    "+": decimals.add,
    "-": decimals.subtract,
    "*": decimals.multiply,
    "/": decimals.divide,
    "//": decimals.floor_divide,
    "%": decimals.modulo,
    "**": decimals.power,
}
_ROUNDINGS: dict[str, Rounding] = {"common": "nearest", "floor": "floor", "ceil": "ceiling"}


class StandardSandbox(Sandbox):
    def __init__(self) -> None:
        super().__init__(
            undefined=_Unknown,
            keep_trailing_newline=True,
            filters={"float": _float, "int": _int, "items": _items, "round": _round, "sum": _sum, "tojson": _tojson},
        )
        self.globals["null"] = None

    def show(self, value: Any) -> str:
        data = to_json(value)
        if data is None:
            return ""
        return repr(data) if type(data) in (int, float) else as_text(data)

    def operate(self, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, int | float) and isinstance(right, int | float):
            return _ARITHMETIC[operator](left, right)
        try:
            return super().operate(operator, left, right)
        except TypeError:
            has_text = isinstance(left, str) or isinstance(right, str)
            hint = " Turn text into a number with `| float`, or join text with ~." if has_text else ""
            raise BlockError(f"{operator} cannot be used on {_words(left)} and {_words(right)}.{hint}") from None

    def before_formatting(self, value: Any, places: int) -> Any:
        return decimals.round_to(value, places) if isinstance(value, float) else value


class _Unknown(StrictUndefined):
    __slots__ = ()

    @property
    def _undefined_message(self) -> str:
        owner, name = self._undefined_obj, str(self._undefined_name)[:200]
        if self._undefined_hint:
            return self._undefined_hint
        if owner is missing:
            raise UnknownName(name)
        if isinstance(owner, dict):
            hint = did_you_mean(name, map(str, owner)) or " If it may be absent, add `| default(...)`."
            return f"the object has no key '{name}'.{hint}"
        if isinstance(owner, list) and isinstance(self._undefined_name, int):
            return f"the list has no item {name}; its length is {len(owner)}."
        return f"'{name}' cannot be taken from {_words(owner)}."


def _words(value: Any) -> str:
    if isinstance(value, float):
        return type_in_words("number")
    return type_in_words(type_of(value)) if value is None or type_of(value) != "null" else "this value"


def _number(value: Any) -> Number:
    number = parse_number(value) if isinstance(value, str) else value
    if not isinstance(number, int | float):
        raise _not_a_number(value)
    return number


def _not_a_number(value: Any, advice: str = "") -> BlockError:
    return BlockError(f"{preview(to_json(value))} is not a number. Write it like 1234.5{advice}.")


# Jinja gives 0 for what it cannot read, which would turn "1,200" into a wrong total.
def _float(value: Any, default: Any = missing) -> Any:
    number = do_float(value, default)
    if number is missing:
        raise _not_a_number(value, ", or give a fallback, as in `float(0)`")
    return decimals.plain(number) if isinstance(number, float) else number


def _int(value: Any, default: Any = missing, base: int = 10) -> Any:
    number = do_int(value, default, base)
    if number is missing:
        raise _not_a_number(value, ", or give a fallback, as in `int(0)`")
    return number


def _items(value: Any) -> list[Any]:
    return list(value.items())  # Jinja's gives nothing for an unknown name.


def _round(value: Any, precision: int = 0, method: str = "common") -> Number:
    if method not in _ROUNDINGS:
        raise BlockError("The method of `round` must be 'common', 'floor' or 'ceil'.")
    return decimals.round_to(_number(value), precision, _ROUNDINGS[method])


@pass_environment
def _sum(sandbox: Sandbox, items: Iterable[Any], attribute: str | int | None = None, start: Any = 0) -> Any:
    if not isinstance(start, int | float):
        return operations.add_up(sandbox, items, attribute, start)
    return decimals.add(start, decimals.total(map(_number, map(make_attrgetter(sandbox, attribute), items))))


def _tojson(value: Any, indent: int | None = None) -> str:
    return json.dumps(to_json(value), ensure_ascii=False, indent=indent)
