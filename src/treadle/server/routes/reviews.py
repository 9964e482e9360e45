import asyncio
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from treadle.platform.reviews import UNCHANGED, Reviews
from treadle.platform.run_overview import ReviewOverview, review_overviews
from treadle.platform.run_record import RunRecord
from treadle.platform.served_runs import ServedRuns
from treadle.server.auth import ReadsRuns, WritesRuns
from treadle.server.common import API, Body, Paged, TheHome, TheWorker, Wait
from treadle.store.inbox import Review
from treadle.store.paging import Page

router = APIRouter(prefix=API, tags=["reviews"])


class ReviewAnswer(Body):
    value: Any = None
    """If given: on approval the edited value, and on rejecting an unknown outcome the write's result."""
    note: str = Field(default="", max_length=10_000)


@router.get("/reviews")
def list_reviews(actor: ReadsRuns, home: TheHome, paging: Paged) -> Page[Review]:
    """List the reviews that wait for you, oldest run first."""
    return Reviews(home, actor.id).pending(paging)


@router.get("/reviews/overview")
def list_review_overviews(actor: ReadsRuns, home: TheHome, paging: Paged) -> Page[ReviewOverview]:
    """The same list for display: each with its agent's name and its step, and a large value shortened."""
    return review_overviews(home, actor.id, paging)


@router.post("/reviews/{review_id}/approve")
async def approve_review(
    review_id: str, actor: WritesRuns, worker: TheWorker, body: ReviewAnswer | None = None, wait: Wait = 0
) -> RunRecord:
    """Approve, and continue the run. For an unknown outcome, the write is sent again."""
    return await _answer(ServedRuns(worker, actor.id), review_id, True, body or ReviewAnswer(), wait)


@router.post("/reviews/{review_id}/reject")
async def reject_review(
    review_id: str, actor: WritesRuns, worker: TheWorker, body: ReviewAnswer | None = None, wait: Wait = 0
) -> RunRecord:
    """Reject, and continue the run. For an unknown outcome, the write is treated as done."""
    return await _answer(ServedRuns(worker, actor.id), review_id, False, body or ReviewAnswer(), wait)


async def _answer(runs: ServedRuns, review_id: str, approved: bool, body: ReviewAnswer, wait: float) -> RunRecord:
    value = body.value if "value" in body.model_fields_set else UNCHANGED
    review = await asyncio.to_thread(runs.answer, review_id, approved=approved, value=value, note=body.note)
    return await runs.result(review.run, wait)
