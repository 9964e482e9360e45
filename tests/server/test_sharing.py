"""Shares, nested agents and presets: what one user's work shows to another."""

import pytest
from sqlalchemy import select

import treadle
from tests.support.library import add, nesting, said, save, saying, share, source, start
from tests.support.served import ok
from treadle.platform.library import Library
from treadle.store.tables.library import presets

RIGHTS = [None, "view", "run", "edit", "own"]


@pytest.mark.parametrize("right", RIGHTS[:-1])
def test_each_right_allows_what_it_says_and_no_more(served, api, other, right):
    agent, stranger = add(api, saying("one")), served.first_admin
    if right:
        share(api, agent, other, right)
    for needed, method, path, options in [
        ("view", "GET", "", {}),
        ("view", "GET", "/versions", {}),
        ("view", "GET", "/versions/1", {}),
        ("view", "GET", "/export", {}),
        ("view", "POST", "/fork", {}),
        ("view", "PUT", "/favourite", {}),
        ("run", "POST", "/runs", {"json": {"inputs": {}}}),
        ("run", "POST", "/presets", {"json": {"name": "Mine", "inputs": {}}}),
        ("edit", "POST", "/versions?base_version=1", {"content": saying("two")}),
        ("edit", "POST", "/versions/1/activate", {}),
        ("edit", "POST", "/versions/1/restore", {}),
        ("own", "GET", "/shares", {}),
        ("own", "POST", "/shares", {"json": {"email": stranger.email, "right": "view"}}),
        ("own", "DELETE", f"/shares/{other.user_id}", {}),
        ("own", "DELETE", "", {}),
    ]:
        response = other.request(method, f"/agents/{agent}{path}", **options)
        if RIGHTS.index(right) >= RIGHTS.index(needed):
            assert response.is_success, path
        else:
            assert response.status_code == (403 if right else 404), path
    assert stranger.get(f"/agents/{agent}").status_code == 404


def test_a_share_is_changed_and_revoked_at_once(api, other):
    agent = add(api, saying("one"))
    ok(api.post(f"/agents/{agent}/shares", json={"email": f" {other.email.upper()}", "right": "run"}))
    assert said(other, agent) == "one"
    share(api, agent, other, "view")
    assert start(other, agent).status_code == 403
    assert [(each["email"], each["right"]) for each in ok(api.get(f"/agents/{agent}/shares"))["items"]] == [
        (other.email, "view")
    ]
    ok(api.delete(f"/agents/{agent}/shares/{other.user_id}"), 204)
    assert (start(other, agent).status_code, ok(other.get("/agents"))["items"]) == (404, [])
    for email, status in (("nobody@example.org", 404), (api.email, 422)):
        ok(api.post(f"/agents/{agent}/shares", json={"email": email, "right": "run"}), status)


def test_a_nested_agent_is_pinned_and_survives_its_deletion(api, tmp_path):
    child = add(api, saying("one"))
    middle = add(api, nesting(f"{child}@1"))
    parent = add(api, nesting(f"{middle}@1"))
    ok(save(api, child, saying("two"), 1))
    for gone in (child, middle):
        ok(api.delete(f"/agents/{gone}"))
    edited = nesting(f"{middle}@1", "Edited")
    assert ok(api.post("/agents/validate", params={"agent": parent}, content=edited))["valid"]
    ok(save(api, parent, edited, 1), 201)
    assert said(api, parent) == "one"
    for form in ("yaml", "json"):
        exported = api.get(f"/agents/{parent}/export", params={"format": form}).content
        (tmp_path / f"agent.{form}").write_bytes(exported)
        assert treadle.load(tmp_path / f"agent.{form}").run({}).outputs == {"said": ["one"]}
        assert said(api, add(api, exported)) == "one"


def test_what_cannot_be_nested(api, other, tmp_path):
    (tmp_path / "child.yaml").write_text(saying("one"))
    own, private, viewed = add(api, saying("one")), add(other, saying("one")), add(other, saying("one"))
    share(other, viewed, api, "view")
    for reference, reason in {
        tmp_path / "child.yaml": "opens no files",
        "../child.yaml": "opens no files",
        own: f"such as {own}@1",
        f"{own}@2": "no version 2",
        f"{private}@1": "There is no agent",
        f"{viewed}@1": "the right to run",
    }.items():
        [problem] = ok(api.post("/agents", content=nesting(reference)), 422)["problems"]
        assert (problem["line"], reason in problem["message"]) == (7, True), problem


def test_nesting_cannot_multiply_an_agent_past_the_size_limit(api):
    large = add(api, saying("one") + f"notes: {{text: {'x' * 3_000_000}}}\n")
    file = nesting(f"{large}@1") + f"notes: {{text: {'x' * 3_000_000}}}\n"
    assert "limit of 5 MiB" in ok(api.post("/agents", content=file), 422)["detail"]


def test_your_own_nested_agent_goes_with_its_parent(api, other):
    child = add(api, saying("one"))
    parent = add(api, nesting(f"{child}@1"))
    share(api, parent, other, "edit")
    ok(save(other, parent, nesting(f"{child}@1", "Edited"), 1), 201)
    assert (said(other, parent), other.get(f"/agents/{child}").status_code) == ("one", 404)


def test_a_teammates_nested_agent_reaches_only_those_whom_its_owner_chose(served, api, other):
    third, child = served.user(), add(other, saying("confidential"))
    share(other, child, api, "run")
    parent = add(api, nesting(f"{child}@1"))
    indirect = [add(api, nesting(f"{parent}@1")), ok(api.post(f"/agents/{parent}/fork"))["id"]]
    for agent in (parent, *indirect):
        share(api, agent, third, "edit")
        file = source(third, agent, 1)
        uses = [start(third, agent), third.get(f"/agents/{agent}/export"), third.post(f"/agents/{agent}/fork")]
        assert [each.status_code for each in uses] == [403] * 3
        assert save(third, agent, f"{file}# Laundered.\n", 1).status_code == 422
        assert "confidential" not in third.get(f"/agents/{agent}/versions/1").text
    assert third.post("/agents", content=nesting(f"{parent}@1")).status_code == 422
    share(other, child, third, "view")
    assert said(third, parent) == "confidential"
    ok(other.delete(f"/agents/{child}"))
    assert said(api, parent) == "confidential"


def test_an_editor_cannot_nest_what_would_lock_the_owner_out(served, api, other):
    third, parent = served.user(), add(api, saying("one"))
    child = add(third, saying("two"))
    share(third, child, other, "run")
    share(api, parent, other, "edit")
    assert "this agent's owner" in ok(save(other, parent, nesting(f"{child}@1"), 1), 422)["detail"]


TAKING = saying("hi") + "inputs: {count: {type: integer}, token: {type: string, secret: true, minLength: 9}}\n"


def test_a_preset_stays_with_its_version_and_its_user(served, api, other):
    agent = add(api, TAKING)
    share(api, agent, other, "edit")
    path = f"/agents/{agent}/presets"
    preset = ok(api.post(path, json={"name": "Daily", "inputs": {"count": 3}}), 201)
    ok(save(api, agent, saying("hi"), 1))
    assert Library(served.home, api.user_id).preset(agent, preset["id"]) == (1, {"count": 3})
    assert (ok(api.get(path))["items"], ok(other.get(path))["items"]) == ([preset], [])
    for method in ("GET", "PATCH", "DELETE"):
        ok(other.request(method, f"{path}/{preset['id']}", json={}), 404)
        ok(api.request(method, f"/agents/{add(api, TAKING)}/presets/{preset['id']}", json={}), 404)
    assert "no input 'count'" in ok(api.patch(f"{path}/{preset['id']}", json={"version": 2}), 422)["detail"]
    for inputs in ({"count": "many"}, {"cuont": 1}, {"token": "hunter2"}):
        assert "hunter2" not in ok(api.post(path, json={"name": "Bad", "inputs": inputs, "version": 1}), 422)["detail"]
    ok(api.delete(f"{path}/{preset['id']}"), 204)
    assert ok(api.get(path))["items"] == []


def test_a_presets_secret_is_sealed_and_never_shown(served, api):
    agent, secret = add(api, TAKING), "correct-horse"
    path, library = f"/agents/{agent}/presets", Library(served.home, api.user_id)
    made = ok(api.post(path, json={"name": "Daily", "inputs": {"count": 3, "token": secret}}), 201)
    changed = ok(api.patch(f"{path}/{made['id']}", json={"inputs": {"count": 4}}))
    assert (changed["inputs"], changed["secret_inputs"]) == ({"count": 4}, ["token"])
    assert library.preset(agent, made["id"]) == (1, {"count": 4, "token": secret})
    with served.home.database.read() as connection:
        row = connection.execute(select(presets).filter_by(id=made["id"])).one()
    assert secret not in f"{made}{changed}{api.get(path).text}{tuple(row)}"
    ok(save(api, agent, TAKING.replace("secret: true, ", ""), 1))
    ok(api.patch(f"{path}/{made['id']}", json={"version": 2}))
    assert library.preset(agent, made["id"]) == (2, {"count": 4})
