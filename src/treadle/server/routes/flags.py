from typing import Annotated

from fastapi import APIRouter, Path

from treadle.platform.accounts.flags import Flags
from treadle.server.auth import Anyone, IsAdmin
from treadle.server.common import API, Body, Paged, TheHome
from treadle.store.flags import Flag
from treadle.store.paging import Page

router = APIRouter(prefix=API, tags=["flags"])

FlagName = Annotated[str, Path(max_length=100, pattern=r"^[a-z0-9][a-z0-9._-]*$")]


class FlagValue(Body):
    enabled: bool


@router.get("/me/flags")
def get_my_flags(home: TheHome, caller: Anyone) -> dict[str, bool]:
    """Each flag that is set for you or for everyone."""
    return Flags(home).in_force_for(caller.id)


@router.get("/flags")
def list_flags(home: TheHome, _: IsAdmin, paging: Paged) -> Page[Flag]:
    """Every value that is set, by name."""
    return Flags(home).list(paging)


@router.put("/flags/{flag_name}")
def set_flag(home: TheHome, admin: IsAdmin, flag_name: FlagName, body: FlagValue) -> Flag:
    """Set a flag for everyone who has no value of their own."""
    return Flags(home, admin.id).set(flag_name, None, enabled=body.enabled)


@router.delete("/flags/{flag_name}", status_code=204)
def unset_flag(home: TheHome, admin: IsAdmin, flag_name: FlagName) -> None:
    """Remove everyone's value. Users keep their own."""
    Flags(home, admin.id).unset(flag_name, None)


@router.put("/users/{user_id}/flags/{flag_name}")
def set_user_flag(home: TheHome, admin: IsAdmin, user_id: str, flag_name: FlagName, body: FlagValue) -> Flag:
    """Set a flag for one user."""
    return Flags(home, admin.id).set(flag_name, user_id, enabled=body.enabled)


@router.delete("/users/{user_id}/flags/{flag_name}", status_code=204)
def unset_user_flag(home: TheHome, admin: IsAdmin, user_id: str, flag_name: FlagName) -> None:
    """Remove one user's value, so that everyone's applies."""
    Flags(home, admin.id).unset(flag_name, user_id)
