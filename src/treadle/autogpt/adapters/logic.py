"""Values, comparisons and arithmetic."""

import math
import operator as operators
from collections.abc import Callable
from typing import Literal

from typing_extensions import TypedDict

from treadle.autogpt.adapters._shared import fault
from treadle.autogpt.conversion import as_json, coerce, to_number
from treadle.graph.values import preview, type_of
from treadle.sdk import Context, Json, block

_OPERATORS: dict[str, Callable[[Json, Json], Json]] = {
    "==": operators.eq,
    "!=": operators.ne,
    ">": operators.gt,
    "<": operators.lt,
    ">=": operators.ge,
    "<=": operators.le,
    "Add": operators.add,
    "Subtract": operators.sub,
    "Multiply": operators.mul,
    "Divide": operators.truediv,
    "Power": operators.pow,
}


class Branch(TypedDict, total=False):
    result: bool
    yes_output: Json
    no_output: Json


class Printed(TypedDict):
    output: Json
    status: str


def branch(result: bool, yes: Json, no: Json) -> Branch:
    return {"result": True, "yes_output": yes} if result else {"result": False, "no_output": no}


@block("autogpt.store_value", output="output")
def store_value(input_: Json, data: Json = None) -> Json:
    """Give `data`, or `input` if `data` is null, false, 0 or empty."""
    return data or input_


@block("autogpt.print")
def print_(text: Json) -> Printed:
    """Pass a value on. `treadle runs show` displays it."""
    return {"output": text, "status": "printed"}


@block("autogpt.convert", output="value", effect="pure")
async def convert(
    ctx: Context, value: Json, type_: Literal["string", "number", "boolean", "list", "dictionary"]
) -> Json:
    """Turn a value into another type, whatever is lost by that."""
    if type_ == "number":
        return as_json(float(to_number(value, ctx.warn)))
    return coerce(value, {"type": {"list": "array", "dictionary": "object"}.get(type_, type_)}, ctx.warn)


@block("autogpt.condition")
def condition(
    value1: Json,
    operator: Literal["==", "!=", ">", "<", ">=", "<="],
    value2: Json,
    yes_value: Json = None,
    no_value: Json = None,
) -> Branch:
    """Compare two values, reading text as a number where it can be. The branches default to `value1` and `value2`."""
    left, right = _operand(value1), _operand(value2)
    try:
        result = _OPERATORS[operator](left, right)
    except TypeError:
        raise fault(f"{preview(value1)} and {preview(value2)} cannot be compared with {operator}.") from None
    yes = as_json(left) if yes_value is None else yes_value
    return branch(result, yes, as_json(right) if no_value is None else no_value)


def _operand(value: Json) -> Json:
    if not isinstance(value, str):
        return value
    try:
        return float(value)
    except ValueError:
        return value.strip()


@block("autogpt.if_matches", effect="pure")
async def if_matches(ctx: Context, input_: Json, value: Json, yes_value: Json = None, no_value: Json = None) -> Branch:
    """Test whether `input` equals `value`, once that has been turned into the same type."""
    return branch(input_ == coerce(value, {"type": type_of(input_)}, ctx.warn), yes_value, no_value)


@block("autogpt.calculate", effect="pure")
async def calculate(
    ctx: Context,
    operation: Literal["Add", "Subtract", "Multiply", "Divide", "Power"],
    a: float,
    b: float,
    round_result: bool = False,
) -> int | float | str:
    """Calculate in floating point. Division by zero gives the text `inf`, and any other fault `nan`."""
    try:
        result = float(_OPERATORS[operation](float(a), float(b)))
        if round_result:
            return round(result)
    except ZeroDivisionError:
        result = math.inf
    except (OverflowError, TypeError, ValueError):  # A TypeError is a complex root.
        result = math.nan
    if math.isfinite(result):
        return result
    ctx.warn(f"{operation} of {a:g} and {b:g} has no finite result, so it gave {result}.")
    return str(result)
