import json

import pytest

from treadle import limits
from treadle.errors import InputError
from treadle.graph.parse import parse_agent
from treadle.platform.evaluation.cases import read_cases

INPUTS = {
    "order_id": {"type": "string"},
    "count": {"type": "integer", "default": 1},
    "tags": {"type": "array", "default": []},
    "token": {"type": "string", "secret": True, "default": ""},
}
AGENT, _ = parse_agent(
    {"treadle": 1, "inputs": INPUTS, "outputs": {"reply": "inputs.order_id", "count": "inputs.count"}}
)
CLEAN = "order_id,count,reply.contains\n007,2,Ålesund\n008,,\n"


def read(text):
    cases = read_cases(text if isinstance(text, bytes) else text.encode(), [AGENT])
    return [(case.inputs_for(INPUTS), case.expect) for case in cases]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        f"Cases for the shop,,\n,,\n{CLEAN},,\n\n",
        "Order ID, COUNT, Reply.Contains, Notes\n007, 2, Ålesund , ask Support\n008\n",
        '{"inputs": {"order_id": "007", "count": 2}, "expect": {"reply": {"contains": ["Ålesund"]}}}\r\n\r\n'
        '{"inputs": {"order_id": "008"}}',
        '{"order_id": "007", "count": 2, "reply.contains": "\\u00c5lesund"}\n{"order_id": "008"}\n',
        json.dumps([{"order_id": "007", "count": 2, "reply.contains": "Ålesund"}, {"order_id": "008"}], indent=2),
    ],
)
def test_files_as_people_save_them(text):
    first = {"order_id": "007", "count": 2}, {"reply": {"contains": ["Ålesund"]}}
    assert read(text) == [first, ({"order_id": "008"}, {})]


def test_cells_take_their_inputs_types_and_contains_may_be_repeated():
    text = 'order_id,tags,reply.contains,reply.contains,reply.schema\n,"[1, ""a""]",a,b,"{""type"": ""string""}"'
    checks = {"contains": ["a", "b"], "schema": {"type": "string"}}
    assert read(text) == [({"order_id": "", "tags": [1, "a"]}, {"reply": checks})]


@pytest.mark.parametrize(
    ("cell", "value", "wanted"),
    [("3", "3", "3"), ("3", 3, 3), ("3.50", 3, 3.5), ("TRUE", False, True), ("[1]", [2], [1]), ("many", 3, "many")],
)
def test_a_cell_is_compared_as_the_outputs_type(cell, value, wanted):
    [case] = read_cases(f"order_id,count.equals\n1,{cell}".encode(), [AGENT])
    assert json.dumps(case.expectation("count", [value])) == json.dumps({"equals": wanted})


def test_a_case_with_no_name_is_named_by_its_inputs_but_not_the_secret_ones():
    cases = read_cases(b"name,token,count,order_id\n,hush,2,7\nRefund,hush,8,1", [AGENT])
    assert [case.name for case in cases] == ["7, 2", "Refund"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no cases"),
        ("order_id,reply\n", "no cases"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        ("order_id,reply.contain\n1,a", "Did you mean 'reply.contains'"),
        ("order_id,reply,Reply.equals\n1,a,b", "given twice"),
        ("order_id,reply.regex\n1,a\n2,(", "Case 2: Output 'reply': .*not a regular expression"),
        ("order_id,reply\n1,a\n2,a,b", "Line 3 has 3 values[^`]*$"),
        ('{"order_id": "1"}\n\n{"order_id": ', "Line 3: This is not valid JSON"),
        ('{"order_id": "1", "order_id": "2"}', "Line 1: .*order_id"),
        ('# Shop\n{"order_id": "1"}', "Line 1: This is not valid JSON"),
        ("order_id,Remarks\n1,a", "Known names: name, notes, reply, count, order_id"),
        ('{"order_id": "1"}\n3', "Case 2: A case is an object"),
        ('{"inputs": {}, "expected": {"reply": "a"}}', "Did you mean 'expect'"),
        ('{"inputs": {}, "expect": {"replies": "a"}}', "not an output"),
        ('{"inputs": {}, "expect": ["a"]}', "are objects"),
        pytest.param('{"tags": ' + "[" * 5000 + "]" * 5000 + "}", "nested deeper", id="deep"),
        pytest.param("{}\n" * (limits.CASES + 1), "limit is 1,000", id="many"),
        pytest.param("a" * (limits.CASES_BYTES + 1), "limit of 5 MiB", id="large"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
