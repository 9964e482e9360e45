"""Limits on guessing passwords and tickets."""

import ipaddress
import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from treadle import limits
from treadle.errors import TooMany
from treadle.platform.accounts.tokens import digest
from treadle.platform.home import Home
from treadle.store import guesses as store


def password_guess(home: Home, client: str, email: str) -> AbstractContextManager[None]:
    """One client runs out long before the account does, so it cannot lock the owner out."""
    network = _network(client)
    allowed = {
        f"password from {network}": limits.GUESSES_FROM_CLIENT,
        f"password from {network} for {email}": limits.GUESSES_FOR_ACCOUNT_FROM_CLIENT,
        f"password for {email}": limits.GUESSES_FOR_ACCOUNT,
    }
    return _guess(home, allowed)


def token_guess(home: Home, client: str) -> AbstractContextManager[None]:
    return _guess(home, {f"token from {_network(client)}": limits.GUESSES_FROM_CLIENT})


@contextmanager
def _guess(home: Home, allowed: dict[str, int]) -> Iterator[None]:
    """Counted before it is tried, so that guesses sent together cannot pass the limit. Success takes it back."""
    now = time.time()
    # Hashed, since people type passwords into the address field. Sorted, so that rows are locked in one order.
    buckets = sorted((digest(name), limit) for name, limit in allowed.items())
    with home.database.write() as connection:
        wait = 0.0
        for bucket, limit in buckets:
            used, ends_at = store.count_guess(connection, bucket, now, limits.GUESS_WINDOW_SECONDS)
            if used > limit:
                wait = max(wait, ends_at - now)
        if wait:
            raise TooMany(f"Too many failed attempts. Try again in {math.ceil(wait / 60)} min.", retry_after=wait)
        store.delete_ended(connection, now)
    yield
    with home.database.write() as connection:
        for bucket, _ in buckets:
            store.uncount_guess(connection, bucket)


def _network(client: str) -> str:
    """An IPv6 client has a whole /64 to choose addresses from."""
    try:
        address = ipaddress.IPv6Address(client)
    except ValueError:
        return client
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
