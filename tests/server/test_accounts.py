import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.accounts import let_expire, log_in, logged_in, new_email, redeem, stored, token_of, visitor
from tests.support.served import Served, ok
from treadle import limits
from treadle.errors import Conflict, InputError
from treadle.platform.accounts.roles import change_access
from treadle.platform.accounts.setup import first_admin_token
from treadle.platform.accounts.users import Users
from treadle.platform.home import Home
from treadle.store.paging import Paging
from treadle.store.tables.accounts import tickets


def together(work, *arguments):
    ready = threading.Barrier(len(arguments[0]))

    def when_ready(*each):
        ready.wait()
        return work(*each)

    with ThreadPoolExecutor(ready.parties) as pool:
        return list(pool.map(when_ready, *arguments))


def invite(admin, **fields):
    return ok(admin.post("/invitations", json={"email": new_email(), **fields}), 201)


def test_two_servers_make_one_first_admin_and_share_their_limits(tmp_path, postgres):
    url = postgres.new_database()
    with Served(tmp_path / "a", url) as one, Served(tmp_path / "b", url) as two:
        links = [re.search(r"http\S+/setup#\w+", each.log)[0] for each in (one, two)]
        clients = [visitor(one), visitor(two)]
        for client, link in zip(clients, links, strict=True):
            assert ok(client.post("/tickets/inspect", json={"token": token_of(link)}))["kind"] == "setup"
        assert redeem(clients[0], links[0]).status_code == 422, "it needs an address"

        answers = together(lambda client, link: redeem(client, link, email=new_email()), clients, links)

        assert sorted(each.status_code for each in answers) == [200, 404]
        [admin] = Users(one.home).list(Paging()).items
        assert (admin.id, admin.is_admin) == ("local", True)
        assert first_admin_token(one.home) is None
        for link in links:
            assert clients[0].post("/tickets/inspect", json={"token": token_of(link)}).status_code == 404

        clients[1].headers["X-Forwarded-For"] = clients[0].headers["X-Forwarded-For"]
        allowed = limits.GUESSES_FOR_ACCOUNT_FROM_CLIENT
        statuses = together(lambda client: log_in(client, admin.email, "wrong").status_code, clients * allowed)
        assert sorted(statuses) == [401] * allowed + [429] * allowed


def test_a_profile_starts_plain_and_can_be_changed(api):
    assert ok(api.get("/me"))["timezone"] == "UTC"
    ok(api.patch("/me", json={"name": "Ada", "timezone": "america/new york"}))
    refused = api.patch("/me", json={"name": "Not kept", "timezone": "Europe/Pariss"})
    assert "Did you mean 'Europe/Paris'?" in refused.json()["detail"]
    assert api.patch("/me", json={"is_admin": True}).status_code == 422
    me = ok(api.get("/me"))
    assert (me["email"], me["name"], me["timezone"], me["is_admin"]) == (api.email, "Ada", "America/New_York", False)


def test_an_address_has_one_spelling():
    users = Users(Home())
    added = users.add(" Kay@Example.ORG ")
    assert users.find("KAY@example.org") == added
    with pytest.raises(Conflict):
        users.add("kay@example.org")
    assert users.add("\N{KELVIN SIGN}ay@example.org").email != added.email
    for typed in ("", "kay", "a b@example.org", "Kay <kay@example.org>", "a@b@c", "a\0@example.org", "\ud800@x.org"):
        with pytest.raises(InputError, match="not an e-mail address"):
            users.add(typed)


def test_an_invitation_works_once_and_is_not_stored(served):
    invitation, client = invite(served.first_admin), visitor(served)
    link = invitation["url"]
    assert link.startswith(f"{served.url}/invitation#")
    assert token_of(link) not in stored(served, tickets)
    assert "12 to" in redeem(client, link, "short").json()["detail"]
    assert redeem(client, link, email=new_email()).status_code == 422

    clients = [visitor(served) for _ in range(3)]
    answers = together(lambda each: redeem(each, link, name="Ada"), clients)

    assert sorted(each.status_code for each in answers) == [200, 404, 404]
    user = ok(log_in(client, invitation["email"]))["user"]
    assert (user["name"], user["is_admin"]) == ("Ada", False)
    assert served.first_admin.post("/invitations", json={"email": user["email"].upper()}).status_code == 409


def test_an_invitation_can_make_an_admin(served):
    client = visitor(served)
    ok(redeem(client, invite(served.first_admin, is_admin=True)["url"]))
    ok(client.get("/users"))


@pytest.mark.parametrize("end", ["expired", "revoked", "replaced", "maker demoted", "maker disabled"])
def test_an_invitation_ends(served, end):
    admin, maker = served.first_admin, served.user(admin=True)
    invitation = invite(maker)
    assert ok(admin.get("/invitations"))["items"][0] | {"url": invitation["url"]} == invitation
    {
        "expired": lambda: let_expire(served, tickets, id=invitation["id"]),
        "revoked": lambda: ok(admin.delete(f"/invitations/{invitation['id']}")),
        "replaced": lambda: invite(admin, email=invitation["email"]),
        "maker demoted": lambda: ok(admin.patch(f"/users/{maker.user_id}", json={"is_admin": False})),
        "maker disabled": lambda: ok(admin.patch(f"/users/{maker.user_id}", json={"is_disabled": True})),
    }[end]()
    assert redeem(visitor(served), invitation["url"]).status_code == 404
    assert invitation["id"] not in admin.get("/invitations").text


def test_a_member_can_use_no_admin_route(served, api):
    paths = ok(api.get(f"{served.url}/openapi.json"))["paths"]
    theirs = [path for path in paths if re.match("/api/v1/(users|invitations|flags|audit-log)", path)]
    assert len(theirs) >= 9
    for path in theirs:
        for method in paths[path]:
            address = served.url + re.sub("{.*?}", api.user_id, path)
            assert api.request(method, address, json={}).status_code == 403, (method, path)


def test_a_role_applies_to_keys_at_once(served, api):
    for is_admin, status in ((True, 200), (False, 403)):
        ok(served.first_admin.patch(f"/users/{api.user_id}", json={"is_admin": is_admin}))
        assert api.get("/users").status_code == status


def test_disabling_stops_every_way_in(served, api):
    browser, admin, path = logged_in(served, api), served.first_admin, f"/users/{api.user_id}"
    reset = ok(admin.post(f"{path}/password-reset"))["url"]
    ok(admin.patch(path, json={"is_disabled": True}))
    assert [api.get("/me").status_code, browser.get("/me").status_code] == [401, 401]
    assert log_in(visitor(served), api.email).status_code == 401

    ok(admin.patch(path, json={"is_disabled": False}))
    assert [api.get("/me").status_code, browser.get("/me").status_code] == [200, 401]
    assert redeem(visitor(served), reset).status_code == 404


@pytest.mark.parametrize("change", [{"is_admin": False}, {"is_disabled": True}])
def test_admins_who_leave_together_leave_one(each_database, change):
    home = Home()
    admins = together(lambda email: Users(home).add(email, admin=True).id, [new_email() for _ in range(6)])
    assert admins.count("local") == 1

    def leave(user_id):
        try:
            change_access(home, user_id, user_id, **change)
        except Conflict as error:
            return str(error)

    [refusal] = filter(None, together(leave, admins))
    assert "is the last admin" in refusal
    assert sum(user.is_admin and not user.is_disabled for user in Users(home).list(Paging()).items) == 1


def test_the_commands_need_no_server(cli):
    assert cli("users", "add", "member@example.org").code == 0
    assert first_admin_token(Home())
    assert cli("users", "add", "Ada@example.org", "--admin").code == 0
    assert first_admin_token(Home()) is None
    last = cli("users", "disable", "ada@example.org")
    assert (last.code, "last admin" in last.err) == (2, True)
    assert cli("users", "disable", "member@example.org").code == 0
    ada, member = cli("users", "list", "--json").json["items"]
    assert (ada["id"], ada["is_disabled"], member["is_disabled"]) == ("local", False, True)


def test_the_commands_print_links_for_a_running_server(served, api, cli):
    env = served.env | {"TREADLE_URL": served.url}
    link = cli("users", "reset", api.email, env=env).out
    assert link.startswith(f"{served.url}/reset#")
    assert ok(redeem(visitor(served), link))["user"]["id"] == api.user_id
    email = new_email()
    assert ok(redeem(visitor(served), cli("users", "invite", email, env=env).out))["user"]["email"] == email
