"""Blocks for values of any type."""

from treadle.sdk import Json, block
from treadle.sdk.formats import Expression
from treadle.services import templates


@block("data.value", output="value")
def value(value: Json) -> Json:
    """Pass a value on: a constant that several nodes share, or one assembled from links to `value.name`.

    Args:
        value: Anything.

    Returns:
        value: The same value.
    """
    return value


@block("data.evaluate")
def evaluate(expression: Expression, values: dict[str, Json] = {}) -> Json:
    """Work out an expression. Arithmetic is decimal, so 1.10 + 2.20 equals 3.30.

    Args:
        expression: A Jinja expression without braces, such as `price * quantity > 100`.
        values: What the expression's names stand for. Link one as `values.name`.

    Returns:
        result: The expression's value, of any type.
    """
    return templates.evaluate(expression, values)
