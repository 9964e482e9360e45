"""Listing and answering reviews."""

from pydantic_core import to_json

from treadle.errors import InputError, did_you_mean
from treadle.graph.inputs import plain_json
from treadle.graph.values import Json
from treadle.platform.home import Home
from treadle.platform.masks import mask_of
from treadle.store.inbox import Review, find_review, page_of_reviews, post_answer
from treadle.store.paging import Page, Paging
from treadle.store.runs import find_run

UNCHANGED: Json = object()


class Reviews:
    def __init__(self, home: Home, owner: str) -> None:
        self._home, self._database, self._owner = home, home.database, owner

    def pending(self, paging: Paging) -> Page[Review]:
        with self._database.read() as connection:
            return page_of_reviews(connection, self._owner, paging)

    def answer(self, review_id: str, *, approved: bool, value: Json = UNCHANGED, note: str = "") -> Review:
        """Only records the answer. The run's owner, or the next resume, acts on it."""
        with self._database.read() as connection:
            review = find_review(connection, self._owner, review_id)
            row = find_run(connection, self._owner, review.run)
        mask, encoded = mask_of(self._home, row), None
        if value is not UNCHANGED:
            _check_value(review, approved, value := plain_json(value, "The value"))
            # The person saw markers in place of secrets. Those that they kept stand for the secrets still.
            encoded = mask.encode(mask.decode(to_json(value)))
        with self._database.write() as connection:
            post_answer(connection, review, approved=approved, note=mask.message(note), value=encoded)
        return review


def _check_value(review: Review, approved: bool, value: Json) -> None:
    if review.kind == "unknown_outcome" and approved:
        raise InputError("Approving sends the write again as it was. To give its result instead, reject with a value.")
    if review.kind == "write":
        raise InputError("A write is approved or rejected as it is. To edit what a node gets, give it `review: true`.")
    if review.kind == "node":
        if not isinstance(value, dict):
            raise InputError('The value must be an object with the pins to change, such as {"text": "new"}.')
        for pin in value.keys() - review.value.keys():
            raise InputError(f"The step has no value '{pin}' to change.{did_you_mean(pin, review.value)}")
