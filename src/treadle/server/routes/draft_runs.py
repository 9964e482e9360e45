import asyncio
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from treadle.errors import Forbidden
from treadle.platform.admission import RunRequest
from treadle.platform.library import Versions
from treadle.platform.library.checking import check
from treadle.platform.run_record import RunRecord
from treadle.platform.served_runs import ServedRuns
from treadle.platform.trying import only_node
from treadle.server.auth import WritesRuns
from treadle.server.common import API, Body, Name, TheWorker, Wait
from treadle.server.routes.runs import FirstChoices, IdempotencyKey

router = APIRouter(prefix=API, tags=["runs"])

_UNSAVED = "draft"


class NodeTrial(Body):
    node: Name
    """Of the top graph."""
    run: Name
    """The earlier run that gives the inputs, and the output of each node before this one."""


class NewDraftRun(FirstChoices):
    source: str
    """An agent file."""
    agent: Name | None = None
    """The agent that it is a draft of, whose state and slots it uses. You need the right to edit it."""
    inputs: dict[str, Any] = Field(default_factory=dict)
    pins: dict[Name, Name] = Field(default_factory=dict)
    only: NodeTrial | None = None
    """Run this node alone. The run's outputs are then the node's."""


@router.post("/draft-runs")
async def start_draft_run(
    body: NewDraftRun, actor: WritesRuns, worker: TheWorker, wait: Wait = 0, idempotency_key: IdempotencyKey = None
) -> RunRecord:
    """Run an agent file without saving it as a version. Needs the scope `agents:write` too."""
    if "agents:write" not in actor.scopes:
        raise Forbidden("This needs a key with the scope 'agents:write' too.")
    home, runs = worker.home, ServedRuns(worker, actor.id)

    def submit() -> str:
        file = body.source.encode(errors="replace")
        checked = Versions(home, actor.id, body.agent).check(file) if body.agent else check(home, actor.id, file)
        request = RunRequest(checked.runnable, body.agent or _UNSAVED, body.inputs, body.choices(), pins=body.pins)
        if body.only:
            request = only_node(home, actor.id, request, body.only.node, body.only.run)
        return runs.submit(request, idempotency_key)

    return await runs.result(await asyncio.to_thread(submit), wait)
