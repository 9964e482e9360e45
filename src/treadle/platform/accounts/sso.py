"""Which user someone is, once the sign-on provider has said who they are."""

import time
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from treadle.errors import Forbidden
from treadle.platform.accounts.audit import audit
from treadle.platform.accounts.logins import Login, start_login
from treadle.platform.accounts.tickets import join
from treadle.platform.accounts.users import User, add_user, folded_email
from treadle.platform.home import Home
from treadle.store.tickets import live_ticket
from treadle.store.users import insert_identity, user_by_email, user_by_identity

if TYPE_CHECKING:
    from treadle.platform.accounts.oidc import Identity


def sign_on(home: Home, identity: "Identity", open_domains: set[str], client: str) -> Login:
    with home.database.write() as connection:
        user = user_by_identity(connection, identity.issuer, identity.subject)
        user = user or _first_sign_on(connection, identity, open_domains)
        if user.is_disabled:
            raise Forbidden("Your account is disabled.")
        return start_login(connection, user.id, method="sso", client=client)


def _first_sign_on(connection: Connection, identity: "Identity", open_domains: set[str]) -> User:
    """The address counts only this once. From then on a user is known by issuer and subject."""
    email = folded_email(identity.verified_email or "")
    if email is None:
        raise Forbidden("The sign-on provider gave no verified e-mail address for you.")
    name = "".join(filter(str.isprintable, identity.name))[:200]
    user = user_by_email(connection, email) or _newcomer(connection, email, name, open_domains)
    if not insert_identity(connection, identity.issuer, identity.subject, user.id):
        raise Forbidden(f"{email} is tied to another account at the sign-on provider.")
    audit(connection, user.id, "identity.add", user.id, issuer=identity.issuer, subject=identity.subject)
    return user


def _newcomer(connection: Connection, email: str, name: str, open_domains: set[str]) -> User:
    if invitation := live_ticket(connection, time.time(), kind="invitation", email=email):
        return join(connection, invitation, email, name)
    if email.partition("@")[2] in open_domains:
        return add_user(connection, email, admin=False, name=name, by=None)
    raise Forbidden(f"{email} has no account here. Ask an admin for an invitation.")
