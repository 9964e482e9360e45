import pytest

from treadle import limits
from treadle.blocks import xml
from treadle.sdk import BlockError

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'


def test_parse():
    text = '<a id="1"><b>é &amp; <![CDATA[<]]></b><b x="y">2</b><c/></a>'
    value = {"a": {"@id": "1", "b": ["é & <", {"@x": "y", "#text": "2"}], "c": None}}
    assert xml.parse(text) == value
    assert xml.parse(f'\ufeff\r\n<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<!DOCTYPE a>{text}') == value
    assert xml.parse(xml.format_(value, indent=2)) == value
    assert xml.parse("<a><b>1</b></a>", lists=["b"]) == {"a": {"b": ["1"]}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not XML"),
        ("<a>\n<b></a>", "mismatched tag: line 2"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entity 'b'"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "other.txt">]><a>&b;</a>', "entity 'b'"),
        ('<!DOCTYPE a SYSTEM "other.dtd"><a>&b;</a>', "entity 'b'"),
        ('<!DOCTYPE a [<!ATTLIST a b CDATA "c">]><a/>', "default for the attribute 'b'"),
        pytest.param("<a>" * 101, "limit of 100 levels", id="deep"),
    ],
)
def test_parse_refuses(text, message):
    with pytest.raises(BlockError, match=message):
        xml.parse(text)


def test_format():
    assert xml.format_({"a": {"@b": "<", "c": ["</c>", True]}}) == (
        f'{DECLARATION}<a b="&lt;"><c>&lt;/c&gt;</c><c>true</c></a>'
    )
    assert xml.format_([1, [2]], "a") == f"{DECLARATION}<a><item>1</item><item><item>2</item></item></a>"


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": 1, "b": 2}, "Set `root`"),
        ([1], "Set `root`"),
        ({"a": {"R&D": 1}}, '"R&D" is not a name'),
        ({"a": {"@1": 1}}, '"1" is not a name'),
        ({"a": {"b c='d'": 1}}, "Invalid element name"),
        ({"a": {"@b": [1]}}, "must hold text"),
        ({"a": "\x00"}, "not allowed in XML"),
        ({"a": {"b" * 100: [0] * 100}}, "limit of 1,000 bytes"),
    ],
)
def test_format_refuses(value, message, monkeypatch):
    monkeypatch.setattr(limits, "VALUE_BYTES", 1000)
    with pytest.raises(BlockError, match=message):
        xml.format_(value)
