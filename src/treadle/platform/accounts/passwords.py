"""Hashing passwords, with Argon2id."""

import functools
import threading
import unicodedata
from typing import TYPE_CHECKING

from treadle import limits
from treadle.errors import InputError

if TYPE_CHECKING:
    from pwdlib import PasswordHash

# Each hash takes 64 MiB.
_at_once = threading.BoundedSemaphore(2)


def hash_password(password: str) -> str:
    fewest, most = limits.PASSWORD_CHARACTERS
    if not fewest <= len(password) <= most:
        raise InputError(f"A password needs {fewest} to {most:,} characters.")
    with _at_once:
        return _hasher().hash(_normal(password))


def matches(password: str, hashed: str | None) -> bool:
    """Takes as long when there is no hash, so that time does not tell who has an account."""
    with _at_once:
        if hashed is None:
            _hasher().hash(_normal(password))
            return False
        return _hasher().verify(_normal(password), hashed)


def _normal(password: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFKC", password)


@functools.cache
def _hasher() -> "PasswordHash":
    from pwdlib import PasswordHash

    return PasswordHash.recommended()
