"""A secret that a node names by slot, and that never enters a graph or a journal."""

import base64
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Credential:
    """An API key (sent as a bearer token), a user and password (sent as Basic), or a header of any name."""

    kind: Literal["api_key", "password", "header"]
    secret: str = field(repr=False)
    user: str = ""
    header: str = "Authorization"
    hosts: tuple[str, ...] = ()
    """Where it may be sent: `host`, `host:port` or `*.domain`. Empty means wherever the node says."""

    @property
    def token(self) -> str:
        """The secret as it goes over the wire."""
        if self.kind == "password":
            return base64.b64encode(f"{self.user}:{self.secret}".encode()).decode()
        return self.secret

    @property
    def header_value(self) -> str:
        return {"api_key": "Bearer ", "password": "Basic ", "header": ""}[self.kind] + self.token
