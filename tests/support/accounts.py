"""People who use a browser, and so a login."""

import itertools
from uuid import uuid4

from tests.support.served import ok

PASSWORD = "a long enough password"
_networks = itertools.count(1)


def new_email(domain="example.org"):
    return f"{uuid4().hex}@{domain}"


def visitor(served):
    """A client with no key, which a proxy on loopback says is from a network of its own, with its own limits."""
    client = served.client()
    client.headers["X-Forwarded-For"] = f"2001:db8:{next(_networks):x}::1"
    return client


def token_of(link):
    return link.strip().partition("#")[2]


def redeem(client, link, password=PASSWORD, **fields):
    return client.post("/tickets/redeem", json={"token": token_of(link), "password": password, **fields})


def log_in(client, email, password=PASSWORD):
    response = client.post("/login", json={"email": email, "password": password})
    if response.is_success:
        client.headers["X-CSRF-Token"] = response.json()["csrf_token"]
    return response


def logged_in(served, user):
    """Give a user of `served.user()` a password if they lack one, and log them in."""
    if not ok(user.get("/me"))["has_password"]:
        ok(user.put("/me/password", json={"new_password": PASSWORD}))
    client = visitor(served)
    ok(log_in(client, user.email))
    return client


def let_expire(served, table, column="expires_at", **equal):
    with served.home.database.write() as connection:
        assert connection.execute(table.update().filter_by(**equal).values({column: 1})).rowcount


def stored(served, table):
    with served.home.database.read() as connection:
        return repr(connection.execute(table.select()).all())
