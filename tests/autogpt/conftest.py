import json

import pytest

import treadle


@pytest.fixture
def save(tmp_path):
    def write(data, name="export.json"):
        (tmp_path / name).write_text(json.dumps(data, indent=1), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def run_export(save):
    return lambda data, inputs=None, **options: treadle.load(save(data)).run(inputs, **options)
