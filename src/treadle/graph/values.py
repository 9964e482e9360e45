"""Values on links are plain JSON. This module names and shows them."""

import json
from typing import Any, TypeAlias

Json: TypeAlias = Any
"""Text, a number, true, false, null, or a list or object of these."""

Schema: TypeAlias = dict[str, Any]
"""A JSON Schema."""

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_WORDS = {
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "array": "a list",
    "object": "an object",
    "null": "null",
}


def type_of(value: Json) -> str:
    """The value's JSON Schema type."""
    return _TYPES.get(type(value), "null")


def type_in_words(name: str) -> str:
    return _WORDS.get(name, name)


def preview(value: Json, width: int = 60) -> str:
    """The value as short JSON, for a message."""
    text = json.dumps(value[: width + 1] if isinstance(value, str | list) else value, ensure_ascii=False, default=str)
    return text if len(text) <= width else f"{text[:width]}…"


def as_text(value: Json) -> str:
    """Text as it is, anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
