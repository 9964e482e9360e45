"""Templates and expressions: Jinja in a sandbox."""

from collections.abc import Mapping

from treadle.graph.values import Json, as_text
from treadle.sdk.errors import BlockError


def render(template: str, values: Mapping[str, Json]) -> str:
    """Fill in a template. Raises a permanent `BlockError` that says what is wrong."""
    from jinja2 import StrictUndefined, TemplateError
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        finalize=lambda value: (
            as_text(value) if isinstance(value, list | dict | bool) else "" if value is None else value
        ),
    )
    try:
        return environment.from_string(template).render(values)
    except TemplateError as error:
        raise BlockError(f"The template failed: {error}", permanent=True) from None
