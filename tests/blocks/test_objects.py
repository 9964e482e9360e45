import pytest

from treadle.blocks import objects
from treadle.sdk import BlockError


def test_get():
    order = {"lines": [{"unit price": 2}], "note": None}
    assert objects.get(order, 'lines.-1["unit price"]') == 2
    assert objects.get(order, "note", "x") is None
    assert objects.get(order, "lines.5", 0) == 0
    with pytest.raises(BlockError, match="Did you mean 'lines'"):
        objects.get(order, "line.0")
    with pytest.raises(BlockError, match="is not a path"):
        objects.get(order, "lines[", "x")


def test_set_leaves_its_input():
    start = {"a": {"b": 1}}
    assert objects.set_("a.c.1", 2, start) == {"a": {"b": 1, "c": [None, 2]}}
    assert start == {"a": {"b": 1}}
    assert objects.set_("0", 1) == {"0": 1}


@pytest.mark.parametrize(("path", "message"), [("", "name a key"), ("a.b", r"a holds \[1\]"), ("a.99999999", "limit")])
def test_set_refuses(path, message):
    with pytest.raises(BlockError, match=message):
        objects.set_(path, 2, {"a": [1]})


def test_merge():
    given = [{"a": {"x": 1}, "b": {"x": 1}}, None, {"b": 2}, {"a": {"y": 2}, "b": {"y": 2}}]
    assert objects.merge(given) == {"a": {"y": 2}, "b": {"y": 2}}
    assert objects.merge(given, deep=True) == {"a": {"x": 1, "y": 2}, "b": {"y": 2}}
    assert given[0] == {"a": {"x": 1}, "b": {"x": 1}}


def test_pick():
    assert list(objects.pick({"a": 1, "b": 2, "c": 3}, ["c", "a"]).items()) == [("c", 3), ("a", 1)]
    assert objects.pick({"a": 1}, ["a", "z"], skip_missing=True) == {"a": 1}
    with pytest.raises(BlockError, match="Did you mean 'Name'"):
        objects.pick({"Name": 1}, ["name"])
