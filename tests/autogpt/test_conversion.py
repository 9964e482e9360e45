import json

import pytest

from treadle.autogpt.conversion import coerce

TEXTS = {"type": "array", "items": {"type": "string"}}


@pytest.mark.parametrize(
    ("value", "kind", "expected", "is_lossy"),
    [
        (True, "string", "true", False),
        (3.0, "string", "3.0", False),
        ({"a": ["é"]}, "string", '{"a": ["\\u00e9"]}', False),
        (" 3.5 ", "number", 3.5, False),
        ("kiwi", "number", 0, True),
        ({"a": 1}, "number", 1, True),
        (True, "number", 1, False),
        ("-7.9", "integer", -7, True),
        (4.0, "integer", 4, False),
        (True, "integer", True, False),
        ("TRUE", "boolean", True, False),
        ("1", "boolean", True, False),
        ("yes", "boolean", False, True),
        ([0], "boolean", True, False),
        (" [1] ", "array", [1], False),
        (" [1 ", "array", ["[1"], False),
        ("[NaN]", "array", ["[NaN]"], False),
        ({"a": 1}, "array", [["a", 1]], False),
        (5, "array", [5], False),
        ('{"a": 1}', "object", {"a": 1}, False),
        ("[1]", "object", {"value": [1]}, True),
        ("word", "object", {"value": "word"}, True),
        (["a"], "object", {"0": "a"}, False),
        (None, "string", None, False),
        (5, ["null", "string", "integer"], "5", False),
        ([None, 1], TEXTS, ["null", "1"], False),
        ("x", {"type": "object", "properties": {}}, "x", False),
    ],
)
def test_a_value_becomes_the_pins_type(value, kind, expected, is_lossy):
    warnings = []
    converted = coerce(value, kind if isinstance(kind, dict) else {"type": kind}, warnings.append)
    assert (json.dumps(converted), bool(warnings)) == (json.dumps(expected), is_lossy)
