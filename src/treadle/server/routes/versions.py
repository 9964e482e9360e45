from typing import Annotated

from fastapi import APIRouter, Query, Response

from treadle.graph.diff import Diff
from treadle.platform.library import Versions
from treadle.platform.library.versions import Saved, Version
from treadle.server.agent_requests import LAST_VERSION, TAKES_AGENT_FILE, AgentFile, Id, Message, VersionNumber
from treadle.server.auth import ReadsAgents, WritesAgents
from treadle.server.common import API, Paged, TheHome
from treadle.store.agents import AgentSummary
from treadle.store.paging import Page
from treadle.store.versions import Draft, DraftSummary, VersionSummary

router = APIRouter(prefix=f"{API}/agents/{{agent_id}}", tags=["versions"])

_UNCHANGED = {"model": Saved, "description": "The latest version holds the same already."}


@router.post("/versions", status_code=201, responses={200: _UNCHANGED}, openapi_extra=TAKES_AGENT_FILE)
def save_version(
    home: TheHome,
    actor: WritesAgents,
    agent_id: Id,
    file: AgentFile,
    response: Response,
    base_version: Annotated[int, Query(ge=1, le=LAST_VERSION, description="The version that the edit started from.")],
    message: Message = "",
    activate: bool = True,
) -> Saved:
    """Save the next version. If `base_version` is not the latest: 409, and the file is kept as your draft."""
    saved = Versions(home, actor.id, agent_id).save(file, base_version, message, activate=activate)
    response.status_code = 201 if saved.created else 200
    return saved


@router.get("/versions")
def list_versions(home: TheHome, actor: ReadsAgents, agent_id: Id, paging: Paged) -> Page[VersionSummary]:
    """An agent's history, newest first."""
    return Versions(home, actor.id, agent_id).history(paging)


@router.get("/versions/{version}")
def get_version(home: TheHome, actor: ReadsAgents, agent_id: Id, version: VersionNumber) -> Version:
    """One version, as it was sent and as data."""
    return Versions(home, actor.id, agent_id).get(version)


@router.post("/versions/{version}/restore", status_code=201, responses={200: _UNCHANGED})
def restore_version(
    home: TheHome, actor: WritesAgents, agent_id: Id, version: VersionNumber, response: Response
) -> Saved:
    """Save an earlier version's content as the next version, and make that active."""
    saved = Versions(home, actor.id, agent_id).restore(version)
    response.status_code = 201 if saved.created else 200
    return saved


@router.post("/versions/{version}/activate")
def activate_version(home: TheHome, actor: WritesAgents, agent_id: Id, version: VersionNumber) -> AgentSummary:
    """Make this the version that runs unless another is named. 409 if it fails tests that the agent requires."""
    return Versions(home, actor.id, agent_id).activate(version)


@router.get("/diff")
def diff_versions(
    home: TheHome,
    actor: ReadsAgents,
    agent_id: Id,
    before: Annotated[int, Query(alias="from", ge=1, le=LAST_VERSION)],
    after: Annotated[int, Query(alias="to", ge=1, le=LAST_VERSION)],
) -> Diff:
    """What differs between two versions, layout and spelling aside."""
    return Versions(home, actor.id, agent_id).compare(before, after)


@router.get("/drafts")
def list_drafts(home: TheHome, actor: ReadsAgents, agent_id: Id, paging: Paged) -> Page[DraftSummary]:
    """Your saves that were refused as stale, newest first."""
    return Versions(home, actor.id, agent_id).drafts(paging)


@router.get("/drafts/{draft_id}")
def get_draft(home: TheHome, actor: ReadsAgents, agent_id: Id, draft_id: Id) -> Draft:
    """A refused save, as it was sent."""
    return Versions(home, actor.id, agent_id).draft(draft_id)


@router.delete("/drafts/{draft_id}", status_code=204)
def delete_draft(home: TheHome, actor: WritesAgents, agent_id: Id, draft_id: Id) -> None:
    """Discard a draft."""
    Versions(home, actor.id, agent_id).discard(draft_id)
