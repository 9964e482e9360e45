import pytest

from treadle import limits
from treadle.blocks import lists
from treadle.sdk import BlockError


def test_get():
    assert [lists.get([1, 2]), lists.get([1, None], -1, "x"), lists.get([], 0, False)] == [1, None, False]
    with pytest.raises(BlockError, match="no item 2; its length is 2"):
        lists.get([1, 2], 2)


def test_filter():
    assert lists.filter_([5, 1, 7, 9], "item > least and index < values.stop", {"least": 2, "stop": 3}) == [5, 7]
    with pytest.raises(BlockError, match="item 1: the object has no key 'a'"):
        lists.filter_([{"a": 1}, {}], "item.a")
    with pytest.raises(BlockError, match="has a mistake"):
        lists.filter_([], "item >")


def test_map(monkeypatch):
    assert lists.map_([0.1, 0.2], "[index, item * by]", {"by": 3}) == [[0, 0.3], [1, 0.6]]
    monkeypatch.setattr(limits, "VALUE_BYTES", 1000)
    with pytest.raises(BlockError, match="limit of 1,000 bytes"):
        lists.map_([1] * 100, "text", {"text": "a" * 100})


def test_sort_puts_numbers_then_text_then_blanks():
    items = [None, "10", "b", 2.5, "", "A", "1", "-3"]
    assert lists.sort(items) == ["-3", "1", 2.5, "10", "A", "b", None, ""]
    assert lists.sort(items, descending=True) == ["b", "A", "10", 2.5, "1", "-3", None, ""]
    assert lists.sort([2, "10", 1], compare="text") == [1, "10", 2]
    assert lists.sort(["2026-10-01", "2026-09-30"]) == ["2026-09-30", "2026-10-01"]


def test_sort_by_path_is_stable_and_leaves_its_input():
    rows = [{"id": 0}, {"id": 1, "a": {"b": 1}}, {"id": 2, "a": {"b": 2}}, {"id": 3, "a": {"b": "1"}}, {"id": 4}]
    assert [row["id"] for row in lists.sort(rows, "a.b", descending=True)] == [2, 1, 3, 0, 4]
    assert [row["id"] for row in rows] == [0, 1, 2, 3, 4]
    assert lists.sort([{"Unit Price": 2}, {"Unit Price": 1}], "Unit Price") == [{"Unit Price": 1}, {"Unit Price": 2}]


@pytest.mark.parametrize(
    ("items", "by", "message"),
    [
        (["950", "1,200"], "", "looks like a number"),
        (["$2", "$10"], "", "compare: text"),
        ([{"cost": 1}], "", "Set `by`"),
        ([{"cost": 1}, {"cost": 2}], "cots", "Did you mean 'cost'"),
        ([{}], "a..b", "is not a path"),
    ],
)
def test_sort_refuses_to_guess(items, by, message):
    with pytest.raises(BlockError, match=message):
        lists.sort(items, by)


def test_unique():
    items = [1, 1.0, True, "1", {"a": 1, "b": [2]}, {"b": [2], "a": 1}, [], {}, None, None]
    assert lists.unique(items) == [1, True, "1", {"a": 1, "b": [2]}, [], {}, None]
    assert lists.unique([{"a": 1, "b": 1}, {"a": 1, "b": 2}], "a") == [{"a": 1, "b": 1}]
    with pytest.raises(BlockError, match="Item 1 has nothing at 'a'"):
        lists.unique([{"a": 1}, {}], "a")


def test_batch():
    assert lists.batch([1, 2, 3], 2) == [[1, 2], [3]]
    assert lists.batch([], 2) == []


def test_flatten():
    assert lists.flatten([[1, [2, [3]]], "ab", []]) == [1, [2, [3]], "ab"]
    assert lists.flatten([[1, [2, [3]]]], 2) == [1, 2, [3]]


def test_merge():
    assert lists.merge([[1, [2]], None, [1]]) == [1, [2], 1]


def test_slice():
    assert [lists.slice_([1, 2, 3], stop=2), lists.slice_([1, 2, 3], -1), lists.slice_([1], 5)] == [[1, 2], [3], []]


def test_count():
    assert lists.count([None, []]) == 2


def test_range():
    assert [lists.range_(3), lists.range_(0, 5, -2), lists.range_(-1)] == [[0, 1, 2], [5, 3, 1], []]
    with pytest.raises(BlockError, match="limit of 1,000,000 items"):
        lists.range_(10**30)
    with pytest.raises(BlockError, match="cannot be 0"):
        lists.range_(3, step=0)
