"""Jinja within limits of time and memory, with Jinja's own rules for printing, arithmetic and unknown names."""

import traceback
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import Template, TemplateError, TemplateSyntaxError, Undefined, meta, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Cycler, Namespace

from treadle import limits
from treadle.errors import did_you_mean
from treadle.graph.values import Json
from treadle.sdk.errors import BlockError
from treadle.services import decimals
from treadle.services.templates import formatting, guards, meter, operations, syntax
from treadle.services.templates.syntax import Kind

_CACHED_CHARACTERS = 100_000
_ATTRIBUTES: dict[type, tuple[str, ...]] = {
    LoopContext: (
        *("index", "index0", "revindex", "revindex0", "first", "last"),
        *("length", "depth", "depth0", "previtem", "nextitem"),
    ),
    Cycler: ("current",),
}


class UnknownName(TemplateError):
    """An `Undefined` may raise this, with the name as its message, to have a close one suggested."""


class Sandbox(ImmutableSandboxedEnvironment):
    """Use `render` and `evaluate`; Jinja's own `from_string` does not work here. Safe to share between threads.

    `a.b` reads data and only `a.b()` finds a method. Filters give lists where Jinja's give generators.
    To change more than the arguments can, override `show`, `operate` or `before_formatting`.

    Args:
        filters: Added to Jinja's, or in their place. Their results are measured; one that can make far more than
            it is given must call `meter.check_text` or `meter.check_items` first.
        options: Those of Jinja's `Environment`, such as `undefined`, `autoescape` and `trim_blocks`.
    """

    intercepted_binops = frozenset(ImmutableSandboxedEnvironment.default_binop_table)
    concat = staticmethod(meter.concatenate)

    def __init__(self, *, filters: Mapping[str, Callable[..., Any]] | None = None, **options: Any) -> None:
        # With no optimizer, and a `finalize` that needs the context, Jinja folds no constants.
        super().__init__(optimized=False, finalize=_finalize, **options)
        self.filters = operations.filters(self, dict(filters or {})) | syntax.HOOKS
        self.tests = operations.tests(self)
        self.globals = dict(operations.FUNCTIONS)
        self._cached = lru_cache(maxsize=1024)(self._translate)

    def show(self, value: Any) -> str:
        """How a value other than text is printed."""
        return str(value)

    def operate(self, operator: str, left: Any, right: Any) -> Any:
        """The result of an arithmetic operator."""
        return self.binop_table[operator](left, right)

    def before_formatting(self, value: Any, places: int) -> Any:
        """The number to give to a format such as `%.2f`."""
        return value

    def render(self, source: str, values: Mapping[str, Json]) -> str:
        template = self._compiled(source, "template")
        with meter.Meter():
            try:
                return meter.concatenate(template.root_render_func(self._context(template, values)))
            except Exception as error:
                where = f" on line {_line(template, error)}" if "\n" in source.strip() else ""
                raise _failure(f"The template failed{where}", error, values) from error

    def evaluate(self, source: str, values: Mapping[str, Json]) -> Json:
        template = self._compiled(source, "expression")
        with meter.Meter():
            try:
                result = self._result(template, values)
                meter.size_of(result)
                return to_json(result)
            except Exception as error:
                raise _failure("The expression failed", error, values) from error

    def evaluate_each(
        self, source: str, each: Iterable[Mapping[str, Json]], *, as_condition: bool = False
    ) -> list[Json]:
        template = self._compiled(source, "expression")
        results, size = [], 0
        with meter.Meter() as running:
            for index, values in enumerate(each):
                running.deadline += limits.TEMPLATE_ITEM_SECONDS
                try:
                    result = self._result(template, values)
                    result = bool(result) if as_condition else result
                    size += meter.size_of(result)
                    meter.check_size(size)
                    results.append(to_json(result))
                except Exception as error:
                    raise _failure(f"The expression failed on item {index}", error, values) from error
        return results

    def fault(self, source: str, kind: Kind) -> str | None:
        try:
            self._compiled(source, kind)
        except BlockError as error:
            return str(error)
        return None

    def names(self, source: str, kind: Kind) -> set[str]:
        if self.fault(source, kind):
            return set()
        with meter.Meter():
            return meta.find_undeclared_variables(syntax.parse(self, source, kind))

    def text(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, meter.CONTAINERS):
            # A size counts each member as more than the shortest that it can print.
            meter.check_text(meter.size_of(value) // 4)
        elif not (value is None or isinstance(value, int | float | Undefined)):
            raise _not_data()
        return meter.made(self.show(value))

    def calculate(self, operator: str, left: Any, right: Any) -> Any:
        meter.spend()
        if operator == "%" and isinstance(left, str):
            return formatting.percent(self, left, right)
        if operator == "+" and isinstance(left, list) and isinstance(right, list):
            return meter.joined(left, right)
        guards.operation(operator, left, right)
        return meter.made(self.operate(operator, left, right))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return self.calculate(operator, left, right)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop("_loop_vars", None)
        kwargs.pop("_block_vars", None)
        # A macro can keep its arguments, as `varargs` and `kwargs`.
        meter.made((*args, *kwargs.values()))
        result = context.call(function, *args, **kwargs)
        return result if isinstance(result, range) else meter.made(result)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, dict):
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        if isinstance(obj, Undefined):
            return obj[attribute]
        # The only named tuple is a group from `groupby`.
        readable = _ATTRIBUTES.get(type(obj)) or getattr(type(obj), "_fields", ())
        if attribute in readable or isinstance(obj, Namespace):
            return super().getattr(obj, attribute)
        return self.undefined(obj=obj, name=attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        meter.spend()
        if isinstance(argument, str):
            return self.getattr(obj, argument)
        if isinstance(argument, Undefined):
            return argument
        if isinstance(obj, (str, Undefined, *meter.CONTAINERS)):
            try:
                return obj[argument]
            except (TypeError, LookupError):
                pass
        name: Any = argument if isinstance(argument, int) else self.text(argument)
        return self.undefined(obj=obj, name=name)

    def _compiled(self, source: str, kind: Kind) -> Template:
        return (self._cached if len(source) <= _CACHED_CHARACTERS else self._translate)(source, kind)

    def _translate(self, source: str, kind: Kind) -> Template:
        with meter.Meter():
            try:
                return self.from_string(syntax.parse(self, source, kind))
            except TemplateSyntaxError as error:
                where = f" on line {error.lineno}" if "\n" in source.strip() else ""
                raise _failure(f"The {kind} has a mistake{where}", error, {}) from error
            except Exception as error:
                raise _failure(f"The {kind} cannot be used", error, {}) from error

    def _context(self, template: Template, values: Mapping[str, Json]) -> Context:
        return Context(self, {**self.globals, **values}, None, template.blocks)

    def _result(self, template: Template, values: Mapping[str, Json]) -> Any:
        context = self._context(template, values)
        deque(template.root_render_func(context), maxlen=0)
        return context.vars[syntax.RESULT]


@pass_context
def _finalize(context: Context, value: Any) -> str:
    text: str = context.environment.text(value)  # type: ignore[attr-defined]
    meter.check_text(len(text))
    meter.spend(len(text))
    return text


def to_json(value: Any) -> Json:
    """A copy of a value that a template made, as plain JSON."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int | float):
        return decimals.plain(value)
    if isinstance(value, Undefined):
        return str(value) or None  # A strict one raises.
    if not isinstance(value, meter.CONTAINERS):
        raise _not_data()
    meter.spend(len(value))
    if isinstance(value, dict):
        return {_key(key): to_json(member) for key, member in value.items()}
    return [to_json(item) for item in value]


def _key(key: Any) -> str:
    if isinstance(key, bool) or not isinstance(key, str | int | float):
        raise BlockError("An object's keys must be text or numbers.")
    return str(key)


def _not_data() -> BlockError:
    return BlockError("Only text, numbers, true, false, null, lists and objects can be a result. Is a () missing?")


def _line(template: Template, error: Exception) -> int:
    module = template.root_render_func.__globals__
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is module]
    return template.get_corresponding_lineno(lines[-1]) if lines else 1


def _failure(opening: str, error: Exception, values: Mapping[str, Json]) -> BlockError:
    reason = str(error.message if isinstance(error, TemplateSyntaxError) else error)[:500]
    if isinstance(error, UnknownName):
        hint = did_you_mean(reason, values) or f" The values are: {', '.join(list(values)[:20]) or 'none'}."
        reason = f"there is no value named '{reason}'.{hint}"
    elif isinstance(error, RecursionError | SyntaxError | MemoryError):
        reason = "it is nested too deeply, or calls itself without end"
    elif isinstance(error, KeyError):
        reason = f"there is no value named {reason}"
    elif isinstance(error, TypeError) and "'str'" in reason and ("'int'" in reason or "'float'" in reason):
        reason += ". Turn text into a number with `| float` or `| int`"
    ending = "" if reason.endswith((".", "?")) else "."
    return BlockError(f"{opening}: {reason[:1].lower()}{reason[1:]}{ending}", permanent=True)
