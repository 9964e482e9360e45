import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.accounts import PASSWORD, let_expire, log_in, logged_in, new_email, redeem, stored, visitor
from tests.support.served import ok
from treadle import limits
from treadle.errors import TooMany
from treadle.platform.accounts.guesses import password_guess
from treadle.platform.home import Home
from treadle.store.tables.accounts import guesses, logins, users

NEW = "another long password"


@pytest.fixture
def browser(served, api):
    return logged_in(served, api)


def test_a_login_is_a_cookie_that_scripts_cannot_read(served, api, browser):
    response = log_in(browser, api.email.upper())
    [cookie] = [each for each in response.headers.get_list("set-cookie") if each.startswith("treadle_login=")]
    assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    assert "Secure" not in cookie
    assert ok(browser.get("/me"))["id"] == api.user_id
    assert browser.cookies["treadle_login"] not in stored(served, logins) + response.text
    assert PASSWORD not in stored(served, users)
    assert "$argon2id$" in stored(served, users)


def test_logging_out_ends_only_that_login(served, api, browser):
    elsewhere, cookie = visitor(served), f"treadle_login={browser.cookies['treadle_login']}"
    ok(log_in(elsewhere, api.email))
    ok(browser.post("/logout"), 204)
    assert not browser.cookies
    assert browser.get("/me", headers={"Cookie": cookie}).status_code == 401
    ok(elsewhere.get("/me"))
    assert api.post("/logout").status_code == 409


def test_a_login_expires(served, api, browser):
    let_expire(served, logins, user_id=api.user_id)
    assert browser.get("/me").status_code == 401


def test_every_change_needs_the_csrf_token(served, browser):
    token = browser.headers.pop("X-CSRF-Token")
    paths = ok(browser.get(f"{served.url}/openapi.json"))["paths"]
    changes = [
        (method, path)
        for path in paths
        for method, operation in paths[path].items()
        if method not in ("get", "head") and "security" in operation
    ]
    assert {method for method, _ in changes} == {"post", "put", "patch", "delete"}
    for method, path in changes:
        response = browser.request(method, served.url + path, json={})
        assert (response.status_code, "X-CSRF-Token" in response.text) == (403, True), (method, path)
    ok(browser.patch("/me", json={}, headers={"X-CSRF-Token": token, "Origin": served.url}))


def test_a_csrf_token_is_good_for_one_login_and_one_origin(served, api, browser):
    earlier = browser.headers["X-CSRF-Token"]
    ok(log_in(browser, api.email))
    for headers in ({"X-CSRF-Token": earlier}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert browser.patch("/me", json={}, headers=headers).status_code == 403
    browser.headers["Origin"] = "https://elsewhere.example"
    assert log_in(browser, api.email).status_code == 403


def test_a_websocket_takes_a_login_only_from_our_origin(served, browser):
    def status(origin):
        address = f"ws://127.0.0.1:{served.port}/api/v1/runs/run_none/events"
        cookie = {"Cookie": f"treadle_login={browser.cookies['treadle_login']}"}
        with (
            pytest.raises(InvalidStatus) as refusal,
            connect(address, origin=origin, additional_headers=cookie, proxy=None),
        ):
            pass
        return refusal.value.response.status_code

    assert [status(served.url), status("https://elsewhere.example"), status(None)] == [404, 403, 403]


def test_a_wrong_password_looks_like_an_unknown_address(served, api, other, browser):
    def answer(email):
        response = log_in(visitor(served), email, "not the password")
        return response.status_code, response.text, sorted(response.headers)

    assert answer(api.email) == answer(new_email()) == answer(other.email) == answer("no address\0")
    assert answer(api.email)[0] == 401


def test_changing_a_password_ends_every_other_login(served, api, browser):
    elsewhere = visitor(served)
    ok(log_in(elsewhere, api.email))
    reset = ok(served.first_admin.post(f"/users/{api.user_id}/password-reset"))["url"]
    before = f"treadle_login={browser.cookies['treadle_login']}"
    assert browser.put("/me/password", json={"new_password": NEW}).status_code == 403

    ok(browser.put("/me/password", json={"current_password": PASSWORD, "new_password": "caf\u00e9 and a long tail"}))

    ok(browser.get("/me"))
    assert elsewhere.get("/me").status_code == elsewhere.get("/me", headers={"Cookie": before}).status_code == 401
    assert log_in(elsewhere, api.email).status_code == 401
    ok(log_in(elsewhere, api.email, "cafe\u0301 and a long tail"))
    assert redeem(elsewhere, reset).status_code == 404


def test_a_reset_works_once_and_ends_every_login(served, api, browser):
    link, client = ok(served.first_admin.post(f"/users/{api.user_id}/password-reset"))["url"], visitor(served)
    ok(redeem(client, link, NEW))
    assert redeem(client, link).status_code == 404
    assert browser.get("/me").status_code == log_in(client, api.email).status_code == 401
    ok(log_in(client, api.email, NEW))


def test_guessing_is_stopped_without_locking_the_owner_out(served, api, browser):
    guesser = visitor(served)
    for _ in range(limits.GUESSES_FOR_ACCOUNT_FROM_CLIENT):
        assert log_in(guesser, api.email, "a guess").status_code == 401
    refused = log_in(guesser, api.email)
    assert refused.status_code == 429
    assert 0 < int(refused.headers["retry-after"]) <= limits.GUESS_WINDOW_SECONDS
    ok(log_in(browser, api.email))
    let_expire(served, guesses, "ends_at")
    ok(log_in(guesser, api.email))


def test_guessing_tokens_is_stopped(served):
    client = visitor(served)
    statuses = [redeem(client, f"#{number}").status_code for number in range(limits.GUESSES_FROM_CLIENT + 1)]
    assert statuses == [404] * limits.GUESSES_FROM_CLIENT + [429]


def is_tried(home, client, email):
    try:
        with password_guess(home, client, email):
            raise LookupError
    except LookupError:
        return True
    except TooMany:
        return False


@pytest.mark.parametrize(
    ("client", "email", "limit"),
    [
        ("192.0.2.{}", "ada@example.org", limits.GUESSES_FOR_ACCOUNT),
        ("::ffff:192.0.2.{}", "ada@example.org", limits.GUESSES_FOR_ACCOUNT),
        ("192.0.2.1", "{}@example.org", limits.GUESSES_FROM_CLIENT),
        ("2001:db8::{}", "ada@example.org", limits.GUESSES_FOR_ACCOUNT_FROM_CLIENT),
    ],
)
def test_spreading_guesses_meets_a_limit(client, email, limit):
    home = Home()
    tried = [is_tried(home, client.format(number), email.format(number)) for number in range(limit + 1)]
    assert tried == [True] * limit + [False]


def test_neither_successes_nor_refusals_count_against_an_account():
    home = Home()
    for _ in range(limits.GUESSES_FOR_ACCOUNT + 1):
        is_tried(home, "192.0.2.1", "ada@example.org")
    for _ in range(limits.GUESSES_FOR_ACCOUNT_FROM_CLIENT + 1):
        with password_guess(home, "192.0.2.2", "ada@example.org"):
            pass
    assert is_tried(home, "192.0.2.2", "ada@example.org")
