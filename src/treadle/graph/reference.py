"""A block's signature in words, for the command line and the reference page."""

from collections.abc import Iterator

from treadle.graph.schemas import alternatives, describe
from treadle.graph.signature import Signature
from treadle.graph.values import Json, Schema, as_text, preview


def summary(signature: Signature) -> str:
    return " ".join(signature.description.partition("\n\n")[0].split())


def to_json(signature: Signature) -> dict[str, Json]:
    return {**vars(signature), "required": sorted(signature.required)}


def pin_rows(signature: Signature) -> Iterator[tuple[str, str, str, str]]:
    """(in or out, pin, type, meaning)."""
    for pin, schema in signature.inputs.items():
        default = schema.get("default")
        has_default = default not in (None, "", [], {})
        status = "Required." if pin in signature.required else f"Default: {preview(default)}." if has_default else ""
        yield "in", pin, _kind(schema), " ".join(filter(None, [schema.get("description"), _choices(schema), status]))
    for pin, schema in signature.outputs.items():
        yield "out", pin, _kind(schema), schema.get("description", "")


def _kind(schema: Schema) -> str:
    return describe(schema).removesuffix(" or null")


def _choices(schema: Schema) -> str:
    choices = [as_text(choice) for each in alternatives(schema) for choice in each.get("enum", ())]
    return f"One of: {', '.join(choices)}." if choices else ""
