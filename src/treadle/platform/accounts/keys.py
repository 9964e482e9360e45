"""API keys."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from treadle import limits
from treadle.errors import Conflict, Forbidden, InputError, NotFound, Unauthenticated, did_you_mean
from treadle.platform.accounts.audit import audit
from treadle.platform.accounts.callers import Caller, scopes_of_role
from treadle.platform.accounts.tokens import digest, new_id, new_token
from treadle.platform.accounts.users import get_user
from treadle.platform.actor import ALL_SCOPES
from treadle.platform.home import Home
from treadle.store import keys as store
from treadle.store.keys import Key
from treadle.store.paging import Page, Paging

_PREFIX = "treadle_"
_NOTE_USE_SECONDS = 60


@dataclass(frozen=True)
class NewKey(Key):
    key: str
    """Shown only this once."""


class Keys:
    """One user's keys. `actor_id` is who the audit log names, if not that user."""

    def __init__(self, home: Home, owner: str, actor_id: str | None = None) -> None:
        self._database, self._owner, self._actor_id = home.database, owner, actor_id or owner

    def create(
        self,
        name: str,
        *,
        scopes: Iterable[str] | None = None,
        expires_at: float | None = None,
        made_with: str | None = None,
    ) -> NewKey:
        """With no `scopes`, the key can do all that its user can."""
        now, secret = time.time(), _PREFIX + new_token()
        if expires_at is not None and not expires_at > now:
            raise InputError("The key's expiry must be in the future.")
        prefix = secret[: len(_PREFIX) + 6]
        key = Key(new_id("key"), name, prefix, _checked_scopes(scopes), now, expires_at, None, made_with)
        with self._database.write() as connection:
            user = get_user(connection, self._owner)
            if user.is_disabled:
                raise Conflict(f"{user.email} is disabled.")
            if "admin" in (key.scopes or ()) and not user.is_admin:
                raise Forbidden("Only an admin's key can have the scope 'admin'.")
            others = store.lock_keys(connection, user.id)
            if made_with and made_with not in others:
                raise Unauthenticated("The key has been revoked.")
            if len(others) >= limits.USER_KEYS:
                raise Conflict(f"A user can have {limits.USER_KEYS} keys. Revoke one first.")
            store.insert_key(connection, user.id, digest(secret), key)
            details = {"user_id": user.id, "name": name, "scopes": key.scopes, "expires_at": expires_at}
            audit(connection, self._actor_id, "key.create", key.id, **details)
        return NewKey(**vars(key), key=secret)

    def create_within(
        self, caller: Caller, name: str, *, scopes: Iterable[str] | None = None, expires_at: float | None = None
    ) -> NewKey:
        """No wider or longer-lived than the caller's own key, whose limits are the defaults."""
        if scopes is None and caller.is_scoped:
            scopes = caller.scopes
        if caller.is_scoped and (wider := set(scopes or ()) - caller.scopes):
            raise Forbidden(f"A key cannot give a scope that it lacks: {', '.join(sorted(wider))}.")
        if expires_at is None:
            expires_at = caller.key_expires_at
        elif caller.key_expires_at is not None and expires_at > caller.key_expires_at:
            raise Forbidden("A key cannot make one that outlives it.")
        return self.create(name, scopes=scopes, expires_at=expires_at, made_with=caller.key_id)

    def list(self, paging: Paging) -> Page[Key]:
        with self._database.read() as connection:
            return store.list_keys(connection, self._owner, paging)

    def revoke(self, key_id: str) -> None:
        """With the keys that were made with it, so that a thief cannot leave one behind."""
        with self._database.write() as connection:
            if not (ended := store.delete_key(connection, self._owner, key_id)):
                raise NotFound("There is no such key.")
            for each in ended:
                audit(connection, self._actor_id, "key.revoke", each, user_id=self._owner)


def caller_by_key(home: Home, key: str) -> Caller:
    with home.database.read() as connection:
        row = store.key_of_active_user(connection, digest(key))
    if row is None:
        raise Unauthenticated("The key is not valid: it is mistyped or revoked, or its user is disabled.")
    now = time.time()
    if row.expires_at is not None and row.expires_at <= now:
        raise Unauthenticated("The key has expired.")
    if now - (row.last_used_at or 0) >= _NOTE_USE_SECONDS:
        with home.database.write() as connection:
            store.note_use(connection, row.id, now)
    scopes = scopes_of_role(is_admin=row.is_admin, within=row.scopes)
    return Caller(
        row.user_id, row.email, scopes, is_scoped=row.scopes is not None, key_id=row.id, key_expires_at=row.expires_at
    )


def _checked_scopes(scopes: Iterable[str] | None) -> list[str] | None:
    if scopes is None:
        return None
    wanted = sorted(set(scopes))
    for scope in wanted:
        if scope not in ALL_SCOPES:
            advice = did_you_mean(scope, ALL_SCOPES) or f" The scopes are {', '.join(sorted(ALL_SCOPES))}."
            raise InputError(f"There is no scope '{scope}'.{advice}")
    return wanted
