import asyncio
import json
import threading
import time

import pytest

import treadle
from tests.support.cli import wait_until
from tests.support.server import HANG_UP
from treadle.platform.home import LOCAL_USER, Home
from treadle.platform.reviews import Reviews
from treadle.store.paging import Paging
from treadle.store.writer import RunJournal

pytestmark = pytest.mark.usefixtures("each_database")


def answered(record, answer, **options):
    assert record.status == "waiting"
    [review] = record.reviews
    answer(review.id, **options)
    return treadle.resume(record.id)


@pytest.mark.parametrize(
    ("answer", "options", "outputs"),
    [
        (treadle.approve, {}, {"approved": ["draft"], "note": [""]}),
        (treadle.approve, {"value": "edited"}, {"approved": ["edited"], "note": [""]}),
        (treadle.approve, {"value": None}, {"approved": [None], "note": [""]}),
        (treadle.reject, {"note": "Too long."}, {"rejected": ["draft"], "note": ["Too long."]}),
    ],
)
def test_approve_edit_and_reject(run_block, answer, options, outputs):
    record = run_block("flow.review", "approved rejected note", value="draft")
    assert treadle.resume(record.id).reviews == record.reviews
    assert answered(record, answer, **options).outputs == outputs
    with pytest.raises(treadle.InputError, match="already"):
        treadle.approve(record.reviews[0].id)


@pytest.mark.parametrize(("on_deadline", "pins"), [("reject", ["rejected"]), ("approve", ["approved"]), ("fail", [])])
def test_a_deadline_answers_for_the_person(run_block, on_deadline, pins):
    record = run_block("flow.review", "approved rejected", value=1, deadline=0.2, on_deadline=on_deadline)
    time.sleep(0.25)
    for review in record.reviews:
        with pytest.raises(treadle.InputError, match="deadline"):
            treadle.approve(review.id)
    ended = treadle.resume(record.id)
    assert (ended.status, list(ended.outputs)) == ("succeeded" if pins else "failed", pins)


def test_review_true_shows_a_node_its_values_first(run_block, server):
    server.routes["/"] = {}
    record = run_block("http.request", "status", {"review": True}, url=server.url, method="POST", json={"to": "all"})
    assert (record.reviews[0].kind, record.reviews[0].value["json"]) == ("node", {"to": "all"})
    rejected = answered(record, treadle.reject, note="Not all.")
    assert rejected.error == "Node 'it' failed: The step was rejected: Not all."
    assert server.received == []

    asked_again = treadle.retry(record.id)
    with pytest.raises(treadle.InputError, match="Did you mean 'json'"):
        treadle.approve(asked_again.reviews[0].id, value={"jsno": 1})
    assert answered(asked_again, treadle.approve, value={"json": {"to": "me"}}).status == "succeeded"
    assert [each.json for each in server.received] == [{"to": "me"}]


def test_a_run_can_review_every_write_and_no_read(run, server):
    server.routes["/"] = {}
    agent = f"""
        nodes:
          get: {{block: http.request, with: {{url: "{server.url}"}}}}
          one: {{block: http.request, with: {{url: "{server.url}", method: POST, json: 1}}, after: get}}
          two: {{block: http.request, with: {{url: "{server.url}", method: DELETE}}, after: one}}
    """
    record = run(agent, review_writes=True)
    assert record.reviews[0].value == {"method": "POST", "url": server.url, "json": 1}
    assert (
        answered(answered(record, treadle.approve), treadle.reject).error
        == "Node 'two' failed: The write was rejected."
    )
    assert [each.method for each in server.received] == ["GET", "POST"]


def test_a_review_in_a_loop_frees_its_slot_and_repeats_nothing_before_it(run, server):
    server.routes |= {"/before": {}, "/after": {}}
    record = run(f"""
        nodes:
          each:
            block: flow.for_each
            with: {{items: [a, b, c], concurrency: 1}}
            body:
              nodes:
                before: {{block: http.request, with: {{url: "{server.url}/before", method: POST}}, links: {{json: inputs.item}}}}
                ask: {{block: flow.review, links: {{value: inputs.item}}, after: before}}
                send: {{block: http.request, with: {{url: "{server.url}/after", method: POST}}, links: {{json: ask.approved}}}}
              outputs: {{result: [ask.approved, ask.rejected]}}
        outputs: {{all: each.results}}
    """)
    a, b, c = record.reviews
    treadle.approve(c.id, value="C")
    assert treadle.resume(record.id).reviews == [a, b]
    treadle.reject(a.id)
    treadle.approve(b.id)
    assert treadle.resume(record.id).outputs == {"all": [["a", "b", "C"]]}
    assert [each.json for each in server.sent_to("/before")] == ["a", "b", "c"]
    assert [each.json for each in server.sent_to("/after")] == ["C", "b"]


def test_a_long_sleep_in_a_loop_keeps_its_slot(run):
    record = run("""
        nodes:
          ask: {block: flow.review, with: {value: elsewhere}}
          each:
            block: flow.for_each
            with: {items: [a, b, c], concurrency: 2}
            body:
              nodes:
                nap: {block: flow.wait, with: {seconds: 3600}}
                ask: {block: flow.review, links: {value: inputs.item}}
    """)
    assert sorted(each.value for each in record.reviews) == ["a", "b", "elsewhere"]


@pytest.mark.parametrize(
    ("answer", "cause"), [(treadle.approve, "Node 'boom' failed"), (treadle.reject, "Output 'said' is missing")]
)
def test_a_nested_agent_that_fails_after_a_review_is_never_a_success(run, answer, cause):
    record = run("""
        agents:
          child:
            nodes:
              ask: {block: flow.review, with: {value: 1}}
              boom: {block: flow.fail, after: ask.approved}
            outputs: {said: ask.approved}
        nodes: {call: {block: flow.agent, agent: child}}
        outputs: {said: {from: call.said, optional: true}}
    """)
    ended = answered(record, answer)
    assert (ended.status, ended.outputs) == ("failed", {})
    assert cause in ended.error


def test_an_answer_reaches_a_run_that_is_still_busy(agent_file, server):
    approved = threading.Event()
    server.routes |= {"/busy": lambda _: {"waited": approved.wait(60)}, "/approved": lambda _: approved.set() or {}}
    agent = treadle.load(
        agent_file(f"""
        nodes:
          each:
            block: flow.for_each
            with: {{items: [true, false]}}
            body:
              nodes:
                which: {{block: flow.if, links: {{condition: inputs.item}}}}
                ask: {{block: flow.review, links: {{value: which.then}}}}
                tell: {{block: http.request, with: {{url: "{server.url}/approved"}}, after: ask.approved}}
          busy: {{block: http.request, with: {{url: "{server.url}/busy"}}}}
        outputs: {{waited: busy.body.waited}}
    """)
    )

    reviews = Reviews(Home(), LOCAL_USER)

    async def scenario():
        running = asyncio.create_task(agent.arun())
        [review] = await asyncio.to_thread(wait_until, lambda: reviews.pending(Paging()).items)
        treadle.approve(review.id)
        return await running

    assert asyncio.run(scenario()).outputs == {"waited": [True]}


@pytest.fixture
def unknown(run, server):
    def start(outputs):
        server.routes["/"] = HANG_UP
        record = run(
            f"nodes: {{post: {{block: http.request, with: {{url: '{server.url}', method: POST}}}}}}\noutputs: {outputs}"
        )
        server.routes["/"] = {"id": 2}
        assert "may or may not have been sent" in record.reviews[0].message
        return record

    return start


def test_an_unknown_outcome_is_sent_again_if_approved(unknown, server):
    assert answered(unknown("{id: post.body.id}"), treadle.approve).outputs == {"id": [2]}
    first, second = server.received
    assert first.headers["idempotency-key"] == second.headers["idempotency-key"]


@pytest.mark.parametrize("result", [{"id": 1}, {"body": {"id": 1}, "status": 201}])
def test_an_unknown_outcome_can_be_given_its_result(unknown, server, result):
    assert answered(unknown("{id: post.body.id}"), treadle.reject, value=result).outputs == {"id": [1]}
    assert len(server.received) == 1


def test_with_no_result_a_step_fails_only_if_its_outputs_are_linked(unknown, server):
    assert answered(unknown("{}"), treadle.reject).status == "succeeded"
    failed = answered(unknown("{id: post.body.id}"), treadle.reject)
    assert "treated as done with no result" in failed.error
    assert answered(treadle.retry(failed.id), treadle.reject, value={"id": 1}).outputs == {"id": [1]}
    assert len(server.received) == 2


def test_an_answer_that_could_not_be_journalled_is_refused_or_mended(run_block):
    record = run_block("flow.review", "note", value=1)
    deep = json.loads("[" * 220 + "]" * 220)
    for value in (deep, float("nan"), object(), "\udce9"):
        with pytest.raises(treadle.InputError, match="not plain JSON"):
            treadle.approve(record.reviews[0].id, value=value)
    assert answered(record, treadle.approve, note="caf\udce9").outputs == {"note": ["caf?"]}


def test_retry_leaves_alone_a_failure_that_the_graph_will_handle(run, server):
    record = run(f"""
        nodes:
          each:
            block: flow.for_each
            with: {{items: [true, false]}}
            body:
              nodes:
                which: {{block: flow.if, links: {{condition: inputs.item}}}}
                post: {{block: http.request, with: {{url: "{server.url}/absent", method: POST}}, after: which.then}}
                ask: {{block: flow.review, links: {{value: which.else}}}}
        outputs: {{bad: each.failures}}
    """)
    assert treadle.retry(record.id).status == "waiting"
    assert len(server.received) == 1


def test_cancelling_tells_of_an_unknown_outcome(unknown):
    [warning] = treadle.cancel(unknown("{}").id).warnings
    assert "may or may not have been sent" in warning


def test_cancelling_a_waiting_run_closes_its_reviews_and_keeps_its_outputs(run):
    record = run("""
        nodes: {ask: {block: flow.review, with: {value: 1}}, early: {block: data.value, with: {value: 1}}}
        outputs: {early: early.value}
    """)
    cancelled = treadle.cancel(record.id)
    assert (cancelled.status, cancelled.outputs, cancelled.reviews) == ("cancelled", {"early": [1]}, [])
    with pytest.raises(treadle.InputError, match="its run has ended"):
        treadle.approve(record.reviews[0].id)
    with pytest.raises(treadle.InputError, match="cancelled"):
        treadle.retry(record.id)


def test_an_answer_that_is_being_committed_as_the_last_other_step_ends_is_acted_on(run, server, monkeypatch):
    answer_was_read, flush = threading.Event(), RunJournal.flush

    def approve_and_wait(_):
        [review] = wait_until(lambda: Reviews(Home(), LOCAL_USER).pending(Paging()).items)
        treadle.approve(review.id)
        return answer_was_read.wait(60) and "done"

    async def slow_after_an_answer(journal):
        if any(record.kind == "answer" for record in journal._unsent):
            answer_was_read.set()
            await asyncio.sleep(1)
        await flush(journal)

    server.routes["/slow"] = approve_and_wait
    monkeypatch.setattr(RunJournal, "flush", slow_after_an_answer)
    nodes = {
        "get": {"block": "http.request", "with": {"url": f"{server.url}/slow"}},
        "ask": {"block": "flow.review", "with": {"value": 1}},
    }
    assert run({"nodes": nodes, "outputs": {"approved": "ask.approved"}}).status == "succeeded"
