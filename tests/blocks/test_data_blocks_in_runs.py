"""Each data block once through the engine, by its public pin names."""

import re
from pathlib import Path

import pytest

CASES = [
    ("data.value", {"value": {"a": None}}, "value", {"a": None}),
    ("data.evaluate", {"expression": "a + 2.20", "values": {"a": 1.1}}, "result", 3.3),
    ("json.parse", {"text": "[1]"}, "value", [1]),
    ("json.format", {"value": [True]}, "text", "[true]"),
    ("list.get", {"items": [1, 2], "index": "-1"}, "value", 2),
    ("list.filter", {"items": [1, 2], "expression": "item > 1"}, "items", [2]),
    ("list.map", {"items": [1, 2], "expression": "item / 2"}, "items", [0.5, 1]),
    ("list.sort", {"items": ["10", "2"]}, "items", ["2", "10"]),
    ("list.unique", {"items": [1, 1]}, "items", [1]),
    ("list.batch", {"items": [1, 2], "size": 1}, "items", [[1], [2]]),
    ("list.flatten", {"items": [[1], [2]]}, "items", [1, 2]),
    ("list.merge", {"lists": [[1], None, [2]]}, "items", [1, 2]),
    ("list.slice", {"items": [1, 2], "stop": 1}, "items", [1]),
    ("list.count", {"items": []}, "result", 0),
    ("list.range", {"stop": 2}, "items", [0, 1]),
    ("math.calculate", {"operation": "add", "a": "0.1", "b": 0.2}, "result", 0.3),
    ("math.round", {"value": 2.675, "places": 2}, "result", 2.68),
    ("math.aggregate", {"operation": "mean", "items": [1, "2"]}, "result", 1.5),
    ("object.get", {"object": {"a": [1]}, "path": "a.0"}, "value", 1),
    ("object.set", {"path": "a", "value": 1}, "object", {"a": 1}),
    ("object.merge", {"objects": [{"a": 1}, {"b": 2}]}, "object", {"a": 1, "b": 2}),
    ("object.pick", {"object": {"a": 1, "b": 2}, "keys": ["b"]}, "object", {"b": 2}),
    ("text.template", {"template": "Hi {{ a }}", "values": {"a": "you"}}, "text", "Hi you"),
    ("text.split", {"text": "a\nb"}, "items", ["a", "b"]),
    ("text.join", {"items": ["a", 1], "separator": "-"}, "text", "a-1"),
    ("text.replace", {"text": "ab", "old": "a", "new": "c"}, "text", "cb"),
    ("text.regex", {"text": "a1 b2", "pattern": r"\d"}, "items", ["1", "2"]),
    ("text.count", {"text": "a b"}, "words", 2),
    ("xml.parse", {"text": "<a>1</a>"}, "value", {"a": "1"}),
    ("xml.format", {"value": {"a": 1}}, "text", '<?xml version="1.0" encoding="utf-8"?>\n<a>1</a>'),
]


@pytest.mark.parametrize(("block", "values", "pin", "value"), CASES, ids=[case[0] for case in CASES])
def test_block_runs(run_block, block, values, pin, value):
    record = run_block(block, pin, **values)
    assert (record.status, record.outputs) == ("succeeded", {pin: [value]})


def test_the_example_in_the_docs_runs(run):
    page = (Path(__file__).parents[2] / "docs" / "templates.md").read_text(encoding="utf-8")
    agent = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    record = run(agent, {"orders": [{"total": 100.1}, {"total": 5}, {"total": 200.2}]})
    assert record.outputs == {"note": ["2 large orders, worth 300.30"]}
