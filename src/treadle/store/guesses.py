"""Counters of guesses, which all servers share."""

from sqlalchemy import Connection, case, delete, select, update

from treadle.store.database import insert_if_new
from treadle.store.tables.accounts import guesses


def count_guess(connection: Connection, bucket: str, now: float, window: float) -> tuple[int, float]:
    """How many the bucket now holds, and when its window ends."""
    is_over = guesses.c.ends_at <= now
    add_one = (
        update(guesses)
        .where(guesses.c.bucket == bucket)
        .values(
            used=case((is_over, 1), else_=guesses.c.used + 1),
            ends_at=case((is_over, now + window), else_=guesses.c.ends_at),
        )
        .returning(guesses.c.used, guesses.c.ends_at)
    )
    while (row := connection.execute(add_one).first()) is None:
        connection.execute(insert_if_new(connection, guesses).values(bucket=bucket, used=0, ends_at=now + window))
    return row.used, row.ends_at


def uncount_guess(connection: Connection, bucket: str) -> None:
    query = update(guesses).where(guesses.c.bucket == bucket, guesses.c.used > 0)
    connection.execute(query.values(used=guesses.c.used - 1))


def delete_ended(connection: Connection, now: float) -> None:
    ended = select(guesses.c.bucket).where(guesses.c.ends_at <= now).with_for_update(skip_locked=True)
    connection.execute(delete(guesses).where(guesses.c.bucket.in_(ended)))
