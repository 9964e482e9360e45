"""Conversion without loss, and checking a value against a schema."""

import math
import re
from decimal import Decimal

from treadle.errors import did_you_mean
from treadle.graph.paths import format_path
from treadle.graph.schemas import alternatives, as_schema, describe, member_schema
from treadle.graph.values import Json, Schema, as_text, preview, type_of

_NUMBER = re.compile(r"[-+]?([0-9]{1,400}(\.[0-9]{0,400})?|\.[0-9]{1,400})([eE][-+]?[0-9]{1,3})?")


def convert(value: Json, schema: Schema) -> Json:
    """The value as a type that the schema allows, if nothing is lost by that. Otherwise the value as it is."""
    by_type = {each.get("type"): each for each in alternatives(schema)}
    have = type_of(value)
    if None in by_type:
        return value
    if have == "array" and have in by_type:
        return [convert(item, as_schema(by_type[have].get("items"))) for item in value]
    if have == "object" and have in by_type:
        return {key: convert(member, member_schema(by_type[have], key)) for key, member in value.items()}
    if have in by_type or (have == "integer" and "number" in by_type) or have in ("array", "object", "null"):
        return value
    converted = (_convert_scalar(value, want) for want in by_type)
    return next((each for each in converted if each is not None), value)


def _convert_scalar(value: str | float, want: str | None) -> Json:
    if want == "string":
        return as_text(value)
    if want == "boolean":
        return {"true": True, "false": False}.get(value.strip().lower()) if isinstance(value, str) else None
    if want not in ("integer", "number") or isinstance(value, bool):
        return None
    number = parse_number(value) if isinstance(value, str) else value
    if number is None or want == "number":
        return number
    return int(Decimal(repr(number))) if number == int(number) else None


def parse_number(text: str) -> int | float | None:
    """The number that the text spells, or None if it spells none or a float cannot hold its digits."""
    text = text.strip()
    if not _NUMBER.fullmatch(text):
        return None
    if text.lstrip("+-").isdigit():
        return int(text)
    number = float(text)
    return number if math.isfinite(number) and Decimal(repr(number)) == Decimal(text) else None


def mismatch(value: Json, schema: Schema) -> str | None:
    """Why the value does not fit the schema, as the end of a sentence about it. None if it fits."""
    if schema.keys() <= {"type", "description", "default", "title"} and schema.get("type") in (None, type_of(value)):
        return None
    from jsonschema import Draft202012Validator, exceptions
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        # An empty registry, so that a `$ref` to a URL is never fetched.
        error = exceptions.best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(value))
    except (Unresolvable, RecursionError):
        return "cannot be checked: its schema has a $ref that leads nowhere."
    if error is None:
        return None
    where = f"at {format_path(tuple(error.absolute_path))} " if error.absolute_path else ""
    failed = as_schema(error.schema)
    if error.validator == "enum":
        choices = [as_text(each) for each in failed["enum"]]
        hint = did_you_mean(as_text(error.instance), choices)
        return f"{where}must be one of {', '.join(choices[:30])}, not {preview(error.instance)}.{hint}"
    if error.validator in ("type", "anyOf"):
        return f"{where}must be {describe(failed)}, not {preview(error.instance)}."
    return f"{where}is not valid: {error.message.replace(repr(error.instance), preview(error.instance))}."


def schema_fault(schema: Json) -> str | None:
    """Why this is not a JSON Schema, or None."""
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        if error.absolute_path and error.absolute_path[-1] == "type":
            types = ["string", "number", "integer", "boolean", "array", "object", "null"]
            hint = did_you_mean(as_text(error.instance), types)
            return f"{preview(error.instance)} is not a type. The types are {', '.join(types)}.{hint}"
        return f"{format_path(tuple(error.absolute_path)) or 'The schema'}: {error.message[:200]}."
    return None
