from typing import Annotated

from fastapi import APIRouter
from pydantic import StringConstraints

from treadle.platform.library import Shares
from treadle.server.agent_requests import Id
from treadle.server.auth import ReadsAgents, WritesAgents
from treadle.server.common import API, Body, Paged, TheHome
from treadle.store.agents import Share, SharedRight
from treadle.store.paging import Page

router = APIRouter(prefix=f"{API}/agents/{{agent_id}}", tags=["shares"])


class NewShare(Body):
    email: Annotated[str, StringConstraints(strip_whitespace=True, max_length=320, pattern=r"^[^\x00-\x1f]+$")]
    right: SharedRight
    """Each includes those before it."""


@router.post("/shares")
def share_agent(home: TheHome, actor: WritesAgents, agent_id: Id, body: NewShare) -> Share:
    """Share your agent with a teammate, or change their right."""
    return Shares(home, actor.id, agent_id).grant(body.email, body.right)


@router.get("/shares")
def list_shares(home: TheHome, actor: ReadsAgents, agent_id: Id, paging: Paged) -> Page[Share]:
    """Who your agent is shared with."""
    return Shares(home, actor.id, agent_id).list(paging)


@router.delete("/shares/{user_id}", status_code=204)
def unshare_agent(home: TheHome, actor: WritesAgents, agent_id: Id, user_id: Id) -> None:
    """Stop sharing your agent with a teammate."""
    Shares(home, actor.id, agent_id).revoke(user_id)
