"""Making and unmaking admins, and disabling users."""

from treadle.errors import Conflict
from treadle.platform.accounts.audit import audit
from treadle.platform.accounts.users import User, get_user
from treadle.platform.home import Home
from treadle.store.logins import delete_logins
from treadle.store.tickets import delete_tickets
from treadle.store.users import lock_active_admins, update_user


def change_access(
    home: Home, actor_id: str, user_id: str, *, is_admin: bool | None = None, is_disabled: bool | None = None
) -> User:
    loses_access = is_disabled or is_admin is False
    with home.database.write() as connection:
        admins = lock_active_admins(connection)
        user = get_user(connection, user_id)
        if loses_access and admins == [user_id]:
            raise Conflict(f"{user.email} is the last admin. Make another one first.")
        if is_admin is not None and is_admin != user.is_admin:
            update_user(connection, user_id, is_admin=is_admin)
            audit(connection, actor_id, "user.promote" if is_admin else "user.demote", user_id)
        if is_disabled is not None and is_disabled != user.is_disabled:
            update_user(connection, user_id, is_disabled=is_disabled)
            audit(connection, actor_id, "user.disable" if is_disabled else "user.enable", user_id)
        if is_disabled:
            delete_logins(connection, user_id)
            delete_tickets(connection, email=user.email)
        if loses_access:
            # Or a link that they made earlier would let them back in.
            delete_tickets(connection, created_by=user_id)
        return get_user(connection, user_id)
