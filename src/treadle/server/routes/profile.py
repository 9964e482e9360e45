from dataclasses import dataclass

from fastapi import APIRouter

from treadle.platform.accounts.users import User, Users
from treadle.platform.actor import Scope
from treadle.server.auth import Anyone, OwnsAccount
from treadle.server.common import API, Body, Name, TheHome

router = APIRouter(prefix=API, tags=["account"])


@dataclass(frozen=True)
class Me(User):
    scopes: list[Scope]
    """What this key or login may do."""


class ProfileChange(Body):
    name: Name | None = None
    timezone: Name | None = None
    """An IANA name, such as Europe/Paris."""


@router.get("/me")
def get_me(home: TheHome, caller: Anyone) -> Me:
    """Your profile."""
    return Me(**vars(Users(home).get(caller.id)), scopes=sorted(caller.scopes))


@router.patch("/me")
def update_me(home: TheHome, caller: OwnsAccount, body: ProfileChange) -> Me:
    """Change your name or time zone."""
    user = Users(home, caller.id).set_profile(caller.id, name=body.name, timezone=body.timezone)
    return Me(**vars(user), scopes=sorted(caller.scopes))
