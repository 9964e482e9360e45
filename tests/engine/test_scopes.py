"""Loops and nested agents."""

import threading

import pytest

import treadle
from tests.support.server import Answer

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.mark.parametrize(
    ("rows", "expected"), [([[1, 2], [3, 4]], [[10, 20], [30, 40]]), ([[], [1], []], [[], [10], []]), ([], [])]
)
def test_nested_loops_keep_their_shape(run, rows, expected):
    agent = """
        inputs: {rows: {type: array}, factor: {default: 10}}
        nodes:
          outer:
            block: flow.for_each
            with: {concurrency: 3}
            links: {items: inputs.rows, factor: inputs.factor}
            body:
              nodes:
                inner:
                  block: flow.for_each
                  with: {concurrency: 2}
                  links: {items: inputs.item, by: inputs.factor}
                  body:
                    nodes: {times: {block: math.calculate, with: {operation: multiply}, links: {a: inputs.item, b: inputs.by}}}
                    outputs: {result: times.result}
              outputs: {result: inner.results}
        outputs: {rows: outer.results}
    """
    assert run(agent, {"rows": rows}).outputs == {"rows": [expected]}


def posting(url, concurrency=1, outputs=""):
    return f"""
        nodes:
          each:
            block: flow.for_each
            with: {{items: [a, b, c], concurrency: {concurrency}}}
            body:
              nodes:
                log: {{block: http.request, with: {{url: "{url}/log", method: POST}}, links: {{json: inputs.item}}}}
                post:
                  block: http.request
                  with: {{url: "{url}/item", method: POST}}
                  links: {{json: inputs.item}}
                  after: log
              outputs: {{result: post.body}}
          report: {{block: http.request, with: {{url: "{url}/report", method: POST}}, links: {{json: each.results}}}}
          aside: {{block: data.value, with: {{value: kept}}}}
        outputs: {{results: each.results, aside: aside.value, {outputs}}}
    """


def bodies(server, path):
    return [each.json for each in server.sent_to(path)]


def test_parallel_items_come_back_in_order(run, server):
    answered = {item: threading.Event() for item in "abcd"}
    answered["d"].set()

    def last_first(request):
        answered[chr(ord(request.json) + 1)].wait(60)
        answered[request.json].set()
        return request.json.upper()

    server.routes |= {"/log": {}, "/item": last_first, "/report": {}}
    assert run(posting(server.url, 3)).outputs["results"] == [["A", "B", "C"]]


def test_one_bad_item_does_not_stop_the_rest_and_retry_redoes_only_it(run, server):
    server.routes |= {
        "/log": {},
        "/report": {},
        "/item": lambda each: Answer("down", 500) if each.json == "b" else "ok",
    }
    failed = run(posting(server.url))
    assert (failed.status, failed.outputs) == ("failed", {"aside": ["kept"]})
    assert "1 of 3 items failed. At index 1: Node 'post' failed" in failed.error
    assert treadle.resume(failed.id).status == "failed"
    assert treadle.retry(failed.id).status == "failed"

    server.routes["/item"] = "fixed"
    fixed = treadle.retry(failed.id)
    assert (fixed.status, fixed.error) == ("succeeded", None)
    assert treadle.retry(failed.id) == fixed
    assert bodies(server, "/log") == ["a", "b", "c"]
    assert bodies(server, "/item") == ["a", "b", "c", "b", "b"]
    assert bodies(server, "/report") == [["ok", "fixed", "ok"]]
    assert len({each.headers["idempotency-key"] for each in server.sent_to("/item") if each.json == "b"}) == 1


def test_with_failures_linked_the_loop_emits_both_pins(run, server):
    server.routes |= {
        "/log": {},
        "/report": {},
        "/item": lambda each: Answer("down", 500) if each.json == "b" else "ok",
    }
    record = run(posting(server.url, outputs="bad: each.failures"))
    assert (record.status, record.outputs["results"]) == ("succeeded", [["ok", "ok"]])
    [[failure]] = record.outputs["bad"]
    assert (failure["index"], failure["item"], failure["error"]["node"]) == (1, "b", "post")
    assert "500" in failure["error"]["message"]


def test_an_optional_result_filters_and_a_required_one_fails_its_item(run):
    agent = """
        nodes:
          each:
            block: flow.for_each
            with: {items: [true, false, true]}
            body:
              nodes: {keep: {block: flow.if, links: {condition: inputs.item, value: inputs.index}}}
              outputs: {result: {from: keep.then, optional: %s}}
        outputs: {kept: each.results}
    """
    assert run(agent % "true").outputs == {"kept": [[0, 2]]}
    assert (
        "At index 1: Output 'result' is missing, because node 'keep' emitted nothing on 'then'"
        in run(agent % "false").error
    )


def feed(*ids):
    items = "".join(f"<item><guid>{each}</guid><title>{each}</title></item>" for each in ids)
    return f'<rss version="2.0"><channel><title>t</title>{items}</channel></rss>'


def digest(url):
    return f"""
        nodes:
          feeds:
            block: flow.for_each
            with: {{items: ["{url}/one", "{url}/down", "{url}/two"], concurrency: 3}}
            body:
              nodes: {{read: {{block: feed.read, links: {{url: inputs.item}}}}}}
              outputs: {{result: read.entries}}
          all: {{block: list.flatten, links: {{items: feeds.results}}}}
          new: {{block: state.only_new, links: {{items: all.items}}}}
          send: {{block: http.request, with: {{url: "{url}/send", method: POST}}, links: {{json: new.some}}}}
        outputs: {{down: {{from: feeds.failures, optional: true}}}}
    """


def test_a_digest_of_three_feeds_one_down_succeeds_twice_and_sends_once(run, server):
    server.routes |= {"/one": feed("a", "b"), "/down": Answer("", 503), "/two": feed("c"), "/send": {}}
    first, second = run(digest(server.url)), run(digest(server.url))
    assert (first.status, second.status) == ("succeeded", "succeeded")
    assert [each["index"] for each in second.outputs["down"][0]] == [1]
    assert [[each["title"] for each in sent] for sent in bodies(server, "/send")] == [["a", "b", "c"]]


def test_items_stay_new_until_a_run_succeeds(run, server):
    server.routes |= {"/one": feed("a"), "/down": feed(), "/two": feed(), "/send": Answer("", 500)}
    assert run(digest(server.url)).status == "failed"
    server.routes["/send"] = {}
    assert [run(digest(server.url)).status for _ in range(2)] == ["succeeded"] * 2
    assert len(server.sent_to("/send")) == 2


def test_what_a_failed_item_claimed_stays_new_though_the_run_succeeds(run):
    agent = """
        inputs: {broken: {}}
        nodes:
          each:
            block: flow.for_each
            with: {items: [[a], [b]]}
            links: {broken: inputs.broken}
            body:
              nodes:
                new: {block: state.only_new, links: {items: inputs.item}}
                use: {block: data.evaluate, with: {expression: "1 / 0 if new == broken else new"},
                      links: {values.new: new.items, values.broken: inputs.broken}}
              outputs: {result: use.result}
        outputs: {new: each.results, bad: {from: each.failures, optional: true}}
    """
    assert run(agent, {"broken": ["b"]}).outputs["new"] == [[["a"]]]
    assert run(agent, {"broken": 0}).outputs["new"] == [[[], ["b"]]]


CHILD = """
    inputs: {n: {type: number}, by: {default: 2}}
    nodes: {times: {block: math.calculate, with: {operation: multiply}, links: {a: inputs.n, b: inputs.by}}}
    outputs: {product: times.result}
"""


@pytest.mark.parametrize("form", ["agent: ./child.yaml, with: {n: '4'}", "with: {agent: child.yaml, n: 4}"])
def test_a_nested_file_is_inlined_so_that_the_run_outlives_it(run, agent_file, form):
    child = agent_file(CHILD, "child.yaml")
    record = run(f"""
        nodes:
          ask: {{block: flow.review, with: {{value: go}}}}
          double: {{block: flow.agent, {form}, after: ask.approved}}
        outputs: {{product: double.product}}
    """)
    child.unlink()
    treadle.approve(record.reviews[0].id)
    assert treadle.resume(record.id).outputs == {"product": [8]}


def test_retry_on_a_nested_agent_redoes_only_its_failed_step(run, server):
    answers = iter([Answer("", 503), "fine"])
    server.routes |= {"/once": {}, "/flaky": lambda _: next(answers)}
    record = run(f"""
        agents:
          child:
            nodes:
              once: {{block: http.request, with: {{url: "{server.url}/once", method: POST}}}}
              flaky: {{block: http.request, with: {{url: "{server.url}/flaky"}}, after: once}}
            outputs: {{said: flaky.body}}
        nodes: {{call: {{block: flow.agent, agent: child, retry: {{attempts: 2, delay: 0}}}}}}
        outputs: {{said: call.said}}
    """)
    assert record.outputs == {"said": ["fine"]}
    assert len(server.sent_to("/once")) == 1
