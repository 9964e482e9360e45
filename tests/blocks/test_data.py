from treadle.blocks import data


def test_value():
    assert data.value({"a": [None]}) == {"a": [None]}


def test_evaluate():
    assert data.evaluate("{'total': a + b, 'same': a + b == 3.30}", {"a": 1.1, "b": 2.2}) == {
        "total": 3.3,
        "same": True,
    }
