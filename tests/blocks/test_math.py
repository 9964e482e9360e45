import pytest

from treadle.blocks import math
from treadle.sdk import BlockError


@pytest.mark.parametrize(
    ("operation", "a", "b", "result"),
    [
        ("add", 0.1, 0.2, 0.3),
        ("add", 2**63, 1, 2**63 + 1),
        ("add", 1.5, 1.5, 3),
        ("subtract", 0.3, 0.1, 0.2),
        ("multiply", 19.99, 3, 59.97),
        ("multiply", 1e300, 10, 1e301),
        ("divide", 6, 3, 2),
        ("divide", 10**30, 10, 10**29),
        ("divide", 1, 3, 1 / 3),
        ("floor_divide", -7, 2, -4),
        ("modulo", -7, 3, 2),
        ("modulo", 5.5, 0.2, 0.1),
        ("power", 2, 100, 2**100),
        ("power", 10, -2, 0.01),
        ("power", 9, 0.5, 3),
        ("power", 2, 0.5, 1.4142135623730951),
        ("power", 0.5, 10**12, 0),
        ("power", -1, 10**12, 1),
        ("min", 1, 0.5, 0.5),
        ("max", 1, 0.5, 1),
    ],
)
def test_calculate(operation, a, b, result):
    found = math.calculate(operation, a, b)
    assert (found, type(found)) == (result, type(result))


@pytest.mark.parametrize(
    ("operation", "a", "b", "message"),
    [
        ("divide", 1, 0, "divided by zero"),
        ("modulo", 1.5, 0, "divided by zero"),
        ("power", 0, -1, "divided by zero"),
        ("power", -1, 0.5, "no fractional power"),
        ("power", 9, 9**9, "too large"),
        ("power", 1.5, 10**12, "too large"),
        ("multiply", 10**999, 10, "limit is 1,000 digits"),
        ("multiply", 1e308, 10.5, "too large"),
    ],
)
def test_calculate_refuses(operation, a, b, message):
    with pytest.raises(BlockError, match=message):
        math.calculate(operation, a, b)


def test_round():
    assert [math.round_(2.5), math.round_(-2.5), math.round_(1.005, 2), math.round_(1250, -2)] == [3, -3, 1.01, 1300]
    assert [math.round_(-1.11, 1, "floor"), math.round_(1.1, 2, "ceiling")] == [-1.2, 1.1]
    with pytest.raises(BlockError, match="at most 1,000 places"):
        math.round_(1, 10**9)


def test_aggregate():
    rows = [{"n": 0.1}, {"n": " 0.2"}, {"n": ""}, {"n": None}, {"n": "12"}]
    assert [math.aggregate(each, rows, "n") for each in ("sum", "mean", "min", "max")] == [12.3, 4.1, 0.1, 12]
    assert math.aggregate("sum", [1e20, 0.1, -1e20]) == 0.1
    assert math.aggregate("sum", []) == 0


@pytest.mark.parametrize(
    ("items", "by", "message"),
    [
        ([], "", "no numbers"),
        ([1, "1,5"], "", 'Item 1 is not a number: "1,5"'),
        ([True], "", "not a number"),
        ([{"cost": 1}], "", "Set `by`"),
        ([{"cost": 1}], "cots", "Did you mean 'cost'"),
    ],
)
def test_aggregate_refuses(items, by, message):
    with pytest.raises(BlockError, match=message):
        math.aggregate("mean", items, by)
