"""Arithmetic on JSON numbers as people write them: 0.1 + 0.2 is 0.3, and a whole result is an int."""

import decimal
import math
import operator
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any, Literal, TypeAlias

from treadle import limits
from treadle.sdk.errors import BlockError

Number: TypeAlias = int | float
Rounding: TypeAlias = Literal["nearest", "floor", "ceiling"]

_TOO_LARGE = 10**limits.NUMBER_DIGITS
_MOST_BITS = _TOO_LARGE.bit_length()
_LAST_EXACT_FLOAT = 2**53
_LOSSLESS = decimal.Context(prec=decimal.MAX_PREC)
_APPROXIMATE = decimal.Context(prec=34, Emin=-limits.NUMBER_DIGITS, Emax=limits.NUMBER_DIGITS)


class _Intermediate(float):
    """A float that remembers the fraction it stands for, so that 1 / 3 * 3 is 1."""

    __slots__ = ("_fraction",)
    _fraction: Fraction


def plain(number: Number) -> Number:
    """The result of any function here as a JSON number."""
    if isinstance(number, int):
        return within_limit(number)
    return float(_finite(number))


def within_limit(number: int) -> int:
    if abs(number) >= _TOO_LARGE:
        raise _too_large()
    return number


def _decimally(operation: Callable[[Any, Any], Any]) -> Callable[[Number, Number], Number]:
    def calculate(a: Number, b: Number) -> Number:
        whole = isinstance(a, int) and isinstance(b, int)
        try:
            return within_limit(operation(a, b)) if whole else _number(operation(_fraction(a), _fraction(b)))
        except ZeroDivisionError:
            raise _by_zero() from None

    return calculate


add = _decimally(operator.add)
subtract = _decimally(operator.sub)
multiply = _decimally(operator.mul)
floor_divide = _decimally(operator.floordiv)
modulo = _decimally(operator.mod)


def divide(a: Number, b: Number) -> Number:
    if b == 0:
        raise _by_zero()
    if isinstance(a, int) and isinstance(b, int) and a % b == 0:
        return a // b
    return _number(_fraction(a) / _fraction(b))


def power(a: Number, b: Number) -> Number:
    if a == 0 and b < 0:
        raise _by_zero()
    if isinstance(a, int) and isinstance(b, int) and b >= 0:
        check_power(a, b)
        return within_limit(a**b)
    base, exponent = _fraction(a), _fraction(b)
    if exponent.denominator == 1 and abs(exponent) * _bits(base) <= _MOST_BITS:
        return _number(base**exponent.numerator)
    if base < 0 and exponent.denominator != 1:
        raise BlockError("A negative number has no fractional power. Use a whole exponent.", permanent=True)
    try:
        return _number(Fraction(_APPROXIMATE.power(_decimal(base), _decimal(exponent))))
    except decimal.Overflow:
        raise _too_large() from None


def check_power(base: int, exponent: int) -> None:
    """Refuse a power that is surely too large, before it is worked out."""
    if (abs(base).bit_length() - 1) * exponent > _MOST_BITS:
        raise _too_large()


def total(numbers: Iterable[Number]) -> Number:
    whole, written, intermediates = 0, Decimal(0), []
    for number in numbers:
        if isinstance(number, int):
            whole += number
        elif isinstance(number, _Intermediate):
            intermediates.append(number)
        else:
            written = _LOSSLESS.add(written, Decimal(repr(_finite(number))))
    return reduce(add, intermediates, _number(whole + Fraction(written)) if written else within_limit(whole))


def round_to(number: Number, places: int, rounding: Rounding = "nearest") -> Number:
    """A half goes away from zero."""
    if abs(places) > limits.NUMBER_DIGITS:
        raise BlockError(f"A number can be rounded to at most {limits.NUMBER_DIGITS:,} places.", permanent=True)
    scale = Fraction(10) ** places
    scaled = _fraction(number) * scale
    if rounding == "nearest":
        units = math.floor(abs(scaled) + Fraction(1, 2)) * (-1 if scaled < 0 else 1)
    else:
        units = math.floor(scaled) if rounding == "floor" else math.ceil(scaled)
    return within_limit(int(units / scale)) if isinstance(number, int) else _number(units / scale)


def _fraction(number: Number) -> Fraction:
    if isinstance(number, _Intermediate):
        return number._fraction
    return Fraction(number if isinstance(number, int) else Decimal(repr(_finite(number))))


def _decimal(fraction: Fraction) -> Decimal:
    return _APPROXIMATE.divide(fraction.numerator, fraction.denominator)


def _number(exact: Fraction | int) -> Number:
    if exact.denominator == 1 and abs(exact.numerator) <= _LAST_EXACT_FLOAT:
        return exact.numerator
    try:
        number = _Intermediate(exact)
    except OverflowError:
        raise BlockError("The result is too large: a decimal number ends near 1e308.", permanent=True) from None
    number._fraction = Fraction(exact)
    return number if _bits(number._fraction) <= _MOST_BITS else float(number)


def _bits(fraction: Fraction) -> int:
    return max(fraction.numerator.bit_length(), fraction.denominator.bit_length())


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise BlockError(f"{number} is not a number that JSON can hold.", permanent=True)
    return number


def _too_large() -> BlockError:
    return BlockError(f"The result is too large: the limit is {limits.NUMBER_DIGITS:,} digits.", permanent=True)


def _by_zero() -> BlockError:
    return BlockError("A number cannot be divided by zero. Check the divisor first.", permanent=True)
