import pytest

from treadle import limits
from treadle.blocks import json
from treadle.sdk import BlockError


def test_parse():
    assert json.parse('\ufeff {"a": [1, 2.5, null, "\\u00e9"]}\r\n') == {"a": [1, 2.5, None, "é"]}
    deepest = "[" * limits.DOCUMENT_DEPTH + "1" + "]" * limits.DOCUMENT_DEPTH
    assert json.format_(json.parse(deepest)) == deepest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "is empty"),
        ('{\n"a": nope}', "line 2, column 6"),
        ('{"a": 1, "a": 2}', 'key "a" twice'),
        ("[NaN]", "NaN is not a number"),
        ("1e999", "1e999 is not a number"),
        pytest.param("9" * 5000, "limit of 1,000 digits", id="digits"),
        pytest.param("[" * 101 + "]" * 101, "limit of 100 levels", id="deep"),
        pytest.param('{"a":' * 100_000, "limit of 100 levels", id="very deep"),
    ],
)
def test_parse_refuses(text, message):
    with pytest.raises(BlockError, match=message):
        json.parse(text)


def test_format():
    assert json.format_({"b": "<é>", "a": None}) == '{"b": "<é>", "a": null}'
    assert json.format_({"b": 1, "a": 2}, 2, sort_keys=True) == '{\n  "a": 2,\n  "b": 1\n}'


def test_indentation_counts_toward_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "VALUE_BYTES", 1000)
    with pytest.raises(BlockError, match="limit of 1,000 bytes"):
        json.format_([[0] * 100], 16)
