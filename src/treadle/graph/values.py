"""Values on links are plain JSON. This module names and shows them."""

import json
from typing import Any, TypeAlias

from pydantic_core import from_json

Json: TypeAlias = Any
"""Text, a number, true, false, null, or a list or object of these."""

Schema: TypeAlias = dict[str, Any]
"""A JSON Schema."""

PLACEHOLDER = "[dry run: not sent]"
"""Stands for the result of a write that was held back, and for any part of that result."""
WRAPPING_LEVELS = 8
"""Room for the lists and objects that the journal puts around a value."""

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


def read_json(encoded: bytes, *, spare_levels: int = 0) -> Json:
    """Raises ValueError for NaN, and unless the value could still be read with `spare_levels` more around it."""
    value = from_json(b"[" * spare_levels + encoded + b"]" * spare_levels, allow_inf_nan=False)
    for _ in range(spare_levels):
        [value] = value
    return value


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
