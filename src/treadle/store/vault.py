"""Encrypts what must be kept but not shown: credentials and secret inputs."""

import contextlib
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import from_json, to_json

from treadle.errors import InputError
from treadle.graph.values import Json
from treadle.store.storage import whole_file

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet


class Vault:
    """`keys` are comma-separated Fernet keys, of which the first encrypts. With none, they are in `key_file`.

    Files are read at each use, so that a running process follows a rotation.
    """

    def __init__(self, keys: str | None, key_file: Path) -> None:
        self._given, self.key_file = keys, key_file
        self._handover = key_file.with_suffix(".handover")

    @property
    def is_from_environment(self) -> bool:
        return bool(self._given)

    @property
    def source(self) -> str:
        return "TREADLE_SECRET_KEY" if self._given else str(self.key_file)

    def seal(self, value: Json) -> bytes:
        return cipher(self.keys()).encrypt(to_json(value))

    def open(self, sealed: bytes) -> Json:
        if (plain := decrypt(self.keys(), sealed)) is None:
            raise InputError(f"A secret was encrypted with another key than the one in {self.source}.")
        return from_json(plain)

    def configured_keys(self) -> tuple[str, ...]:
        if not self._given and not self.key_file.exists():
            # If another process comes first, its key stands.
            with contextlib.suppress(FileExistsError), whole_file(self.key_file, replace=False) as stream:
                stream.write(new_key().encode())
        keys = split_keys(self._given or self.key_file.read_text(encoding="latin-1"))
        try:
            cipher(keys)
        except ValueError:
            raise InputError(f"{self.source} must hold 32 random bytes in URL-safe base64.") from None
        return keys

    def keys(self) -> tuple[str, ...]:
        """Those configured, and those that a rotation handed over since this process's environment was set."""
        mine = self.configured_keys()
        try:
            offers = self._handover.read_bytes().split() if self._given else []
        except FileNotFoundError:
            return mine
        for offer in offers:
            if plain := decrypt(mine, offer):
                handed = split_keys(plain.decode())
                return tuple(dict.fromkeys(handed + mine if mine[0] in handed else mine + handed))
        return mine

    def publish(self, keys: Sequence[str]) -> None:
        """Make these the keys of every process on this home folder, at once."""
        text = ",".join(keys).encode()
        if not self._given:
            with whole_file(self.key_file) as stream:
                stream.write(text)
        elif len(keys) == 1:
            self._handover.unlink(missing_ok=True)
        else:
            # A process cannot see a new environment, so it gets the keys encrypted with the one that it has.
            with whole_file(self._handover) as stream:
                stream.write(b"\n".join(cipher((key,)).encrypt(text) for key in keys))


def split_keys(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.replace(",", " ").split()))


def new_key() -> str:
    from cryptography.fernet import Fernet

    return Fernet.generate_key().decode()


@functools.lru_cache(maxsize=16)
def cipher(keys: tuple[str, ...]) -> "MultiFernet":
    from cryptography.fernet import Fernet, MultiFernet

    return MultiFernet([Fernet(key) for key in keys])


def decrypt(keys: tuple[str, ...], sealed: bytes) -> bytes | None:
    """None if none of the keys fits."""
    from cryptography.fernet import InvalidToken

    try:
        return cipher(keys).decrypt(sealed)
    except InvalidToken:
        return None
