"""Encrypts what must be kept but not shown: credentials and secret inputs."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import from_json, to_json

from treadle.errors import InputError
from treadle.graph.values import Json
from treadle.store.files import write_once

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet


class Vault:
    """`keys` are comma-separated Fernet keys, of which the first encrypts. With none, one is made in `key_file`."""

    def __init__(self, keys: str | None, key_file: Path) -> None:
        self._keys, self._key_file = keys, key_file

    def seal(self, value: Json) -> bytes:
        return self._fernet.encrypt(to_json(value))

    def open(self, sealed: bytes) -> Json:
        from cryptography.fernet import InvalidToken

        try:
            return from_json(self._fernet.decrypt(sealed))
        except InvalidToken:
            raise InputError(f"A secret was encrypted with another key than the one in {self._source}.") from None

    @property
    def _source(self) -> str:
        return "TREADLE_SECRET_KEY" if self._keys else str(self._key_file)

    @cached_property
    def _fernet(self) -> "MultiFernet":
        from cryptography.fernet import Fernet, MultiFernet

        if not self._keys:
            write_once(self._key_file, Fernet.generate_key())
        try:
            return MultiFernet([Fernet(key.strip()) for key in (self._keys or self._key_file.read_text()).split(",")])
        except ValueError:
            raise InputError(f"{self._source} must hold 32 random bytes in URL-safe base64.") from None
