from dataclasses import dataclass

from fastapi import APIRouter
from sqlalchemy import select

from treadle.server.common import TheHome

public = APIRouter(tags=["operations"])


@dataclass(frozen=True)
class Health:
    status: str


@public.get("/healthz")
def health(home: TheHome) -> Health:
    """200 when the process is ready and reaches its database."""
    with home.database.read() as connection:
        connection.execute(select(1))
    return Health("ok")
