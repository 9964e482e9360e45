import json

import pytest

from tests.support.cli import wait_until
from tests.support.served import ok

CALCULATOR = "b1ab9b19-67a6-406d-abf5-2dba76d00c79"
GET_LIST_ITEM = "262ca24c-1025-43cf-a578-534e23234e97"


@pytest.fixture
def script(served, api):
    """As one written for AutoGPT would call."""
    client = served.client()
    client.base_url, client.headers["X-API-Key"] = f"{served.url}/external-api/v1", api.key
    return client


def test_me_and_blocks(script, api):
    assert ok(script.get("/me")).keys() == {"id", "name", "email", "timezone"}
    assert ok(script.get("/me"))["email"] == api.email
    blocks = {each["id"]: each for each in ok(script.get("/blocks"))}
    assert blocks[GET_LIST_ITEM]["name"] == "GetListItemBlock"
    assert list(blocks[GET_LIST_ITEM]["inputSchema"]["properties"]) == ["list", "index"]
    assert list(blocks[GET_LIST_ITEM]["outputSchema"]["properties"]) == ["item", "error"]


def test_a_block_is_executed_by_its_id(script):
    assert ok(script.post(f"/blocks/{CALCULATOR}/execute", json={"operation": "Add", "a": 1, "b": 2})) == {
        "result": [3.0]
    }
    assert ok(script.post(f"/blocks/{GET_LIST_ITEM}/execute", json={"list": ["a", "b"], "index": -1})) == {
        "item": ["b"]
    }
    assert list(ok(script.post(f"/blocks/{GET_LIST_ITEM}/execute", json={"list": ["a"], "index": 5}))) == ["error"]
    assert (
        "Modulo"
        in ok(script.post(f"/blocks/{CALCULATOR}/execute", json={"operation": "Modulo", "a": 1, "b": 2}))["error"][0]
    )
    assert script.post(f"/blocks/{CALCULATOR}/execute", json={}).status_code == 400
    assert script.post("/blocks/unknown/execute", json={}).status_code == 404


def test_an_imported_graph_is_executed_and_its_results_read(script, api, request):
    case = json.loads((request.config.rootpath / "tests/autogpt/cases/02-static-link.json").read_text())
    graph = ok(api.post("/agents", json=case["agent"]))["id"]
    run = ok(script.post(f"/graphs/{graph}/execute/1", json={"node_input": case["inputs"]}))["id"]
    wait_until(lambda: ok(script.get(f"/graphs/{graph}/executions/{run}/results"))["status"] == "COMPLETED")
    results = ok(script.get(f"/graphs/{graph}/executions/{run}/results"))
    assert [each["scaled"] for each in results["output"] if "scaled" in each] == case["outputs"]["scaled"]
    assert [each["output"]["result"] for each in results["nodes"] if "result" in each["output"]] == [
        [1.5],
        [4.5],
        [7.5],
        [10.5],
    ]
    assert script.get(f"/graphs/another/executions/{run}/results").status_code == 404
    assert script.post(f"/graphs/{graph}/execute/2", json={}).status_code == 404
