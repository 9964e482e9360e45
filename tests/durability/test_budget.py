import json
import threading

import pytest

import treadle
from tests.support.cli import finish, wait_until
from tests.support.model import Completion, ScriptedModel, error_answer

# A call that uses all of its 1,000 tokens costs a cent, and its prompt a little more.
PRICES = {"compatible:test": {"input": 0.01, "output": 10}}
TEN_CALLS = 0.1001
HUNDRED_CALLS = """
    nodes:
      each:
        block: flow.for_each
        with: {concurrency: 100, items: %s}
        body:
          nodes: {ask: {block: ai.text, with: {max_tokens: 1000}, links: {prompt: inputs.item}}}
          outputs: {result: ask.text}
    outputs: {all: each.results}
""" % list(range(100))  # noqa: UP031
ONE_CALL = "nodes: {ask: {block: ai.text, with: {prompt: hi}}}\noutputs: {text: ask.text}"


def allowed_tokens(request):
    return request.get("max_tokens") or request["max_completion_tokens"]


def greedy(request):
    return Completion("ok", input_tokens=10, output_tokens=allowed_tokens(request))


def billed(model):
    return sum(10 * 0.01 + allowed_tokens(each) * 10 for each in model.requests) / 1e6


@pytest.fixture
def model(server, monkeypatch):
    monkeypatch.setenv("TREADLE_PRICES", json.dumps(PRICES))
    return ScriptedModel(server, monkeypatch, greedy)


def test_a_hundred_parallel_calls_stop_at_a_budget_for_ten(run, model, each_database):
    record = run(HUNDRED_CALLS, budget=TEN_CALLS)
    assert record.status == "failed"
    assert "90 of 100 items failed" in record.error
    assert "budget of $0.1001" in record.error
    assert len(model.requests) == 10
    assert record.cost_usd == pytest.approx(billed(model))
    assert record.cost_usd <= TEN_CALLS

    topped_up = treadle.retry(record.id, budget=2)
    assert topped_up.outputs == {"all": [["ok"] * 100]}
    assert len(model.requests) == 100


def test_calls_in_flight_at_a_crash_count_as_spent(cli, agent_file, model):
    crashed = threading.Event()
    model.reply = lambda request: (len(model.requests) <= 4 or crashed.wait(120)) and greedy(request)
    running = cli.start("run", agent_file(HUNDRED_CALLS), "--id", "dear", "--budget", TEN_CALLS, "--json")
    wait_until(lambda: len(model.requests) == 10)
    running.kill()
    finish(running)
    crashed.set()
    record = treadle.resume("dear")
    assert record.status == "failed"
    assert "budget" in record.error
    assert billed(model) <= record.cost_usd <= TEN_CALLS


def test_under_an_ample_budget_no_call_is_starved_or_cut(run, model):
    model.reply = Completion("ok", input_tokens=10, output_tokens=10)
    # Enough for what is used, but for only a tenth of the worst cases at once.
    record = run(HUNDRED_CALLS, budget=TEN_CALLS)
    assert record.outputs == {"all": [["ok"] * 100]}
    assert [allowed_tokens(each) for each in model.requests] == [1000] * 100
    assert record.usage["compatible:test"] == {
        "calls": 100,
        "input_tokens": 1000,
        "output_tokens": 1000,
        "priced": True,
    }


def test_a_call_is_capped_to_what_is_left_and_fails_if_that_cuts_it(run, model):
    model.reply = ["short", "long " * 1000]
    assert run(ONE_CALL, budget=0.001).outputs == {"text": ["short"]}
    assert allowed_tokens(model.requests[0]) == 99
    cut = run(ONE_CALL, budget=0.001)
    assert cut.status == "failed"
    assert "cut short at 99 tokens" in cut.error
    assert cut.cost_usd <= 0.001


def test_a_refused_call_costs_nothing(run, model):
    model.reply = error_answer(400, "No.")
    record = run(ONE_CALL, budget=1)
    assert (record.status, record.cost_usd) == ("failed", 0)


def test_a_gateway_time_out_may_have_been_billed_so_it_counts(run, model):
    model.reply = error_answer(504, "Upstream timed out.")
    assert "budget" in run(ONE_CALL, budget=0.041).error
    assert len(model.requests) == 1


def test_a_model_of_unknown_price_is_refused_under_a_budget_only(run, model, monkeypatch):
    monkeypatch.delenv("TREADLE_PRICES")
    with pytest.raises(treadle.InputError, match="TREADLE_PRICES"):
        run(ONE_CALL, budget=1)
    linked = """
        inputs: {model: {default: "compatible:test"}}
        nodes: {ask: {block: ai.text, with: {prompt: hi}, links: {model: inputs.model}}}
    """
    assert "TREADLE_PRICES" in run(linked, budget=1).error
    assert model.requests == []
    assert run(ONE_CALL).usage["compatible:test"]["priced"] is False


def test_a_model_that_cannot_be_used_is_named_before_the_run(run, model):
    agent = "nodes: {ask: {block: ai.text, with: {prompt: hi, model: 'openai:gpt-4o'}}}"
    with pytest.raises(treadle.InputError, match=r"Node 'ask'.*OPENAI_API_KEY"):
        run(agent)
    assert run(agent, model="compatible:other").status == "succeeded"
    assert [each["model"] for each in model.requests] == ["other"]


@pytest.mark.parametrize("budget", [-1, float("nan"), float("inf")])
def test_a_senseless_budget_is_refused(run, model, budget):
    with pytest.raises(treadle.InputError, match="budget"):
        run(ONE_CALL, budget=budget)
