"""Jinja's filters, tests and functions, and the methods of values, each made to report to the meter."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce, wraps
from typing import TYPE_CHECKING, Any

from jinja2 import pass_environment, pass_eval_context
from jinja2.filters import FILTERS, do_replace, make_attrgetter
from jinja2.nodes import EvalContext
from jinja2.runtime import LoopContext
from jinja2.sandbox import safe_range
from jinja2.tests import TESTS
from jinja2.utils import Cycler, Joiner, Namespace
from markupsafe import Markup

from treadle.errors import did_you_mean
from treadle.sdk.errors import BlockError
from treadle.services.templates import formatting, guards, meter

if TYPE_CHECKING:
    from treadle.services.templates.sandbox import Sandbox

Function = Callable[..., Any]


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# `random` would make a replay differ; the time that the other two take cannot be bounded.
_LEFT_OUT = _names("random pprint urlize")
_ONLY_LOOK = _names("attr count d default first last length")
_TAKE_TEXT = _names(
    "capitalize center e escape forceescape format indent lower replace safe string striptags title trim truncate "
    "upper wordcount wordwrap"
)
_TAKE_ITEMS = _names("batch groupby join list map max min reject rejectattr select selectattr slice sort sum unique")

_SEARCH_METHODS = _names("count endswith find index startswith")
_METHODS: dict[type | tuple[type, ...], frozenset[str]] = {
    str: _SEARCH_METHODS
    | frozenset(guards.TEXT_METHODS)
    | _names(
        "capitalize casefold format format_map isalnum isalpha isascii isdecimal isdigit islower isnumeric isspace "
        "istitle isupper join lower partition removeprefix removesuffix split splitlines swapcase title upper"
    ),
    dict: _names("get items keys values"),
    (list, tuple): _names("count index"),
    LoopContext: _names("changed cycle"),
    Cycler: _names("next reset"),
}


def filters(sandbox: "Sandbox", own: dict[str, Function]) -> dict[str, Function]:
    kept = {name: function for name, function in FILTERS.items() if name not in _LEFT_OUT}
    rewritten: dict[str, Function] = {"format": _format, "join": _join, "replace": _replace, "sum": add_up}
    return {
        name: function if name in _ONLY_LOOK and name not in own else _metered(sandbox, name, function)
        for name, function in (kept | rewritten | own).items()
    }


def _metered(sandbox: "Sandbox", name: str, function: Function) -> Function:
    guard = guards.FILTERS.get(name)
    position = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        value, rest = args[position], args[position + 1 :]
        if name in _TAKE_TEXT:
            value = sandbox.text(value)
        if isinstance(value, str) and name != "truncate":
            (meter.check_items if name in _TAKE_ITEMS else meter.check_text)(len(value))
        if guard:
            guard(value, *rest, **kwargs)
        if name in _TAKE_ITEMS and isinstance(value, (str, *meter.CONTAINERS)):
            value = meter.timed(value)
        result = function(*args[:position], value, *rest, **kwargs)
        meter.spend()
        # Never lazy: what is not yet made cannot be measured.
        return meter.made(list(meter.timed(result)) if isinstance(result, Iterator) else result)

    return run


@pass_environment
def _format(sandbox: "Sandbox", pattern: str, /, *args: Any, **kwargs: Any) -> str:
    return formatting.percent(sandbox, pattern, kwargs or args)


@pass_eval_context
def _join(context: EvalContext, items: Iterable[Any], d: Any = "", attribute: str | int | None = None) -> str:
    sandbox: Any = context.environment
    separator = sandbox.text(d)
    texts = _texts(sandbox, map(make_attrgetter(sandbox, attribute), items), separator)
    if context.autoescape and any(isinstance(each, Markup) for each in (separator, *texts)):
        return Markup.escape(separator).join(texts)
    return str(separator).join(texts)


def _texts(sandbox: "Sandbox", items: Iterable[Any], separator: str) -> list[str]:
    texts, length = [], -len(separator)
    for item in items:
        texts.append(sandbox.text(item))
        length += len(separator) + len(texts[-1])
        meter.check_text(length)
    return texts


@pass_eval_context
def _replace(context: EvalContext, text: str, old: Any, new: Any, count: int | None = None) -> str:
    sandbox: Any = context.environment
    old, new = sandbox.text(old), sandbox.text(new)
    if context.autoescape and any(isinstance(each, Markup) for each in (text, old, new)):
        text, new = Markup.escape(text), Markup.escape(new)
    guards.TEXT_METHODS["replace"](text, old, new, count)
    return do_replace(context, text, old, new, count)


@pass_environment
def add_up(sandbox: "Sandbox", items: Iterable[Any], attribute: str | int | None = None, start: Any = 0) -> Any:
    return reduce(partial(sandbox.calculate, "+"), map(make_attrgetter(sandbox, attribute), items), start)


def tests(sandbox: "Sandbox") -> dict[str, Any]:
    remainder = partial(sandbox.calculate, "%")
    return {
        **TESTS,
        "odd": lambda value: remainder(value, 2) == 1,
        "even": lambda value: remainder(value, 2) == 0,
        "divisibleby": lambda value, num: remainder(value, num) == 0,
        "lower": lambda value: sandbox.text(value).islower(),
        "upper": lambda value: sandbox.text(value).isupper(),
    }


class _Namespace(Namespace):
    def __repr__(self) -> str:
        # It can change after it is measured, so its contents are never written out.
        return "<namespace>"


def _dict(pairs: Any = (), /, **members: Any) -> dict[Any, Any]:
    return dict(pairs if isinstance(pairs, dict) else meter.timed(pairs), **members)


def _namespace(pairs: Any = (), /, **members: Any) -> Namespace:
    return _Namespace(_dict(pairs, **members))


FUNCTIONS: dict[str, Function] = {
    "cycler": Cycler,
    "dict": _dict,
    "joiner": Joiner,
    "namespace": _namespace,
    "range": safe_range,
}


@pass_environment
def method(sandbox: "Sandbox", owner: Any, name: str) -> Any:
    """What `owner.name(...)` calls. This is the only way to a method."""
    allowed = next((names for kind, names in _METHODS.items() if isinstance(owner, kind)), None)
    if allowed is None:
        return sandbox.getattr(owner, name)
    if name not in allowed:
        hint = did_you_mean(name, allowed) or " Values cannot be changed: make a new one, as in `items + [item]`."
        raise BlockError(f"The method '{name}' is not available here.{hint}")
    if isinstance(owner, str) and name not in _SEARCH_METHODS:
        return partial(_call_text_method, sandbox, owner, name)
    if isinstance(owner, dict) and name != "get":
        return lambda: list(getattr(owner, name)())
    return getattr(owner, name)


def _call_text_method(sandbox: "Sandbox", text: str, name: str, /, *args: Any, **kwargs: Any) -> Any:
    meter.made(text)
    if name == "format":
        return formatting.braces(sandbox, text, args, kwargs)
    if name == "format_map":
        return formatting.braces(sandbox, text, (), *args)
    if name == "join":
        (items,) = args
        return text.join(_texts(sandbox, meter.timed(items), text))
    if guard := guards.TEXT_METHODS.get(name):
        guard(text, *args, **kwargs)
    return getattr(text, name)(*args, **kwargs)
