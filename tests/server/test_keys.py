import asyncio
import time
from types import SimpleNamespace

import pytest
from fastapi.requests import HTTPConnection
from sqlalchemy import event

from tests.support.accounts import PASSWORD, let_expire, new_email, stored
from tests.support.served import ok
from treadle import limits
from treadle.errors import Conflict, Unauthenticated
from treadle.platform.accounts.keys import Keys, caller_by_key
from treadle.platform.accounts.roles import change_access
from treadle.platform.accounts.users import Users
from treadle.platform.home import Home
from treadle.server.auth import authenticate, still_valid
from treadle.store.tables.accounts import api_keys


def make(client, **fields):
    return client.post("/keys", json={"name": "Test", **fields})


def test_a_key_is_shown_once_and_works_until_revoked(served, api, other):
    made = ok(make(api), 201)
    for header in ({"Authorization": f"bearer {made['key']}"}, {"X-API-Key": made["key"]}):
        assert ok(served.client().get("/me", headers=header))["id"] == api.user_id
    listed = api.get("/keys")
    assert made["key"] not in listed.text + stored(served, api_keys)
    assert made["key"].startswith(listed.json()["items"][0]["prefix"])
    assert listed.json()["items"][0]["last_used_at"] >= made["created_at"]
    assert made["id"] not in other.get("/keys").text
    assert other.delete(f"/keys/{made['id']}").status_code == 404

    ok(api.delete(f"/keys/{made['id']}"), 204)
    assert served.client(made["key"]).get("/me").status_code == 401


def test_revoking_a_key_revokes_those_made_with_it_and_no_other(served, api):
    leaked, sibling = (ok(make(api)) for _ in range(2))
    child = ok(make(served.client(leaked["key"])))
    grandchild = ok(make(served.client(child["key"])))
    assert grandchild["made_with"] == child["id"]
    under_way = caller_by_key(served.home, child["key"])
    ok(api.delete(f"/keys/{leaked['id']}"), 204)
    statuses = [served.client(each["key"]).get("/me").status_code for each in (leaked, child, grandchild, sibling)]
    assert statuses == [401, 401, 401, 200]
    with pytest.raises(Unauthenticated):
        Keys(served.home, api.user_id).create_within(under_way, "Too late")


def test_a_key_expires(served, api):
    for refused in (time.time() - 1, time.time() * 1000):
        assert make(api, expires_at=refused).status_code == 422
    made = ok(make(api, expires_at=time.time() + 3600))
    ok(served.client(made["key"]).get("/me"))
    let_expire(served, api_keys, id=made["id"])
    response = served.client(made["key"]).get("/me")
    assert (response.status_code, response.json()["detail"]) == (401, "The key has expired.")


def test_a_key_does_only_what_its_scopes_allow(served, api):
    reader = served.user(admin=True, scopes=["runs:read"])
    assert ok(reader.get("/me"))["scopes"] == ["runs:read"]
    ok(reader.get("/runs"))
    assert "'account'" in make(reader).json()["detail"]
    assert reader.get("/users").status_code == make(api, scopes=["admin"]).status_code == 403


def test_a_key_makes_none_wider_or_longer_lived(served, api):
    scopes, end = ["account", "runs:read"], time.time() + 3600
    limited = served.client(ok(make(api, scopes=scopes, expires_at=end))["key"])
    assert make(limited, scopes=["runs:write"]).status_code == make(limited, expires_at=end + 1).status_code == 403
    child = ok(make(limited, scopes=None, expires_at=None))
    assert (child["scopes"], child["expires_at"]) == (scopes, end)
    ok(make(limited, scopes=["runs:read"], expires_at=end - 1))


@pytest.mark.parametrize("limit", [{"scopes": ["account", "admin"]}, {"expires_at": 9e10}])
def test_a_limited_key_cannot_reach_a_login(served, other, limit):
    admin = served.user(admin=True)
    limited = served.client(ok(make(admin, **limit))["key"])
    ok(limited.get("/users"))
    for response in (
        limited.put("/me/password", json={"new_password": PASSWORD}),
        limited.post(f"/users/{admin.user_id}/password-reset"),
        limited.post("/invitations", json={"email": new_email()}),
        limited.patch(f"/users/{other.user_id}", json={"is_admin": True}),
    ):
        assert (response.status_code, "neither scopes nor an expiry" in response.text) == (403, True)


def test_the_document_lists_each_way_in(served, api):
    document = ok(api.get(f"{served.url}/openapi.json"))
    assert document["paths"]["/api/v1/me"]["get"]["security"] == [{"bearer": []}, {"apiKey": []}, {"login": []}]
    assert document["components"]["securitySchemes"]["apiKey"] == {
        "type": "apiKey",
        "in": "header",
        "name": "X-API-Key",
    }


def test_a_key_in_use_costs_one_read():
    home, statements = Home(), []
    key = Keys(home, Users(home).add(new_email()).id).create("Test").key
    caller_by_key(home, key)
    event.listen(home.database.engine, "before_cursor_execute", lambda *call: statements.append(call[2].split()[0]))
    caller_by_key(home, key)
    assert statements == ["SELECT"]


def test_a_user_has_a_limited_number_of_keys(monkeypatch):
    monkeypatch.setattr(limits, "USER_KEYS", 1)
    keys = Keys(Home(), Users(Home()).add(new_email()).id)
    keys.create("First")
    with pytest.raises(Conflict, match="Revoke one first"):
        keys.create("Second")


@pytest.mark.parametrize("end", ["revoked", "disabled", "demoted"])
def test_an_open_connection_notices_a_loss_of_access(end):
    home = Home()
    _, user = (Users(home).add(new_email(), admin=True) for _ in range(2))
    key = Keys(home, user.id).create("Test")
    app = SimpleNamespace(state=SimpleNamespace(home=home))
    connection = HTTPConnection({"type": "websocket", "app": app, "headers": [(b"x-api-key", key.key.encode())]})
    asyncio.run(authenticate(connection, None, None, None))
    assert asyncio.run(still_valid(connection))
    {
        "revoked": lambda: Keys(home, user.id).revoke(key.id),
        "disabled": lambda: change_access(home, "local", user.id, is_disabled=True),
        "demoted": lambda: change_access(home, "local", user.id, is_admin=False),
    }[end]()
    assert not asyncio.run(still_valid(connection))


def test_the_commands_make_list_and_revoke_keys(served, api, cli):
    def keys(*arguments):
        return cli("keys", *arguments, "--user", api.email, env=served.env)

    made = keys("create", "--scope", "runs:read", "--days", 2)
    [key] = made.out.splitlines()
    assert made.err == ""
    assert ok(served.client(key).get("/me"))["scopes"] == ["runs:read"]
    assert "Did you mean 'runs:read'?" in keys("create", "--scope", "run:read").err
    newest = keys("list", "--json").json["items"][0]
    assert newest["expires_at"] - newest["created_at"] == pytest.approx(2 * 86_400, abs=60)
    assert keys("revoke", newest["id"]).code == 0
    assert served.client(key).get("/me").status_code == 401
