"""Walks the OpenAPI document, so that a new route cannot be left open or out of these checks."""

import re
import subprocess
import sys

import pytest

from tests.support.served import Served, add_agent, ok, start_run

PUBLIC = {
    "get /healthz",
    "get /api/v1/login/methods",
    "post /api/v1/login",
    "post /api/v1/tickets/inspect",
    "post /api/v1/tickets/redeem",
}
NOT_OWNED = {"name": "math.calculate", "block_id": "unknown"}
FOR_ADMINS = re.compile(r"/api/v1/(users|invitations|flags|audit-log)|/metrics")
AGENT = "nodes: {ask: {block: flow.review, with: {value: 1}, credential: shop}}\n"
REQUESTS = {
    "get /api/v1/runs/{run_id}/step": {"params": {"path": "/ask:0:"}},
    "put /api/v1/agents/{agent_id}/test-policy": {"json": {"required": True}},
    "get /api/v1/agents/{agent_id}/diff": {"params": {"from": 1, "to": 2}},
    "post /api/v1/agents/{agent_id}/evaluations": {"json": {"cases": [{}]}},
    "put /api/v1/agents/{agent_id}/slots/{slot}": {"json": {"credential": "own"}},
    "post /api/v1/agents/{agent_id}/presets": {"json": {"name": "mine", "inputs": {}}},
    "post /api/v1/agents/{agent_id}/shares": {"json": {"email": "someone@example.org", "right": "view"}},
    "post /api/v1/agents/{agent_id}/versions": {"content": f"treadle: 1\n{AGENT}", "params": {"base_version": 1}},
}
# These name something of the caller's own, and make it if it is not there.
CREATES = {"put /api/v1/credentials/{credential_name}", "put /api/v1/files/workspace/{file_path}"}


def operations(served):
    document = ok(served.client().get(f"{served.url}/openapi.json"))
    return [(method, path, each) for path, methods in document["paths"].items() for method, each in methods.items()]


def belongings(served, client):
    """One of everything that a path can name."""
    ok(client.put("/credentials/shop", json={"secret": "a secret"}))
    ok(client.put("/files/workspace/notes.txt", content=b"notes"))
    agent, friend = add_agent(client, AGENT), served.user()
    ok(client.post(f"/agents/{agent}/shares", json={"email": friend.email, "right": "view"}))
    ok(client.post(f"/agents/{agent}/versions?base_version=1", content=f"treadle: 1\nname: Second\n{AGENT}"))
    assert (
        client.post(f"/agents/{agent}/versions?base_version=1", content=f"treadle: 1\nname: Stale\n{AGENT}").status_code
        == 409
    )
    run = start_run(client, agent)
    return {
        "agent_id": agent,
        "version": 1,
        "slot": "shop",
        "credential_name": "shop",
        "file_path": "notes.txt",
        "user_id": friend.user_id,
        "run_id": run["id"],
        "review_id": run["reviews"][0]["id"],
        "evaluation_id": ok(client.post(f"/agents/{agent}/evaluations?wait=100", json={"cases": [{}]}))["id"],
        "key_id": ok(client.post("/keys", json={"name": "spare"}))["id"],
        "preset_id": ok(client.post(f"/agents/{agent}/presets", json={"name": "usual", "inputs": {}}))["id"],
        "test_id": ok(client.post(f"/agents/{agent}/tests", content="treadle_test: 1\nexpect: {}"))["id"],
        "draft_id": ok(client.get(f"/agents/{agent}/drafts"))["items"][0]["id"],
    }


def status_of(served, client, method, path, names):
    options = REQUESTS.get(f"{method} {path}", {"json": {}} if method in ("post", "put", "patch") else {})
    with client.stream(
        method, served.url + re.sub(r"{(\w+)}", lambda found: str(names(found[1])), path), **options
    ) as reply:
        return reply.status_code


def test_every_route_but_the_public_ones_needs_a_key(served):
    open_to_all = {
        f"{method} {path}"
        for client in (served.client(), served.client("trd_wrong"))
        for method, path, _ in operations(served)
        if status_of(served, client, method, path, lambda _: 1) != 401
    }
    assert open_to_all == PUBLIC


def test_every_route_is_described_and_needs_a_scope(served):
    every = operations(served)
    assert len({each["operationId"] for _, _, each in every}) == len(every)
    assert [path for _, path, each in every if not (each.get("description") and each.get("tags"))] == []
    # With two keys that share no scope, a route that refuses neither asks for none.
    keys = [served.user(scopes=[scope]) for scope in ("files:read", "runs:read")]
    unscoped = {
        f"{method} {path}"
        for method, path, _ in every
        if all(status_of(served, key, method, path, lambda _: 1) != 403 for key in keys)
    }
    assert unscoped - PUBLIC == {
        "get /api/v1/blocks",
        "get /api/v1/blocks/{name}",
        "get /api/v1/me",
        "get /api/v1/me/flags",
        "post /api/v1/logout",
        "get /external-api/v1/me",
    }


def test_another_users_id_is_a_404_even_for_an_admin_and_inside_their_own_agent(served, api):
    theirs, intruder = belongings(served, api), served.user(admin=True)
    ok(intruder.put("/credentials/own", json={"secret": "a secret"}))
    own_agent, checked = add_agent(intruder, AGENT), 0
    for method, path, _ in operations(served):
        names = set(re.findall(r"{(\w+)}", path))
        if FOR_ADMINS.match(path):
            assert status_of(served, api, method, path, lambda _: 1) == 403, f"{method} {path}"
        elif names - NOT_OWNED.keys() and f"{method} {path}" not in CREATES:
            assert status_of(served, intruder, method, path, theirs.__getitem__) == 404, f"{method} {path}"
            if "agent_id" in names and names & {"preset_id", "draft_id", "test_id", "run_id", "user_id"}:
                mixed = {**theirs, "agent_id": own_agent}
                assert status_of(served, intruder, method, path, mixed.__getitem__) == 404, f"{method} {path}"
            if method == "get":
                # The run still waits, so it has no recording.
                expected = 409 if path.endswith("/recording") else 200
                assert status_of(served, api, method, path, theirs.__getitem__) == expected, f"{method} {path}"
            checked += 1
    assert checked > 30


@pytest.mark.timeout(600)
def test_schemathesis_finds_no_server_error(served, tmp_path, request):
    # A server of its own, since this changes whatever it can. No block that could reach outside is on.
    settings = {"TREADLE_DISABLED_BLOCKS": "[!fm]*,feed.*"}
    url = served.database_url and request.getfixturevalue("postgres").new_database()
    with Served(tmp_path / "home", url, env=settings) as target:
        admin = target.user(admin=True)
        known = belongings(target, admin) | {"name": "math.calculate"}
        known["run_id"] = ok(admin.post(f"/runs/{start_run(admin, known['agent_id'])['id']}/cancel"))["id"]
        fixed = {f"path.{name}": value for name, value in known.items() if name.endswith("_id") or name == "name"}
        lines = [f'"{name}" = "{value}"' for name, value in {**fixed, "query.wait": 0}.items()]
        (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{target.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {admin.key}", "--checks", "not_a_server_error"),
            *("--phases", "fuzzing", "--max-examples", "12", "--generation-deterministic", "--no-shrink"),
            *("--suppress-health-check", "all", "--request-timeout", "120", "--no-color"),
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in target.log
    assert f"Tested: {len(operations(served))}" in done.stdout
