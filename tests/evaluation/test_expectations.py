import pytest

from treadle.platform.replay.expectations import Ruling, expectation_fault, is_same, unmet

PERSON = {"type": "object", "required": ["age"], "properties": {"age": {"type": "integer"}}}


def no_judge(criterion, value):
    raise AssertionError("The judge was asked.")


@pytest.mark.parametrize(
    ("expectation", "values"),
    [
        ([], []),
        ([1, {"a": [2.0]}], [1.0, {"a": [2]}]),
        ({"equals": None}, [None]),
        ({"equals": [1, 2]}, [[1, 2]]),
        ({"contains": ["Oslo", "rain"]}, ["rain in Oslo", "Oslo: rain"]),
        ({"contains": "Ålesund"}, [{"city": "Ålesund"}]),
        ({"regex": r"(?i)^oslo\b"}, ["OSLO is wet"]),
        ({"schema": PERSON}, [{"age": 3}]),
    ],
)
def test_met(expectation, values):
    assert expectation_fault(expectation) is None
    assert unmet(expectation, values, no_judge) == []


@pytest.mark.parametrize(
    ("expectation", "values", "reason"),
    [
        ([1], [1, 1], "There are 2 values, not 1: [1, 1], not [1]."),
        ([1, 2], [1, "2"], 'Value 2 is "2", not 2.'),
        ({"equals": 1}, [True], "The value is true, not 1."),
        ({"contains": "a"}, [], "There is no value."),
        ({"contains": ["a", "B"]}, ["ab"], 'The value does not contain "B": it is "ab".'),
        ({"regex": "^a"}, ["a", "ba"], 'Value 2 does not match "^a": it is "ba".'),
        ({"schema": PERSON}, [{"age": "3"}], 'The value at age must be a whole number, not "3".'),
        ({"contains": "a", "judge": "Is kind"}, ["b"], 'The value does not contain "a": it is "b".'),
    ],
)
def test_unmet(expectation, values, reason):
    assert unmet(expectation, values, no_judge) == [reason]


def test_long_values_are_shown_where_they_part():
    [reason] = unmet({"equals": "x" * 900 + "wanted"}, ["x" * 900 + "given"], no_judge)
    assert reason.count('xgiven"') == reason.count('xwanted"') == 1
    assert len(reason) < 200


def test_the_judge_rules_on_each_value():
    def judge(criterion, value):
        return Ruling(value == "Please", f"{criterion}? No.")

    reasons = unmet({"judge": "Is kind"}, ["Please", "Go"], judge)
    assert reasons == ['Value 2 does not meet "Is kind", says the judge: Is kind? No.']


@pytest.mark.parametrize(
    ("expectation", "cause"),
    [
        ({}, "An expectation is"),
        ("text", "An expectation is"),
        ({"contain": "a"}, "Did you mean 'contains'?"),
        ({"contains": []}, "none of them empty"),
        ({"contains": ["a", ""]}, "none of them empty"),
        ({"contains": 3}, "takes text"),
        ({"regex": "("}, "not a regular expression"),
        ({"judge": " "}, "not empty"),
        ({"schema": {"type": "strng"}}, "Did you mean 'string'?"),
        ({"schema": True}, "as an object"),
    ],
)
def test_what_is_no_expectation_is_named(expectation, cause):
    assert cause in expectation_fault(expectation)


def test_true_is_not_1_at_any_depth():
    assert not is_same({"a": [True]}, {"a": [1]})
    assert is_same({"a": [1], "b": 2}, {"b": 2.0, "a": [1]})
