"""A run for display: its overview, its timeline, and its values."""

import json
import threading

from tests.support.cli import wait_until
from tests.support.served import add_agent, ok, start_run
from tests.support.server import Answer

NESTED = """
    name: Nested
    inputs: {rows: {type: array}}
    nodes:
      Each row:
        block: flow.for_each
        links: {items: inputs.rows}
        body:
          nodes:
            cells:
              block: flow.for_each
              links: {items: inputs.item}
              body:
                nodes: {"1/x": {block: math.calculate, with: {operation: divide, a: 1}, links: {b: inputs.item}}}
                outputs: {result: '["1/x"].result'}
          outputs: {result: cells.results}
      each row: {block: flow.if, with: {condition: true, value: 1}}
      never: {block: text.template, with: {template: no.}, after: '["each row"].else'}
    outputs: {good: '["Each row"].results', bad: {from: '["Each row"].failures', optional: true}}
"""


def level(api, run, under="", **query):
    """Two at a time, so that every use tests the cursor."""
    entries, cursor = [], {}
    while cursor is not None:
        page = ok(api.get(f"/runs/{run['id']}/timeline", params={"under": under, "limit": 2, **query, **cursor}))
        entries += page["items"]
        cursor = page["next_cursor"] and {"cursor": page["next_cursor"]}
    return entries


def brief(entries):
    return [(each["path"], each["status"], each["holds"], each["failures"]) for each in entries]


def test_the_timeline_opens_a_level_at_a_time_and_leads_to_each_failure(api):
    run = start_run(api, add_agent(api, NESTED), {"rows": [[1], [2, 0], *[[4]] * 9]})
    assert sorted(brief(level(api, run))) == [
        ("/Each row:0:", "succeeded", 11, 2),
        ("/each row:0:", "succeeded", 0, 0),
        ("/never:0:", "skipped", 0, 0),
    ]
    assert [each["index"] for each in level(api, run, "/Each row:0:")] == list(range(11))
    assert level(api, run, "/each row:0:") == []
    trail, under = [], ""
    while found := level(api, run, under, failed=True):
        trail += brief(found)
        under = found[0]["path"]
    assert trail == [
        ("/Each row:0:", "succeeded", 11, 2),
        ("/Each row:0:1", "failed", 1, 2),
        ("/Each row:0:1/cells:0:", "failed", 2, 1),
        ("/Each row:0:1/cells:0:1", "failed", 1, 1),
        ("/Each row:0:1/cells:0:1/1%2Fx:0:", "failed", 0, 0),
    ]
    assert ok(api.get(f"/runs/{run['id']}/step", params={"path": under})) == {
        "inputs": {"operation": "divide", "a": 1, "b": 0},
        "outputs": {},
        "output_counts": {},
    }
    for query in ({"under": "/a:b:"}, {"under": "/%00:0:"}, {"under": "/a:0:0" * 1000}, {"cursor": "x"}):
        assert api.get(f"/runs/{run['id']}/timeline", params=query).status_code == 422
    assert ok(api.get(f"/runs/{run['id']}/step", params={"path": "/never:0:0/a:0:"}))["inputs"] is None


def test_open_steps_show_as_running_or_waiting_and_a_retry_mends_a_failure(api, server):
    release = threading.Event()
    server.routes["/slow"] = lambda _: release.wait(100) and Answer("down", 404)
    agent = f"""
        name: Open
        nodes:
          get: {{block: http.request, with: {{url: "{server.url}/slow"}}}}
          each:
            block: flow.for_each
            with: {{items: [1]}}
            body: {{nodes: {{ask: {{block: flow.review, links: {{value: inputs.item}}}}}}, outputs: {{result: ask.approved}}}}
    """
    run = start_run(api, add_agent(api, agent), wait=0)

    def overview():
        return ok(api.get(f"/runs/{run['id']}/overview"))

    [review] = wait_until(lambda: overview()["reviews"])
    assert (review["name"], review["step"], review["value"]) == ("Open", "each[0].ask", 1)
    assert ok(api.get("/reviews/overview"))["items"] == [review]
    assert [each["node"] for each in overview()["open_steps"]] == ["get", "each"]
    assert brief(level(api, run)) == [("/each:0:", "waiting", 1, 0)]
    release.set()
    ok(api.post(f"/reviews/{review['id']}/approve"))
    wait_until(lambda: overview()["status"] == "failed")
    assert brief(level(api, run, failed=True)) == [("/get:0:", "failed", 0, 0)]
    server.routes["/slow"] = "up"
    assert ok(api.post(f"/runs/{run['id']}/retry?wait=100"))["status"] == "succeeded"
    assert level(api, run, failed=True) == []
    assert brief(level(api, run)) == [("/each:0:", "succeeded", 1, 0), ("/get:0:", "succeeded", 0, 0)]


def test_an_item_that_lacks_its_result_counts_as_failed(api):
    agent = """
        agents:
          picky:
            inputs: {wanted: {type: boolean}}
            nodes: {pick: {block: flow.if, with: {value: 1}, links: {condition: inputs.wanted}}}
            outputs: {picked: pick.then}
        nodes: {child: {block: flow.agent, agent: picky, with: {wanted: false}}}
    """
    run = start_run(api, add_agent(api, agent))
    assert brief(level(api, run, "/child:0:", failed=True)) == [("/child:0:0", "failed", 1, 0)]


def test_large_values_are_shortened_and_download_whole(api, server):
    agent = f"""
        inputs: {{text: {{type: string}}, small: {{}}}}
        nodes:
          cut: {{block: text.split, links: {{text: inputs.text}}}}
          post: {{block: http.request, with: {{url: "{server.url}", method: POST}}, links: {{json: cut.items}}}}
        outputs: {{lines: cut.items, small: [{", ".join(["inputs.small"] * 25)}], text: inputs.text}}
    """
    lines = ["<p>é</p>"] * 10_000
    inputs = {"text": "\n".join(lines), "small": 10**30}
    run = ok(api.post(f"/agents/{add_agent(api, agent)}/runs?wait=100", json={"inputs": inputs, "dry_run": True}))
    shown = api.get(f"/runs/{run['id']}/overview")
    assert len(shown.content) < 10_000
    shown = ok(shown)
    size = len(json.dumps(lines, ensure_ascii=False, separators=(",", ":")).encode())
    assert (shown["outputs"]["lines"][0]["bytes"], shown["write_count"]) == (size, 1)
    assert (shown["outputs"]["small"], shown["output_counts"]["small"]) == ([10**30] * 20, 25)

    def whole(**query):
        return api.get(f"/runs/{run['id']}/value", params=query)

    assert ok(whole()) == run["outputs"]
    assert ok(whole(name="lines", index=0)) == ok(whole(step="/cut:0:", name="items", index=0)) == lines
    assert ok(whole(of="writes", index=0))["json"] == lines
    text = whole(of="inputs", name="text")
    assert text.text == whole(of="inputs", step="/cut:0:", name="text").text == inputs["text"]
    assert text.headers["content-disposition"] == 'attachment; filename="inputs.txt"'
    for query in ({"name": "nope"}, {"name": "lines", "index": 1}, {"index": 0}, {"of": "reviews", "name": "rev_1"}):
        assert whole(**query).status_code == 404


def test_a_large_value_under_review_is_shortened_and_downloads_whole(api):
    agent = add_agent(api, "inputs: {a: {}}\nnodes: {ask: {block: flow.review, links: {value: inputs.a}}}")
    run = start_run(api, agent, {"a": "x" * 70_000})
    [review] = ok(api.get("/reviews/overview"))["items"]
    assert review["value"]["bytes"] == 70_002
    assert api.get(f"/runs/{run['id']}/value", params={"of": "reviews", "name": review["id"]}).text == "x" * 70_000


def test_a_steps_inputs_are_as_its_review_left_them(api):
    agent = "nodes: {sum: {block: math.calculate, review: true, with: {operation: add, a: 1, b: 2}}}"
    run = start_run(api, add_agent(api, agent))
    ok(api.post(f"/reviews/{run['reviews'][0]['id']}/approve?wait=100", json={"value": {"b": 40}}))
    step = ok(api.get(f"/runs/{run['id']}/step", params={"path": "/sum:0:"}))
    assert (step["inputs"], step["outputs"]) == ({"operation": "add", "a": 1, "b": 40}, {"result": [41]})


def test_no_view_gives_a_secret_input_or_a_credential(api, server):
    server.routes["/echo"] = lambda request: request.headers["authorization"]
    ok(api.put("/credentials/shop", json={"secret": "hidden-credential"}))
    agent = f"""
        inputs: {{word: {{type: string, secret: true}}}}
        nodes:
          call: {{block: http.request, credential: shop, with: {{url: "{server.url}/echo"}}}}
          join: {{block: text.template, with: {{template: "{{{{ a }}}} {{{{ b }}}}"}}, links: {{values.a: inputs.word, values.b: call.body}}}}
          ask: {{block: flow.review, links: {{value: join.text}}}}
        outputs: {{text: join.text}}
    """
    run = f"/runs/{start_run(api, add_agent(api, agent), {'word': 'hidden-input'})['id']}"
    steps = [each["path"] for each in ok(api.get(f"{run}/timeline"))["items"]]
    answers = [
        *(api.get(path) for path in (f"{run}/overview", f"{run}/timeline", "/reviews/overview")),
        *(api.get(f"{run}/step", params={"path": step}) for step in steps),
        *(api.get(f"{run}/value", params={"of": part}) for part in ("inputs", "outputs", "writes", "reviews")),
        *(api.get(f"{run}/value", params={"of": of, "step": step}) for step in steps for of in ("inputs", "outputs")),
    ]
    assert (len(steps), server.received[0].headers["authorization"]) == (3, "Bearer hidden-credential")
    assert [each.url for each in answers if not each.is_success or "hidden-" in each.text] == []
