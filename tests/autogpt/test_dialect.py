"""How imported graphs run."""

import pytest

import treadle
from tests.autogpt.exports import export, nested, one_block, warned


def echo(block, **stored):
    return export({"x": (block, {"name": "x", **stored})}, "x.result > out.x")


def child(nodes, *links, **keys):
    return export(nodes, *links, **{"id": "child", "version": 1} | keys)


@pytest.mark.parametrize(
    ("block", "stored", "given", "expected"),
    [
        ("AgentShortTextInput", {}, {"x": 1.0}, "1.0"),
        ("AgentNumberInput", {"value": "3"}, {}, 3),
        ("AgentToggleInput", {"value": True}, {"x": None}, False),
        ("AgentTableInput", {"column_headers": ["a"]}, {}, []),
        ("AgentTableInput", {}, {"x": '[{"a": 1}]'}, [{"a": 1}]),
        ("AgentDateInput", {}, {"x": "2026-01-31"}, "2026-01-31"),
        ("AgentTimeInput", {"value": "09:30"}, {}, "09:30:00"),
        ("AgentDropdownInput", {"options": ["a"], "value": "b"}, {}, "b"),
        ("AgentInput", {"value": "stored"}, {"x": None}, None),
    ],
)
def test_inputs(block, stored, given, expected, run_export):
    assert run_export(echo(block, **stored), given).outputs == ({} if expected is None else {"x": [expected]})


@pytest.mark.parametrize(("block", "value"), [("AgentDateInput", "soon"), ("AgentNumberInput", True)])
def test_an_invalid_input_refuses_the_run(block, value, run_export):
    with pytest.raises(treadle.InputError, match="Input 'x' must be"):
        run_export(echo(block), {"x": value})


def test_inputs_that_autogpt_lets_pass_are_warned_of(run_export):
    record = run_export(echo("AgentDropdownInput", placeholder_values=["a"]), {"x": "b", "y": 1})
    assert record.outputs == {"x": ["b"]}
    assert warned(record, "Input 'x'", "not one of its choices")
    assert warned(record, "no input 'y'")
    assert warned(run_export(echo("AgentInput")), "Input 'x' is required")
    record = run_export(echo("AgentNumberInput", secret=True), {"x": "hunter2"})
    assert warned(record, "Input 'x'")
    assert not warned(record, "hunter2")


def test_a_node_that_an_upstream_failure_stalls_is_named_and_the_run_fails(run_export):
    nodes = {"pick": ("GetListItem", {"list": [], "index": 0}), "sum": ("Calculator", {"operation": "Add"})}
    record = run_export(export(nodes, "pick.item > sum.a", "in.b > sum.b", "sum.result > out.sum"), {"b": 1})
    assert warned(record, "Node 'sum' never ran", "'a'", "node 'pick' failed")
    assert (record.status, record.error.startswith("Node 'pick' failed")) == ("failed", True)


def test_a_handler_that_was_not_needed_is_no_cause_for_a_warning(run_export):
    nodes = {"pick": ("GetListItem", {"list": [1], "index": 0}), "sorry": ("StoreValue", {})}
    links = ("pick.item > out.item", "pick.error > sorry.input", "in.text > sorry.data", "sorry.output > out.Error")
    record = run_export(export(nodes, *links), {"text": "Sorry"})
    assert (record.outputs, record.warnings) == ({"item": [1]}, [])


@pytest.mark.parametrize(
    ("block", "stored", "pin", "output"),
    [("GetListItem", {"list": [1]}, "index", "item"), ("StoreValue", {}, "input", "output")],
)
def test_null_on_a_required_pin_stalls_that_step(block, stored, pin, output, run_export):
    nodes = {"each": ("StepThroughItems", {"items": [None, 0]}), "it": (block, stored)}
    record = run_export(export(nodes, f"each.item > it.{pin}", f"it.{output} > out.x", "each.item > out.all"))
    assert (len(record.outputs["x"]), record.outputs["all"]) == (1, [None, 0])
    assert warned(record, "Node 'it'", "null")


def test_stored_values_are_converted_and_judged_like_linked_ones(run_export):
    record = run_export(one_block("Calculator", "result", operation="Add", a="kiwi", b=[1, 2]))
    assert record.outputs == {"result": [2.0]}
    assert warned(record, "Node 'it'", "kiwi")
    with pytest.raises(treadle.InvalidAgent, match=r"node 'it', pin 'operation'.*must be one of"):
        run_export(one_block("Calculator", "result", operation="Modulo", a=1, b=2))
    data = export({"it": ("Calculator", {"operation": "Modulo", "b": 2})}, "in.a > it.a", "in.a > out.a")
    record = run_export(data, {"a": 1})
    assert (record.status, warned(record, "Node 'it'", "Modulo")) == ("succeeded", True)


def test_one_static_link_makes_the_whole_pin_static(run_export):
    nodes = {
        "once": ("CountItems", {"collection": "ab"}),
        "never": ("StepThroughItems", {}),
        "each": ("StepThroughItems", {"items": [1, 2]}),
        "times": ("Calculator", {"operation": "Multiply"}),
    }
    links = ("once.count > times.a", "never.item >> times.a", "each.item > times.b", "times.result > out.x")
    assert run_export(export(nodes, *links)).outputs == {"x": [2, 4]}


def test_a_stored_dynamic_pin_is_written_on_top_of_a_linked_value(run_export):
    data = export({"it": ("CreateDictionary", {"values_#_a": 0})}, "in.base > it.values", "it.dictionary > out.x")
    assert run_export(data, {"base": {"a": 1, "b": 2}}).outputs == {"x": [{"a": 0, "b": 2}]}


def test_names_may_hold_any_punctuation(run_export):
    name = 'a.b ["c"] {d}: 0'
    data = export({"it": ("CreateDictionary", {})}, f"in.{name} > it.values_#_{name}", f"it.dictionary > out.{name}")
    assert run_export(data, {name: 1}).outputs == {name: [{name: 1}]}


def test_a_link_into_an_input_node_makes_it_emit_again(run_export):
    nodes = {"x": ("AgentInput", {"name": "x"}), "count": ("CountItems", {"collection": "ab"})}
    record = run_export(export(nodes, "count.count > x.value", "x.result > out.x"), {"x": 1})
    assert record.outputs == {"x": [1, 2]}


def test_a_sub_graph_is_found_by_version_and_pins_at_any_depth(run_export):
    def constant(text, version, pin="x"):
        return child({"x": ("AgentOutput", {"name": pin, "value": text})}, id=text, version=version)

    middle = child({"call": nested("", "x", graph_version=2)}, "call.x > out.y", id="middle", version=9)
    graphs = [constant("old", 1), constant("right", 2), constant("other pins", 2, "z"), middle]
    top = export({"call": nested("", "y", graph_version=9)}, "call.y > out.y", sub_graphs=graphs)
    assert run_export(top).outputs == {"y": ["right"]}
    top["sub_graphs"].append(constant("twin", 2))
    with pytest.raises(treadle.InvalidAgent, match="No single agent in the export fits"):
        run_export(top)


def test_a_child_converts_its_own_inputs_and_its_failures_are_warnings(run_export):
    nodes = {"n": ("AgentNumberInput", {"name": "n"}), "pick": ("GetListItem", {"list": []})}
    inner = child(nodes, "n.result > out.n", "n.result > pick.index", "pick.item > out.item")
    call = nested("n", "n item", inputs=None, data={"n": "7.9"})
    record = run_export(export({"call": call}, "call.n > out.n", "call.item > out.item", sub_graphs=[inner]))
    assert (record.status, record.outputs) == ("succeeded", {"n": [7]})
    assert warned(record, "Node 'pick' failed")


def test_a_childs_output_called_error_is_a_failure(run_export):
    inner = child({"e": ("AgentOutput", {"name": "error", "value": "no luck"})})
    record = run_export(export({"call": nested("", "error")}, sub_graphs=[inner]))
    assert (record.status, "no luck" in record.error) == ("failed", True)
    record = run_export(export({"call": nested("", "error")}, "call.error > out.why", sub_graphs=[inner]))
    assert (record.status, record.outputs) == ("succeeded", {"why": ["no luck"]})


def test_a_child_keeps_its_own_state(run_export):
    inner = child({"get": ("RetrieveInformation", {"key": "k"})}, "in.go > get.default_value", "get.value > out.x")
    nodes = {
        "put": ("PersistInformation", {"key": "k", "value": 1}),
        "count": ("CountItems", {}),
        "call": nested("go", "x"),
    }
    links = ("put.value > count.collection", "count.count > call.go", "call.x > out.x")
    assert run_export(export(nodes, *links, sub_graphs=[inner])).outputs == {"x": [-1]}


def test_a_native_agent_can_nest_an_export_and_stays_strict(run, save):
    save(export({"it": ("Calculator", {"operation": "Add", "b": 1})}, "in.a > it.a", "it.result > out.sum"))
    record = run("""
        nodes:
          call: {block: flow.agent, agent: export.json, with: {a: kiwi}}
        outputs: {sum: call.sum}
    """)
    assert record.outputs == {"sum": [1]}
    with pytest.raises(treadle.InvalidAgent, match="must be a number"):
        run({"nodes": {"it": {"block": "math.calculate", "with": {"operation": "add", "a": "kiwi", "b": 1}}}})
