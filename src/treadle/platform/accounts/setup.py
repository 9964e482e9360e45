"""The way in to a new installation."""

from treadle.platform.accounts.tickets import issue
from treadle.platform.home import LOCAL_USER, Home
from treadle.store.users import user_by_id


def first_admin_token(home: Home) -> str | None:
    """For the link `<address>/setup#<token>`. Each call gives another, and all work until there is an admin."""
    with home.database.write() as connection:
        if user_by_id(connection, LOCAL_USER):
            return None
        return issue(connection, "setup", None, admin=True, by=LOCAL_USER).token
