"""Agents and their versions."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.library import add, said, save, saying, share, source, start
from tests.support.served import ok
from treadle import limits
from treadle.graph.document import read_document

FULL = {
    "name": "Ünï\0code 😀",
    "treadle": 1,
    "layout": {"z": {"y": 2.5, "x": 10**30}, "a": [1.0, None]},
    "notes": {"why": "no\n 012"},
    "outputs": {"said": "z.text"},
    "nodes": {"z": {"with": {"template": "{{ b }}", "values.b": 1, "values": {"b": 2}}, "block": "text.template"}},
}


@pytest.mark.parametrize("kind", ["application/json", "application/yaml", "application/x-www-form-urlencoded", None])
def test_the_body_is_an_agent_file_whatever_its_content_type(api, kind):
    for file in (saying("hi"), json.dumps(FULL), "\ufeff" + saying("hi").replace("\n", "\r\n")):
        made = ok(api.post("/agents", content=file, headers={"Content-Type": kind} if kind else {}), 201)
        assert made["version"] == 1
        assert source(api, made["id"], 1) == file


def test_saving_loses_nothing_of_the_data_or_its_order(api):
    agent = add(api, json.dumps(FULL))
    exports = [api.get(f"/agents/{agent}/export", params={"format": form}).content for form in ("yaml", "json")]
    kept = [ok(api.get(f"/agents/{agent}/versions/1"))["document"], *(read_document(e, "a").data for e in exports)]
    assert [json.dumps(each) for each in kept] == [json.dumps(FULL)] * 3
    assert exports[0].startswith(b"name:")


def test_every_problem_is_reported_with_its_line_and_nothing_is_saved(api):
    file = saying("hi").replace("text.template", "text.templat").replace("outputs", "outptus")
    refused = ok(api.post("/agents", content=file), 422)
    assert [each["line"] for each in refused["problems"]] == [5, 6]
    checked = ok(api.post("/agents/validate", content=file))
    assert (checked["valid"], checked["problems"]) == (False, refused["problems"])
    assert ok(api.post("/agents/validate", content=saying("hi")))["valid"]
    for junk in (b"", b"\xff", b"[1]", b"a: \0", b'{"treadle": 1, "name": "\\ud800"}', b'treadle: 1\nname: "\\ud800"'):
        assert ok(api.post("/agents", content=junk), 422)["problems"]
    assert ok(api.get("/agents"))["items"] == []


def test_an_autogpt_export_is_kept_as_converted_and_cannot_run_with_a_placeholder(api):
    values = {"credentials": {"id": "their-credential-id", "provider": "acme", "type": "api_key"}}
    node = {"id": "n1", "block_id": "00000000-0000-4000-8000-000000000000", "input_default": values}
    made = ok(api.post("/agents", json={"name": "Imported", "nodes": [node], "links": []}), 201)
    assert made["warnings"]
    for text in (source(api, made["id"], 1), api.get(f"/agents/{made['id']}/export").text):
        assert "dialect: autogpt" in text
        assert "their-credential-id" not in text
    assert start(api, made["id"]).status_code == 422


def test_an_export_is_converted_without_being_saved_and_its_gaps_have_places(api):
    node = {"id": "n1", "block_id": "00000000-0000-4000-8000-000000000000", "input_default": {}}
    converted = ok(api.post("/agents/convert", json={"name": "Imported", "nodes": [node], "links": []}))["source"]
    [name] = read_document(converted.encode(), "agent").data["nodes"]
    checked = ok(api.post("/agents/validate", content=converted))
    assert (checked["valid"], [gap["at"][:2] for gap in checked["gaps"]]) == (True, [["nodes", name]])
    faulty = (
        "treadle: 1  # Kept.\nnodes: {a: {block: flow.for_each, with: {items: []}, body: {nodes: {a: {block: no}}}}}"
    )
    assert ok(api.post("/agents/convert", content=faulty)) == {"source": faulty, "notes": []}
    [problem] = ok(api.post("/agents/validate", content=faulty))["problems"]
    assert problem["at"] == ["nodes", "a", "body", "nodes", "a", "block"]
    assert ok(api.post("/agents/convert", content="a: ["), 422)["problems"]
    assert ok(api.get("/agents"))["items"] == []


def test_history_the_active_version_and_restore(api):
    agent = add(api, saying("one"))
    ok(save(api, agent, saying("two", "Renamed"), 1, message="Second"), 201)
    ok(save(api, agent, saying("three", "Later"), 2, activate=False), 201)
    shown = ok(api.get(f"/agents/{agent}"))
    assert (shown["name"], shown["active_version"], shown["latest_version"]) == ("Renamed", 2, 3)
    assert said(api, agent) == "two"
    assert ok(api.post(f"/agents/{agent}/versions/3/activate"))["name"] == "Later"
    assert said(api, agent) == "three"
    assert ok(api.post(f"/agents/{agent}/versions/1/restore"), 201)["version"] == 4
    assert (said(api, agent), source(api, agent, 2)) == ("one", saying("two", "Renamed"))
    first = ok(api.get(f"/agents/{agent}/versions", params={"limit": 3}))
    rest = ok(api.get(f"/agents/{agent}/versions", params={"cursor": first["next_cursor"]}))
    history = [(each["version"], each["message"], each["author_email"]) for each in first["items"] + rest["items"]]
    assert history == [
        (4, "Restored version 1", api.email),
        (3, "", api.email),
        (2, "Second", api.email),
        (1, "", api.email),
    ]
    assert api.get(f"/agents/{agent}/versions/5").status_code == 404


def test_the_same_content_makes_no_version_but_a_comment_does(api):
    agent = add(api, saying("one"))
    assert ok(save(api, agent, saying("one"), 1), 200)["version"] == 1
    commented = saying("one") + "# More.\n"
    assert ok(save(api, agent, commented, 1), 201)["version"] == 2
    # As when the answer to a save was lost, and it is sent again.
    assert ok(save(api, agent, commented, 1), 200)["version"] == 2
    assert api.get(f"/agents/{agent}/export").text == commented


def drafts(api, agent):
    found = ok(api.get(f"/agents/{agent}/drafts"))["items"]
    return {ok(api.get(f"/agents/{agent}/drafts/{each['id']}"))["source"]: each["id"] for each in found}


def test_a_stale_save_is_refused_and_kept_for_its_sender(api, other):
    agent = add(api, saying("one"))
    share(api, agent, other, "edit")
    ok(save(api, agent, saying("two"), 1))
    refusals = [ok(save(other, agent, saying(text), 1), 409) for text in ("mine", "mine", "more")]
    kept = drafts(other, agent)
    assert list(kept) == [saying("more"), saying("mine")]
    assert kept[saying("mine")] in refusals[0]["detail"]
    assert drafts(api, agent) == {}
    assert api.get(f"/agents/{agent}/drafts/{kept[saying('mine')]}").status_code == 404
    ok(save(other, agent, saying("mine"), 2), 201)
    ok(other.delete(f"/agents/{agent}/drafts/{kept[saying('more')]}"), 204)
    assert drafts(other, agent) == {}


def test_a_draft_past_the_limit_is_refused_and_pushes_out_no_other(api):
    agent, files = add(api, saying("one")), [saying(f"text{number}") for number in range(limits.USER_DRAFTS)]
    ok(save(api, agent, saying("two"), 1))
    for file in [*files, files[0]]:
        assert "is kept as your draft" in ok(save(api, agent, file, 1), 409)["detail"]
    assert "not kept" in ok(save(api, agent, saying("more"), 1), 409)["detail"]
    assert set(drafts(api, agent)) == set(files)


def test_of_racing_saves_one_wins_and_none_is_lost(api):
    agent, files = add(api, saying("one")), [saying(f"text{number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda file: save(api, agent, file, 1).status_code, files))
    assert sorted(statuses) == [201] + [409] * 7
    assert sorted([source(api, agent, 2), *drafts(api, agent)]) == files


def test_a_fork_outlives_its_original_and_so_do_runs(api, other):
    agent = add(api, saying("one"))
    ok(save(api, agent, saying("two"), 1))
    share(api, agent, other, "view")
    fork = ok(other.post(f"/agents/{agent}/fork", params={"version": 1}), 201)["id"]
    run = ok(start(api, agent))["id"]
    ok(api.delete(f"/agents/{agent}"), 204)
    assert [
        each.status_code for each in (api.get(f"/agents/{agent}"), start(api, agent), api.get(f"/agents/{fork}"))
    ] == [404] * 3
    assert ok(api.get(f"/runs/{run}"))["outputs"] == {"said": ["two"]}
    assert said(other, fork) == "one"


def test_search_and_favourites(api, other):
    ids = {name: add(api, saying("hi", name)) for name in ("100% ÉTÉ", "100 a_b", "Straße axb")}
    add(api, saying("hi", "Plain") + "description: Reads the NEWS\n")

    def names(client=api, **params):
        return [each["name"] for each in ok(client.get("/agents", params=params))["items"]]

    assert names(q="%") == names(q="été 100") == ["100% ÉTÉ"]
    assert (names(q="A_B"), names(q="STRASSE"), names(q="news"), names(q="\\")) == (
        ["100 a_b"],
        ["Straße axb"],
        ["Plain"],
        [],
    )
    share(api, ids["100 a_b"], other, "view")
    for _ in range(2):
        ok(other.put(f"/agents/{ids['100 a_b']}/favourite"), 204)
    assert (names(other), names(other, favourite=True), names(favourite=True)) == (["100 a_b"], ["100 a_b"], [])
    ok(other.delete(f"/agents/{ids['100 a_b']}/favourite"), 204)
    assert names(other, favourite=True) == []


def test_blocks(api):
    block = ok(api.get("/blocks/text.template"))
    assert (block["required"], block["outputs"]["text"]["type"]) == (["template"], "string")
    found = ok(api.get("/blocks", params={"q": "TEXT.templ"}))["items"]
    assert block in found
    assert len(found) < len(ok(api.get("/blocks"))["items"])
    assert "text.template" in ok(api.get("/blocks/text.templat"), 404)["detail"]


def test_the_list_shows_each_user_their_own_last_run(served, api, other):
    agent, idle = add(api, saying("hi")), add(other, saying("idle"))
    share(api, agent, other, "run")

    def last_runs(client, **query):
        return {each["id"]: each["last_run"] for each in ok(client.get("/agents", params=query))["items"]}

    ok(start(api, agent))
    latest = ok(start(api, agent))["id"]
    assert last_runs(other) == {agent: None, idle: None}
    theirs = ok(start(other, agent))["id"]
    [summary] = [each for each in ok(api.get("/runs"))["items"] if each["id"] == latest]
    assert last_runs(api) == {agent: {key: summary[key] for key in ("id", "status", "created_at", "cost_usd")}}
    assert {key: run["id"] for key, run in last_runs(other, shared=True).items()} == {agent: theirs}
    assert last_runs(other, shared=False) == {idle: None}
    narrow = ok(api.post("/keys", json={"name": "narrow", "scopes": ["agents:read"]}))["key"]
    assert last_runs(served.client(narrow)) == {agent: None}


def test_a_client_that_hangs_up_in_mid_body_is_no_server_error(served, api):
    head = f"POST /api/v1/agents HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {api.key}\r\nContent-Length: 99\r\n"
    with socket.create_connection(("127.0.0.1", served.port)) as connection:
        connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        # The server says this when the route starts to read the body.
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
    assert ok(api.get("/agents"))["items"] == []
    assert "ClientDisconnect" not in served.log
