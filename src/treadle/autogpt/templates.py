"""AutoGPT's Jinja: unknown names print nothing, values print as in Python, and there are no globals."""

from functools import cache

from jinja2 import pass_environment

from treadle.services.templates import formatting
from treadle.services.templates.sandbox import Sandbox


@cache
def sandbox(*, escape_html: bool) -> Sandbox:
    made = Sandbox(autoescape=escape_html, filters={"format": _format})
    made.globals.clear()
    del made.filters["tojson"], made.filters["xmlattr"]
    return made


@pass_environment
def _format(environment: Sandbox, value: str, pattern: str = "") -> str:
    """The value comes first, unlike in Jinja: `price | format("%.2f")`."""
    return formatting.percent(environment, pattern, float(value)) if pattern else value
