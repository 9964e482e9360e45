import threading

import pytest

from treadle.engine.dataflow import Dataflow
from treadle.engine.wiring import Wiring
from treadle.graph.parse import parse_agent


def machine(nodes, outputs=None):
    nodes = {name: {"block": "any.block", **node} for name, node in nodes.items()}
    agent, problems = parse_agent({"treadle": 1, "nodes": nodes, "outputs": outputs})
    assert problems == []
    return Dataflow(Wiring(agent.graph))


def inputs_of(steps):
    return [step.inputs for step in steps]


def test_pins_pair_first_with_first():
    flow = machine({"a": {}, "b": {}, "join": {"links": {"x": "a.out", "y": "b.out"}}})
    a, b = flow.start({})
    assert flow.finish(a, [("out", 1), ("out", 2), ("out", 3)]) == []
    assert inputs_of(flow.finish(b, [("out", "p"), ("out", "q")])) == [[1, "p"], [2, "q"]]


def test_a_sticky_link_offers_its_last_value_after_its_queue():
    flow = machine({"a": {}, "b": {}, "join": {"links": {"x": {"from": "a.out", "sticky": True}, "y": "b.out"}}})
    a, b = flow.start({})
    flow.finish(a, [("out", 1), ("out", 2)])
    assert inputs_of(flow.finish(b, [("out", each) for each in "pqr"])) == [[1, "p"], [2, "q"], [2, "r"]]


def test_emissions_are_delivered_in_the_order_that_steps_were_queued():
    flow = machine({"a": {}, "slow": {"links": {"x": "a.out"}}}, {"all": "slow.out"})
    first, second, third = flow.finish(*flow.start({}), [("out", 1), ("out", 2), ("out", 3)])
    flow.finish(third, [("out", "c")])
    flow.emit(second, [("out", "b1")])
    assert flow.outputs == {}
    flow.finish(first, [("out", "a")])
    assert flow.outputs == {"all": ["a", "b1"]}
    flow.finish(second, [("out", "b2")])
    assert flow.outputs == {"all": ["a", "b1", "b2", "c"]}


def test_values_emitted_together_are_consumed_together():
    sticky = {pin: {"from": f"a.{pin}", "sticky": True} for pin in "xy"}
    flow = machine({"a": {}, "join": {"links": sticky}})
    [a] = flow.start({})
    assert inputs_of(flow.emit(a, [("x", 1), ("y", 1)])) == [[1, 1]]
    assert inputs_of(flow.emit(a, [("x", 2), ("y", 2)])) == [[2, 2]]


def test_an_optional_link_waits_for_an_optional_link_upstream():
    maybe = {"from": "a.never", "optional": True}
    flow = machine(
        {
            "last": {"links": {"x": "inputs.x", "y": {"from": "middle.out", "optional": True}}},
            "middle": {"links": {"x": "inputs.x", "y": maybe}},
            "a": {},
        }
    )
    [middle] = flow.finish(*flow.start({"x": 0}), [])
    assert middle.wired.node.name == "middle"
    assert inputs_of(flow.finish(middle, [("out", 5)])) == [[0, 5]]


BRANCH = """
    inputs: {flag: {type: boolean}}
    nodes:
      check: {block: flow.if, with: {value: v}, links: {condition: inputs.flag}}
      slow: {block: flow.wait, with: {seconds: 0.02}, links: {value: check.then}}
      join: {block: data.value, %s}
    outputs: {joined: join.value}
"""
BOTH_OPTIONAL = "links: {value.a: {from: slow.value, optional: true}, value.b: {from: check.else, optional: true}}"


@pytest.mark.parametrize(
    ("join", "if_true", "if_false"),
    [
        ("links: {value: [slow.value, check.else]}", "v", "v"),
        (BOTH_OPTIONAL, {"a": "v"}, {"b": "v"}),
        ("with: {value: 1}, after: [slow.value, check.else]", 1, 1),
    ],
)
def test_a_node_fed_by_both_arms_of_a_condition_fires_once(run, join, if_true, if_false):
    assert run(BRANCH % join, {"flag": True}).outputs == {"joined": [if_true]}
    assert run(BRANCH % join, {"flag": False}).outputs == {"joined": [if_false]}


def test_a_cycle_runs_until_it_stops_emitting(run):
    record = run("""
        inputs: {start: {default: 0}}
        nodes:
          step: {block: math.calculate, with: {operation: add, b: 1}, links: {a: [inputs.start, again.then]}}
          small: {block: data.evaluate, with: {expression: n < 4}, links: {values.n: step.result}}
          again: {block: flow.if, links: {condition: small.result, value: step.result}}
        outputs: {steps: step.result, last: again.else}
    """)
    assert (record.outputs, record.warnings) == ({"steps": [1, 2, 3, 4], "last": [4]}, [])


def test_after_orders_a_node_and_a_failure_keeps_its_gate_shut(run):
    agent = """
        inputs: {by: {}}
        nodes:
          first: {block: math.calculate, with: {operation: divide, a: 1}, links: {b: inputs.by}}
          second: {block: data.value, with: {value: went}, after: first}
        outputs: {went: {from: second.value, optional: true}, why: {from: first.error.node, optional: true}}
    """
    assert run(agent, {"by": 1}).outputs == {"went": ["went"]}
    assert run(agent, {"by": 0}).outputs == {"why": ["first"]}


@pytest.mark.parametrize(("key", "pin"), [("no", "no"), (2, "2"), (2.0, "2"), (True, "true"), ("other", "default")])
def test_switch_has_an_output_for_each_case(run_block, key, pin):
    record = run_block("flow.switch", "no 2 true default", key=key, cases=["no", 2, True], value="v")
    assert record.outputs == {pin: ["v"]}


@pytest.mark.parametrize(("given", "expected"), [("12", 13), (" 1.50 ", 2.5), (12.0, 13)])
def test_values_are_converted_without_loss(run, given, expected):
    assert run(ADD_ONE, {"n": given}).outputs == {"sum": [expected]}


@pytest.mark.parametrize("given", ["twelve", "1,200", True, [1], None, "0.1234567890123456789012", "nan", ""])
def test_any_other_value_fails_the_step(run, given):
    record = run(ADD_ONE, {"n": given})
    assert record.status == "failed"
    assert record.error.startswith("Node 'add' failed: Pin 'a' must be a number, not ")


ADD_ONE = """
    inputs: {n: {}}
    nodes: {add: {block: math.calculate, with: {operation: add, b: 1}, links: {a: inputs.n}}}
    outputs: {sum: add.result}
"""


def test_paths_select_and_assemble(run):
    agent = """
        inputs: {"API Key": {}, "v1.2": {}}
        nodes:
          both:
            block: data.value
            with: {value: {kept: 1}, value.also: 2}
            links:
              value.list.1: inputs["API Key"].rows.-1
              value["a.b"]: inputs['v1.2']
        outputs: {"any text, really": both.value}
    """
    expected = {"kept": 1, "also": 2, "list": [None, "z"], "a.b": 5}
    assert run(agent, {"API Key": {"rows": ["y", "z"]}, "v1.2": 5}).outputs == {"any text, really": [expected]}


def test_a_path_that_leads_nowhere_fails_its_step_unless_the_link_is_optional(run):
    agent = """
        inputs: {story: {}}
        nodes: {take: {block: data.value, links: {value.title: {from: inputs.story.titel, optional: %s}, value.all: inputs.story}}}
        outputs: {taken: take.value}
    """
    story = {"story": {"title": "T"}}
    assert run(agent % "false", story).error == (
        "Node 'take' failed: inputs.story.titel leads nowhere: the object has no key 'titel'. Did you mean 'title'?"
    )
    assert run(agent % "true", story).outputs == {"taken": [{"all": {"title": "T"}}]}


def test_a_value_that_finds_no_partner_leaves_a_warning(run):
    record = run("""
        nodes:
          one: {block: data.value, with: {value: 1}}
          two: {block: data.value, with: {value: 2}}
          add: {block: math.calculate, with: {operation: add}, links: {a: [one.value, two.value], b: one.value}}
    """)
    [warning] = record.warnings
    assert "Node 'add' dropped 1 value on 'a'" in warning


def test_independent_nodes_run_at_the_same_time(run, server):
    together = threading.Barrier(3)
    server.routes["/meet"] = lambda _: str(together.wait(60))
    nodes = {name: {"block": "http.request", "with": {"url": f"{server.url}/meet"}} for name in "abc"}
    record = run({"nodes": nodes, "outputs": {"places": [f"{name}.body" for name in nodes]}})
    assert sorted(record.outputs["places"]) == ["0", "1", "2"]
