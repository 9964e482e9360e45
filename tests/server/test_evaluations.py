import json
import signal
import threading
from collections import Counter

import pytest
from sqlalchemy import select, update

from tests.support.cli import wait_until
from tests.support.model import Completion, ScriptedModel, text_of
from tests.support.served import Served, add_agent, ok
from treadle import limits
from treadle.store.tables.evaluations import evaluations

DOUBLES = """
inputs: {n: {type: number}, token: {type: string, secret: true, default: ""}}
nodes: {it: {block: math.calculate, with: {operation: multiply, b: 2}, links: {a: inputs.n}}}
outputs: {result: it.result}
"""
WAITS = """
inputs: {seconds: {type: number}}
nodes: {it: {block: flow.wait, with: {value: 1}, links: {seconds: inputs.seconds}}}
"""
ASKS = """
inputs: {word: {type: string}}
nodes: {ask: {block: ai.text, with: {max_tokens: 20}, links: {prompt: inputs.word}}}
outputs: {answer: ask.text}
"""


def evaluate(client, agent, cases, wait=100, **options):
    return client.post(f"/agents/{agent}/evaluations", params={"wait": wait}, json={"cases": cases, **options})


def statuses(evaluation):
    return [[trial and trial["status"] for trial in case["trials"]] for case in evaluation["cases"]]


def test_two_versions_side_by_side(api, other):
    agent = add_agent(api, DOUBLES)
    ok(api.post(f"/agents/{agent}/versions?base_version=1", content="treadle: 1" + DOUBLES.replace("multiply", "add")))
    cases = "n;result\n2;4\n3;6\n4;6\n5;10\n"
    found = ok(evaluate(api, agent, cases, variants=[{"version": 1}, {}], concurrency=3), 201)
    assert found["status"] == "finished"
    assert statuses(found) == [["passed", "passed"], ["passed", "failed"], ["failed", "passed"], ["passed", "failed"]]
    totals = [(each["version"], each["pass_rate"], each["gained"], each["lost"]) for each in found["variants"]]
    assert totals == [(1, 0.75, 0, 0), (2, 0.5, 1, 2)]
    trial = found["cases"][1]["trials"][1]
    assert trial["reasons"] == ["result: The value is 5, not 6."]
    assert ok(api.get(f"/runs/{trial['run_id']}"))["outputs"] == {"result": [5]}

    summary = {key: value for key, value in found.items() if key != "cases"}
    assert ok(api.get("/evaluations", params={"agent": agent}))["items"] == [summary]
    assert ok(api.get("/evaluations?agent=another"))["items"] == ok(other.get("/evaluations"))["items"] == []
    assert ok(api.post(f"/evaluations/{found['id']}/cancel")) == found


def test_secret_inputs_are_not_shown_or_kept(served, api):
    found = ok(evaluate(api, add_agent(api, DOUBLES), [{"token": "very hushed", "n": 1}]))
    with served.home.database.read() as connection:
        row = connection.execute(select(evaluations).filter_by(id=found["id"])).one()
    assert (statuses(found), row.sealed) == ([["passed"]], None)
    assert "hushed" not in f"{found}{row}"


def test_a_bad_case_starts_nothing(api):
    reply = evaluate(api, add_agent(api, DOUBLES), "n\n1\nmany")
    assert reply.is_client_error
    assert "Case 2: Input 'n' must be a number" in reply.text
    assert ok(api.get("/evaluations"))["items"] == ok(api.get("/runs"))["items"] == []


def test_cancel_stops_the_run_under_way_and_keeps_the_results(api):
    started = ok(evaluate(api, add_agent(api, WAITS), "seconds\n0\n1000\n0", wait=0))
    wait_until(lambda: len(ok(api.get("/runs"))["items"]) == 2)
    ok(api.post(f"/evaluations/{started['id']}/cancel"))
    found = ok(api.get(f"/evaluations/{started['id']}?wait=100"))
    assert (found["status"], statuses(found)) == ("cancelled", [["passed"], ["stopped"], [None]])
    assert [each["status"] for each in ok(api.get("/runs"))["items"]] == ["cancelled", "succeeded"]


def test_only_so_many_run_at_once(api):
    agent = add_agent(api, WAITS)
    started = [ok(evaluate(api, agent, "seconds\n1000", wait=0)) for _ in range(limits.USER_EVALUATIONS)]
    assert evaluate(api, agent, "seconds\n0").status_code == 409
    for each in started:
        ok(api.post(f"/evaluations/{each['id']}/cancel"))
    assert ok(evaluate(api, agent, "seconds\n0"))["status"] == "finished"


def test_no_run_starts_once_a_share_is_withdrawn(api, other):
    agent = add_agent(api, WAITS)
    ok(api.post(f"/agents/{agent}/shares", json={"email": other.email, "right": "run"}))
    started = ok(evaluate(other, agent, "seconds\n1000\n0", wait=0))
    [run] = wait_until(lambda: ok(other.get("/runs"))["items"])
    ok(api.delete(f"/agents/{agent}/shares/{other.user_id}"))
    ok(other.post(f"/runs/{run['id']}/cancel"))
    assert statuses(ok(other.get(f"/evaluations/{started['id']}?wait=100"))) == [["stopped"], ["error"]]
    assert len(ok(other.get("/runs"))["items"]) == 1


def test_retention_deletes_old_evaluations_that_have_ended(tmp_path):
    with Served(tmp_path / "served", env={"TREADLE_RETENTION_DAYS": "7"}) as target:
        api = target.user()
        agent = add_agent(api, WAITS)
        old, recent = (ok(evaluate(api, agent, "seconds\n0"))["id"] for _ in range(2))
        running = ok(evaluate(api, agent, "seconds\n1000", wait=0))["id"]
        target.process.kill()
        target.process.wait()
        with target.home.database.write() as connection:
            connection.execute(update(evaluations).where(evaluations.c.id != recent).values(created_at=0))
        api = target.start().client(api.key)
        wait_until(lambda: api.get(f"/evaluations/{old}").status_code == 404)
        assert [each["id"] for each in ok(api.get("/evaluations"))["items"]] == [recent, running]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_an_evaluation_and_its_budget_survive_a_restart(tmp_path, server, monkeypatch, ending):
    release, reply = threading.Event(), Completion("Yes", output_tokens=20)
    model = ScriptedModel(server, monkeypatch, [reply, lambda _: release.wait(100) and reply, reply])
    settings = {
        "TREADLE_COMPATIBLE_URL": f"{server.url}/v1",
        "TREADLE_MODEL": "compatible:test",
        "TREADLE_PRICES": json.dumps({"compatible:test": {"input": 0, "output": 10_000}}),
    }
    with Served(tmp_path / "served", env=settings) as target:
        api = target.user()
        started = ok(evaluate(api, add_agent(api, ASKS), "word\na\nb\nc\nd\ne", wait=0, budget_usd=0.9))
        wait_until(lambda: len(model.requests) == 2)
        target.process.send_signal(ending)
        target.process.wait()
        release.set()
        found = ok(target.start().client(api.key).get(f"/evaluations/{started['id']}?wait=100"))
    assert (found["status"], statuses(found)) == ("out_of_budget", [["passed"]] * 3 + [["stopped"], [None]])
    # The call that was cut off may have been billed, so it counts.
    assert Counter(text_of(each["messages"][-1]) for each in model.requests) == {"a": 1, "b": 2, "c": 1}
    assert found["variants"][0]["cost_usd"] == 0.8
    assert "Traceback" not in target.log
