"""Changes the encryption key. At every moment, the keys on disk open every secret."""

from dataclasses import dataclass

from filelock import FileLock, Timeout

from treadle.errors import Conflict, InputError
from treadle.platform.accounts.audit import audit
from treadle.platform.home import Home
from treadle.store.sealed import replace_sealed, sealed_batches
from treadle.store.vault import cipher, decrypt, new_key


@dataclass(frozen=True)
class Rotation:
    encrypted: int
    """Secrets that were encrypted again."""
    unreadable: int
    """Secrets that none of the keys opens. They are left as they are."""


def rotate_key(home: Home, *, finish: bool = False) -> Rotation:
    """Earlier keys still decrypt afterwards, since a request in flight may have used one.

    `finish` makes no new key: it encrypts what such requests left, and then drops the earlier keys.
    """
    try:
        with FileLock(home.folder / "locks" / "rotating.lock", blocking=False):
            return _rotate(home, finish)
    except Timeout:
        raise Conflict("Another process is rotating the key.") from None


def count_unreadable(home: Home) -> int:
    batches = sealed_batches(home.database)
    if not (home.vault.is_from_environment or home.vault.key_file.exists()):
        return sum(map(len, batches))
    keys = home.vault.keys()
    return sum(decrypt(keys, each.value) is None for batch in batches for each in batch)


def _rotate(home: Home, finish: bool) -> Rotation:
    vault = home.vault
    configured, known = vault.configured_keys(), vault.keys()
    if vault.is_from_environment and (known[0] not in configured if finish else len(configured) == 1):
        raise InputError(
            "Put the new key in front of the present one: TREADLE_SECRET_KEY=NEW,OLD. Then run this again. "
            "`treadle credentials new-key` prints a key."
        )
    first = configured[0] if finish or vault.is_from_environment else new_key()
    keys = tuple(dict.fromkeys([first, *known]))
    vault.publish(keys)
    rotation = _encrypt_again(home, keys)
    if finish:
        vault.publish([first])
    with home.database.write() as connection:
        audit(connection, None, "secret_key.finish" if finish else "secret_key.rotate", "secret_key", **vars(rotation))
    return rotation


def _encrypt_again(home: Home, keys: tuple[str, ...]) -> Rotation:
    encrypted = unreadable = 0
    for batch in sealed_batches(home.database):
        opened = [(each, decrypt(keys, each.value)) for each in batch if decrypt(keys[:1], each.value) is None]
        unreadable += sum(plain is None for _, plain in opened)
        if changes := [(each, cipher(keys).encrypt(plain)) for each, plain in opened if plain is not None]:
            with home.database.write() as connection:
                encrypted += sum(replace_sealed(connection, each, value) for each, value in changes)
    return Rotation(encrypted, unreadable)
