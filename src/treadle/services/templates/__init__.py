"""Templates and expressions, as docs/templates.md describes them. Jinja is imported on first use.

Every failure is a permanent `BlockError`. For Jinja with other rules but the same limits, see `sandbox.Sandbox`.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from treadle.graph.values import Json

if TYPE_CHECKING:
    from treadle.services.templates.sandbox import Sandbox


def render(template: str, values: Mapping[str, Json]) -> str:
    return _sandbox().render(template, values)


def evaluate(expression: str, values: Mapping[str, Json]) -> Json:
    return _sandbox().evaluate(expression, values)


def evaluate_each(expression: str, each: Iterable[Mapping[str, Json]], *, as_condition: bool = False) -> list[Json]:
    """One result for each set of values, all within one set of limits. A condition's results are true or false."""
    return _sandbox().evaluate_each(expression, each, as_condition=as_condition)


def template_fault(source: str) -> str | None:
    """Why the template cannot work whatever its values, or None."""
    return _sandbox().fault(source, "template")


def expression_fault(source: str) -> str | None:
    """Why the expression cannot work whatever its values, or None."""
    return _sandbox().fault(source, "expression")


def template_names(source: str) -> set[str]:
    """The values that it may read, even if only under `default` or `is defined`. Empty if it has a fault."""
    return _sandbox().names(source, "template")


def expression_names(source: str) -> set[str]:
    """The values that it may read, even if only under `default` or `is defined`. Empty if it has a fault."""
    return _sandbox().names(source, "expression")


@cache
def _sandbox() -> "Sandbox":
    from treadle.services.templates.standard import StandardSandbox

    return StandardSandbox()
