"""Statuses, error pins, retries, time-outs and limits."""

import threading
import time

import pytest

import treadle
from tests.support.server import HANG_UP, Answer
from treadle import limits
from treadle.engine.waiting import backoff


def in_turn(*answers):
    remaining = list(answers)
    return lambda _: remaining.pop(0) if remaining[1:] else remaining[0]


def test_an_unlinked_error_fails_the_run_and_other_branches_finish(run):
    record = run("""
        nodes:
          boom: {block: flow.fail, with: {message: No stock.}}
          slow: {block: flow.wait, with: {seconds: 0.02, value: done}}
        outputs: {other: slow.value}
    """)
    assert (record.status, record.error) == ("failed", "Node 'boom' failed: No stock.")
    assert record.outputs == {"other": ["done"]}


def test_a_linked_error_is_handled(run):
    record = run("nodes: {boom: {block: flow.fail, with: {message: No.}}}\noutputs: {why: boom.error}")
    assert (record.status, record.outputs) == ("succeeded", {"why": [{"message": "No.", "node": "boom"}]})


def test_a_missing_output_names_the_first_cause(run):
    record = run("""
        nodes:
          first: {block: math.calculate, with: {operation: divide, a: 1, b: 0}}
          second: {block: data.value, links: {value: first.result}}
          third: {block: data.value, links: {value: second.value}}
        outputs: {end: third.value, why: first.error}
    """)
    assert record.status == "failed"
    assert record.error.startswith("Output 'end' is missing, because node 'first' failed: ")


def test_a_failed_step_holds_back_later_emissions_until_it_is_retried(run, server):
    server.routes["/n"] = lambda request: Answer("", 500) if request.query["n"] == ["2"] else request.query["n"][0]
    record = run(f"""
        nodes:
          a: {{block: data.value, with: {{value: 1}}}}
          b: {{block: data.value, with: {{value: 2}}}}
          c: {{block: data.value, with: {{value: 3}}}}
          get: {{block: http.request, with: {{url: "{server.url}/n"}}, links: {{query.n: [a.value, b.value, c.value]}}}}
        outputs: {{all: get.body}}
    """)
    assert (record.status, record.outputs) == ("failed", {"all": ["1"]})
    server.routes["/n"] = "two"
    assert treadle.retry(record.id).outputs == {"all": ["1", "two", "3"]}
    assert len(server.received) == 4


def test_retry_reads_again_what_the_block_could_not_use(run_block, server):
    server.routes["/feed"] = in_turn("<html>Back soon</html>", '<rss version="2.0"><channel/></rss>')
    record = run_block("feed.read", "entries", url=f"{server.url}/feed")
    assert record.status == "failed"
    assert treadle.retry(record.id).outputs == {"entries": [[]]}


@pytest.mark.parametrize(
    ("method", "idempotent", "status", "sends", "ends"),
    [
        ("GET", False, 500, 2, "succeeded"),
        ("GET", False, 404, 1, "failed"),
        ("POST", False, 429, 2, "succeeded"),
        ("POST", False, 500, 1, "failed"),
        ("POST", True, 500, 2, "succeeded"),
    ],
)
def test_a_write_is_retried_only_if_that_is_safe(run_block, server, method, idempotent, status, sends, ends):
    server.routes["/"] = in_turn(Answer("", status), "ok")
    node = {"retry": {"attempts": 3, "delay": 0}, "idempotent": idempotent}
    record = run_block("http.request", "body", node, url=server.url, method=method)
    assert (record.status, len(server.received)) == (ends, sends)
    assert len({each.headers.get("idempotency-key") for each in server.received}) == 1


def test_retries_are_bounded_and_wait_as_long_as_they_are_asked(run_block, server):
    times = []
    server.routes["/"] = lambda _: times.append(time.time()) or Answer("", 429, {"Retry-After": "1"})
    record = run_block("http.request", "body", {"retry": {"attempts": 2, "delay": 0}}, url=server.url)
    assert record.error.endswith("(tried 2 times)")
    first, second = times
    assert second - first >= 0.99


def test_backoff_doubles_up_to_a_ceiling():
    for failures, least in [(1, 2), (2, 4), (3, 8), (99, 300)]:
        assert least <= backoff(failures, 2, None) <= least * 1.25
    assert backoff(1, 2, 900) == 900


@pytest.fixture
def never(server):
    ended = threading.Event()
    server.routes["/never"] = lambda _: ended.wait(120) and HANG_UP
    yield f"{server.url}/never"
    ended.set()


def test_a_read_that_times_out_fails(run_block, never):
    assert run_block("http.request", "body", {"timeout": 0.2}, url=never).error.endswith("Timed out after 0.2 seconds.")


def test_a_write_that_times_out_has_an_unknown_outcome_even_with_retry(run_block, server, never):
    record = run_block("http.request", "body", {"timeout": 2, "retry": {"attempts": 3}}, url=never, method="POST")
    assert (record.status, [each.kind for each in record.reviews]) == ("waiting", ["unknown_outcome"])
    assert len(server.received) <= 1


def test_an_idempotent_write_with_no_answer_is_sent_a_bounded_number_of_times(run_block, server):
    server.routes["/"] = HANG_UP
    record = run_block("http.request", "body", {"idempotent": True}, url=server.url, method="POST")
    assert (record.status, len(server.received)) == ("failed", 3)
    assert len({each.headers["idempotency-key"] for each in server.received}) == 1


def test_two_runs_never_share_an_idempotency_key(run_block, server):
    server.routes["/"] = {}
    for _ in range(2):
        run_block("http.request", "body", url=server.url, method="POST")
    assert len({each.headers["idempotency-key"] for each in server.received}) == 2


def test_a_time_out_on_a_loop_stops_its_items(run):
    record = run("""
        nodes:
          each:
            block: flow.for_each
            timeout: 0.1
            with: {items: [1, 2]}
            body: {nodes: {nap: {block: flow.wait, with: {seconds: 20}}}}
    """)
    assert record.error == "Node 'each' failed: Timed out after 0.1 seconds."


def test_retry_on_a_loop_goes_on_where_it_timed_out_but_repeats_no_write_that_failed(run, server, never):
    server.routes |= {"/post": Answer("", 500), "/slow": in_turn(Answer("", 307, {"location": never}), "ok")}
    record = run(f"""
        nodes:
          each:
            block: flow.for_each
            timeout: 3
            retry: {{attempts: 5, delay: 0}}
            with: {{items: [1]}}
            body:
              nodes:
                post: {{block: http.request, with: {{url: "{server.url}/post", method: POST}}, retry: {{attempts: 2}}}}
                slow: {{block: http.request, with: {{url: "{server.url}/slow"}}}}
    """)
    assert "Node 'post' failed" in record.error
    assert (len(server.sent_to("/post")), len(server.sent_to("/slow"))) == (1, 2)


def test_a_time_out_above_a_write_waits_for_its_review_before_any_fallback(run, server, never):
    record = run(f"""
        agents: {{child: {{nodes: {{post: {{block: http.request, with: {{url: "{never}", method: POST}}}}}}}}}}
        nodes:
          call: {{block: flow.agent, agent: child, timeout: 3}}
          fallback: {{block: http.request, with: {{url: "{server.url}/fallback", method: POST}}, after: call.error}}
    """)
    assert [(each.kind, each.node) for each in record.reviews] == [("unknown_outcome", "post")]
    treadle.reject(record.reviews[0].id)
    assert treadle.resume(record.id).status == "succeeded"
    assert server.sent_to("/fallback") == []


ENDLESS = """
    inputs: {start: {default: 0}}
    nodes: {again: {block: math.calculate, with: {operation: add, b: 1}, links: {a: [inputs.start, again.result]}}}
    outputs: {why: {from: again.error, optional: true}}
"""


def test_an_endless_cycle_ends_at_the_step_limit(run):
    record = run(ENDLESS)
    assert record.status == "failed"
    assert record.error.startswith("The step limit of 100,000 for one scope was reached at node 'again'.")


def test_the_step_limit_of_a_run_counts_every_scope(run, monkeypatch):
    monkeypatch.setenv("TREADLE_MAX_RUN_STEPS", "50")
    body = {"nodes": {"same": {"block": "data.value", "links": {"value": "inputs.item"}}}}
    record = run({"nodes": {"each": {"block": "flow.for_each", "with": {"items": [0] * 100}, "body": body}}})
    assert "step limit of 50 for one run" in record.error


def test_a_value_past_the_size_limit_is_refused(run, monkeypatch):
    monkeypatch.setattr(limits, "VALUE_BYTES", limits.MIB)
    agent = "inputs: {text: {}}\nnodes: {two: {block: data.value, links: {value.0: inputs.text, value.1: inputs.text}}}"
    assert "larger than the limit of 1 MiB" in run(agent, {"text": "x" * 600_000}).error
    with pytest.raises(treadle.InputError, match="Input 'text' is larger than the limit"):
        run(agent, {"text": "x" * 1_100_000})


def test_a_run_that_keeps_growing_is_stopped(run, monkeypatch):
    monkeypatch.setattr(limits, "RUN_BYTES", limits.MIB)
    agent = """
        inputs: {text: {}}
        nodes: {again: {block: data.value, links: {value: [inputs.text, again.value]}}}
    """
    assert "values passed the limit of 1 MiB" in run(agent, {"text": "x" * 100_000}).error


def test_a_value_that_nests_without_end_fails_its_step_and_the_run_can_still_be_read(run):
    record = run("""
        inputs: {start: {default: 0}}
        nodes: {wrap: {block: data.value, links: {value.0: [inputs.start, wrap.value]}}}
        outputs: {all: wrap.value}
    """)
    assert "nested too deeply" in record.error
    assert treadle.retry(record.id).status == "failed"
