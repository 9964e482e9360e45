"""Logging in and out, and changing a password. `client` is the caller's network address."""

import time
from dataclasses import dataclass, field

from sqlalchemy import Connection

from treadle import limits
from treadle.errors import Conflict, Forbidden, Unauthenticated
from treadle.platform.accounts.audit import audit
from treadle.platform.accounts.callers import Caller, scopes_of_role
from treadle.platform.accounts.guesses import password_guess
from treadle.platform.accounts.passwords import hash_password, matches
from treadle.platform.accounts.tokens import digest, new_token
from treadle.platform.accounts.users import User, folded_email, get_user
from treadle.platform.home import Home
from treadle.store import logins as store
from treadle.store.tickets import delete_tickets
from treadle.store.users import password_hash, update_user, user_by_email


@dataclass(frozen=True)
class Login:
    user: User
    token: str = field(repr=False)


def start_login(connection: Connection, user_id: str, *, method: str, client: str) -> Login:
    token, now = new_token(), time.time()
    store.insert_login(connection, user_id, digest(token), now=now, expires_at=now + limits.LOGIN_SECONDS)
    audit(connection, user_id, "login.start", user_id, method=method, client=client)
    return Login(get_user(connection, user_id), token)


def log_in(home: Home, typed_email: str, password: str, client: str) -> Login:
    email = folded_email(typed_email) or ""
    with password_guess(home, client, email):
        with home.database.read() as connection:
            user = user_by_email(connection, email)
            hashed = password_hash(connection, user.id if user else "")
        is_right = matches(password, hashed)
        with home.database.write() as connection:
            # The password may have been changed while it was checked.
            if user and is_right and not user.is_disabled and password_hash(connection, user.id, lock=True) == hashed:
                return start_login(connection, user.id, method="password", client=client)
            audit(connection, None, "login.fail", user.id if user else "unknown", client=client)
        raise Unauthenticated("The e-mail address or the password is wrong.")


def log_out(home: Home, caller: Caller) -> None:
    if caller.login is None:
        raise Conflict("This request came with a key, not a login. To end a key, revoke it.")
    with home.database.write() as connection:
        store.delete_login(connection, caller.login)
        audit(connection, caller.id, "login.end", caller.id)


def caller_by_login(home: Home, token: str) -> Caller:
    with home.database.read() as connection:
        user = store.active_user_of_login(connection, digest(token), time.time())
    if user is None:
        raise Unauthenticated("The login has ended. Log in again.")
    return Caller(user.id, user.email, scopes_of_role(is_admin=user.is_admin), login=digest(token))


def change_password(home: Home, caller: Caller, current: str, new: str, client: str) -> Login | None:
    """Ends every login. A caller who came with one gets another."""
    caller.require_full_access("set a password")
    with home.database.read() as connection:
        before = password_hash(connection, caller.id)
    if before is not None:
        with password_guess(home, client, caller.email):
            if not matches(current, before):
                raise Forbidden("The current password is wrong.")
    hashed = hash_password(new)
    with home.database.write() as connection:
        if password_hash(connection, caller.id, lock=True) != before:
            raise Conflict("The password was changed by another request.")
        set_password(connection, get_user(connection, caller.id), hashed)
        audit(connection, caller.id, "password.change", caller.id)
        return start_login(connection, caller.id, method="password", client=client) if caller.login else None


def set_password(connection: Connection, user: User, hashed: str) -> None:
    update_user(connection, user.id, password_hash=hashed)
    store.delete_logins(connection, user.id)
    delete_tickets(connection, email=user.email)
