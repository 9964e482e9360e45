"""A run that could still go on at a backup may have made writes since. Restored, it must ask before each."""

from pydantic_core import from_json
from sqlalchemy import Connection, delete, select, update

from treadle.store.records import read_records
from treadle.store.tables.runs import inbox, journal, reviews, runs


def hold_writes(connection: Connection) -> int:
    """Returns how many runs are unfinished. Failed ones are held too, since they may have been retried."""
    connection.execute(update(runs).where(runs.c.holder.is_not(None)).values(holder=None))
    query = select(runs.c.id, runs.c.options, runs.c.status).where(runs.c.status.not_in(["succeeded", "cancelled"]))
    found = connection.execute(query).all()
    for run in found:
        connection.execute(update(runs).filter_by(id=run.id).values(options={**run.options, "review_writes": True}))
        _ask_again(connection, run.id, "closed" if run.status == "failed" else "pending")
    return sum(run.status != "failed" for run in found)


def _ask_again(connection: Connection, run_id: str, state: str) -> None:
    """An approval that the run had not yet acted on would let a write through, so it is taken back."""
    if not (unspent := _unspent_approvals(connection, run_id)):
        return
    for message in connection.execute(select(inbox).filter_by(run_id=run_id, kind="answer")).all():
        if message.data["review"] in unspent:
            connection.execute(delete(inbox).filter_by(id=message.id))
    for answer in connection.execute(select(journal).filter_by(run_id=run_id, kind="answer")).all():
        if from_json(answer.data)["review"] in unspent:
            connection.execute(delete(journal).filter_by(run_id=run_id, seq=answer.seq))
    for review_id in unspent:
        connection.execute(update(reviews).filter_by(id=review_id).values(state=state))


def _unspent_approvals(connection: Connection, run_id: str) -> set[str]:
    if not (approved := set(connection.scalars(select(reviews.c.id).filter_by(run_id=run_id, state="approved")))):
        return set()
    # By step, and then by what each lets through: one call or, for a node's review, all.
    waiting: dict[tuple[str, str | None, int | None], dict[str | None, str]] = {}
    for record in read_records(connection, run_id, journal.c.kind.in_(["review", "intent", "step"])):
        step, data = (record.scope, record.node, record.firing), record.data
        if record.kind == "step":
            waiting.pop(step, None)
        elif record.kind == "intent":
            waiting.get(step, {}).pop(data["call"], None)
        elif data["id"] in approved and data["kind"] != "value":
            call = None if data["kind"] == "node" else data["call"].rpartition("/")[0]
            waiting.setdefault(step, {})[call] = data["id"]
    return {review_id for calls in waiting.values() for review_id in calls.values()}
