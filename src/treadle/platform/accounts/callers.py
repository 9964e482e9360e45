"""An actor, with the key or login by which they came."""

from collections.abc import Iterable
from dataclasses import dataclass

from treadle.errors import Forbidden
from treadle.platform.actor import ALL_SCOPES, Actor, Scope


def scopes_of_role(*, is_admin: bool, within: Iterable[str] | None = None) -> frozenset[Scope]:
    allowed = ALL_SCOPES if is_admin else ALL_SCOPES - {"admin"}
    return allowed if within is None else allowed.intersection(within)


@dataclass(frozen=True)
class Caller(Actor):
    is_scoped: bool = False
    """Whether their key names its scopes."""
    key_id: str | None = None
    key_expires_at: float | None = None
    login: str | None = None
    """The digest of their login, if they came with one."""

    def require_full_access(self, to: str) -> None:
        """For whatever leads to a login, by which a limited key would shed its limits."""
        if self.is_scoped or self.key_expires_at is not None:
            raise Forbidden(f"To {to}, log in, or use a key that has neither scopes nor an expiry.")
