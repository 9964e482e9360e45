from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from treadle.platform.accounts.keys import Keys, NewKey
from treadle.platform.actor import Scope
from treadle.server.auth import OwnsAccount
from treadle.server.common import API, Body, Name, Paged, TheHome
from treadle.store.keys import Key
from treadle.store.paging import Page

router = APIRouter(prefix=API, tags=["keys"])


class KeyRequest(Body):
    name: Name
    scopes: Annotated[list[Scope], Field(min_length=1, max_length=50)] | None = None
    """By default, those of the key or login that asks."""
    expires_at: Annotated[float, Field(gt=0, lt=1e11)] | None = None
    """Unix seconds. By default, when the key that asks expires."""


@router.post("/keys", status_code=201)
def create_key(home: TheHome, caller: OwnsAccount, body: KeyRequest) -> NewKey:
    """Make an API key, no wider or longer-lived than the one that asks. It is shown only this once."""
    return Keys(home, caller.id).create_within(caller, body.name, scopes=body.scopes, expires_at=body.expires_at)


@router.get("/keys")
def list_keys(home: TheHome, caller: OwnsAccount, paging: Paged) -> Page[Key]:
    """Your API keys, newest first."""
    return Keys(home, caller.id).list(paging)


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(home: TheHome, caller: OwnsAccount, key_id: str) -> None:
    """End an API key at once, and every key that was made with it."""
    Keys(home, caller.id).revoke(key_id)
