"""The builder has its own copy of some rules. Its unit tests read the same cases, so the two cannot drift apart."""

import json
from pathlib import Path

import pytest

from treadle.graph.document import read_document
from treadle.graph.paths import PathError, format_path, parse_path
from treadle.graph.schemas import can_fit
from treadle.services.templates import template_names

CASES = json.loads((Path(__file__).parents[2] / "web/src/builder/document/cases.json").read_bytes())


@pytest.mark.parametrize(("written", "value"), CASES["values"])
def test_values(written, value):
    assert read_document(f"key: {written}\n".encode(), "agent").data == {"key": value}


@pytest.mark.parametrize(("text", "path", "spelt"), CASES["paths"])
def test_paths(text, path, spelt):
    if path is None:
        with pytest.raises(PathError):
            parse_path(text)
    else:
        assert (list(parse_path(text)), format_path(parse_path(text))) == (path, spelt)


@pytest.mark.parametrize(("source", "sink", "fits"), CASES["fits"])
def test_links(source, sink, fits):
    assert can_fit(source, sink) == fits


@pytest.mark.parametrize(("template", "names"), CASES["templates"])
def test_variables(template, names):
    assert sorted(template_names(template)) == names
