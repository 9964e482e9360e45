"""Graphs whose outputs on AutoGPT are known."""

import json
import random
from pathlib import Path

import pytest

import treadle
from tests.autogpt.exports import warned
from treadle.autogpt.importer import import_export
from treadle.graph.document import Document
from treadle.graph.writer import write_yaml
from treadle.platform.catalogue import catalogue_for
from treadle.platform.home import LOCAL_USER, Home
from treadle.platform.replay.player import replay
from treadle.platform.replay.recording import record_run
from treadle.platform.replay.test_file import read_test, write_test

CASES = {path.stem: json.loads(path.read_bytes()) for path in sorted(Path(__file__).with_name("cases").glob("*.json"))}


def imported(data):
    return import_export(data, catalogue_for(None).registry).data


def comparable(outputs, ordered):
    """As text, so that true is not 1 and 5.0 is not 5."""
    texts = {name: [json.dumps(each, sort_keys=True) for each in values] for name, values in outputs.items()}
    return {name: values if ordered else sorted(values) for name, values in texts.items()}


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_the_same_outputs_directly_and_after_import(name, run_export, tmp_path):
    case = CASES[name]
    direct = run_export(case["agent"], case["inputs"])
    assert direct.status == "succeeded"
    assert comparable(direct.outputs, case["ordered"]) == comparable(case["outputs"], case["ordered"])
    (tmp_path / "agent.yaml").write_text(write_yaml(imported(case["agent"])), encoding="utf-8")
    again = treadle.load(tmp_path / "agent.yaml").run(case["inputs"])
    assert comparable(again.outputs, case["ordered"]) == comparable(case["outputs"], case["ordered"])
    assert (again.status, sorted(again.warnings)) == ("succeeded", sorted(direct.warnings))


@pytest.mark.parametrize("name", CASES)
def test_a_case_replays_as_a_test(name, run_export):
    home, run = Home(), run_export(CASES[name]["agent"], CASES[name]["inputs"])
    test = read_test(write_test(record_run(home, LOCAL_USER, run.id)).encode(), name)
    assert replay(test, home.catalogue.prepare(Document(name, CASES[name]["agent"])), home.settings).differences == []


@pytest.mark.parametrize("name", CASES)
def test_the_order_of_arrays_means_nothing(name):
    agent, chance = CASES[name]["agent"], random.Random(7)
    shuffled = agent | {key: chance.sample(agent[key], len(agent[key])) for key in ("nodes", "links")}
    assert write_yaml(imported(shuffled)) == write_yaml(imported(agent))


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("03-queue-pairing", ["Node 'fill_text_template' dropped 1 value"]),
        ("07-dynamic-output-pins", ["Output 'absent'", "coupon"]),
        ("08-error-routing", ["Node 'get_list_item", "failed", "no item 8"]),
        ("10-type-coercion", ["Node 'calculator", '"kiwi" is not a number, so 0']),
        ("10-type-coercion", ["Node 'calculator", "its length, 3"]),
        ("12-defaults-and-links", ["Node 'combine_texts", "never ran", "inputs.null_default has no value"]),
        ("15-invalid-value-stalls", ["Node 'calculator'", "Modulo"]),
    ],
)
def test_what_autogpt_passes_over_leaves_a_warning(name, parts, run_export):
    assert warned(run_export(CASES[name]["agent"], CASES[name]["inputs"]), *parts)


@pytest.mark.parametrize("number", ["01", "02", "04", "06", "09", "11", "13", "14"])
def test_a_sound_run_has_no_warning(number, run_export):
    [case] = (case for name, case in CASES.items() if name.startswith(number))
    assert run_export(case["agent"], case["inputs"]).warnings == []
