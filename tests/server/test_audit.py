from tests.support.accounts import PASSWORD, log_in, new_email, redeem, stored, token_of, visitor
from tests.support.served import ok
from treadle.store.tables.accounts import audit_log


def entries(served, **filters):
    """Oldest first, read in small pages."""
    found, paging = [], {"limit": 2}
    while True:
        page = ok(served.first_admin.get("/audit-log", params=filters | paging))
        found += page["items"]
        if page["next_cursor"] is None:
            return found[::-1]
        paging["cursor"] = page["next_cursor"]


def test_the_log_tells_who_did_what_and_holds_no_secret(served):
    admin, client, email = served.user(admin=True), visitor(served), new_email()
    link = ok(admin.post("/invitations", json={"email": email}))["url"]
    joined = ok(redeem(client, link))
    user_id, client.headers["X-CSRF-Token"] = joined["user"]["id"], joined["csrf_token"]
    key = ok(client.post("/keys", json={"name": "Laptop"}))
    ok(client.delete(f"/keys/{key['id']}"))
    assert client.delete(f"/keys/{key['id']}").status_code == 404
    ok(client.post("/logout"))
    log_in(client, email, "a mistyped password")
    log_in(client, PASSWORD, "in the wrong field")
    ok(admin.patch(f"/users/{user_id}", json={"is_disabled": True}))

    assert [each["action"] for each in entries(served, actor_id=user_id)] == [
        "user.add", "invitation.accept", "login.start", "key.create", "key.revoke", "login.end",
    ]  # fmt: skip
    *_, failed, disabled = entries(served, subject=user_id)
    assert (failed["action"], failed["actor_id"]) == ("login.fail", None)
    assert failed["details"] == {"client": client.headers["X-Forwarded-For"]}
    assert (disabled["action"], disabled["actor_email"]) == ("user.disable", admin.email)
    assert entries(served, subject=user_id, action="user.disable") == [disabled]
    written = stored(served, audit_log) + served.log
    assert not [secret for secret in (PASSWORD, "a mistyped password", token_of(link), key["key"]) if secret in written]
