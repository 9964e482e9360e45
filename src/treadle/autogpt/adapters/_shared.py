"""What several adapters need."""

from collections.abc import Mapping

from treadle.sdk import BlockError, Json


def render(source: str, values: Mapping[str, Json], *, escape_html: bool = False) -> str:
    from treadle.autogpt.templates import sandbox

    return sandbox(escape_html=escape_html).render(source, values)


def fault(message: str) -> BlockError:
    return BlockError(message, permanent=True)
