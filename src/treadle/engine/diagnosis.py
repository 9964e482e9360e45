"""Explains a scope that has come to rest: what was skipped, what was left over, and why an output is missing."""

from collections.abc import Iterator, Mapping

from treadle.engine.dataflow import Dataflow
from treadle.engine.wiring import Sink, Wired
from treadle.graph.model import INPUTS, Link
from treadle.graph.signature import ERROR_PIN


def lacked(flow: Dataflow, wired: Wired) -> Sink:
    """The sink that keeps the node from firing."""
    empty = flow.empty_slots(wired) or [0]
    blocking = (slot for slot in empty if not wired.sinks[slot].optional or slot in wired.any_gate)
    return wired.sinks[next(blocking, empty[0])]


def skipped(flow: Dataflow) -> dict[str, str]:
    """Each node that never fired, with the pin that it lacked."""
    return {name: lacked(flow, wired).name for name, wired in flow.wiring.nodes.items() if not flow.has_fired(wired)}


def shortfalls(flow: Dataflow, errors: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """(first cause, message) for each missing output, each value that a path lost, and each node that stalled."""
    for name in flow.wiring.required_outputs:
        if name not in flow.outputs:
            node, cause = first_cause(flow, flow.wiring.graph.outputs[name], errors)
            yield node, f"Output '{name}' is missing, because {cause}"
    for route, reason in flow.missed:
        if route.target:
            yield route.link.node, f"Node '{route.target.node.name}' was sent nothing, because {reason}"
        elif route.output in flow.outputs:
            yield route.link.node, f"Output '{route.output}' lacks a value, because {reason}"
    if flow.drop_missing:
        yield from _stalls(flow, errors)


def _stalls(flow: Dataflow, errors: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Nodes that waited in vain. Only a lenient scope needs this: in any other, what starves a node is reported."""
    for name, wired in flow.wiring.nodes.items():
        if flow.has_fired(wired):
            continue
        sink = lacked(flow, wired)
        has_some = len(flow.empty_slots(wired)) < len(wired.sinks)
        lacks_an_input = all(link.node == INPUTS and not link.path for link in sink.links)
        if has_some or lacks_an_input:
            node, cause = first_cause(flow, sink.links, errors)
            if cause != _emitted_nothing(node, ERROR_PIN):  # A node that handles a failure is meant to wait in vain.
                yield node, f"Node '{name}' never ran: it got nothing on '{sink.name}', because {cause}"


def _emitted_nothing(node: str, pin: str) -> str:
    return f"node '{node}' emitted nothing on '{pin}'."


def first_cause(flow: Dataflow, links: tuple[Link, ...], errors: Mapping[str, str]) -> tuple[str, str]:
    """Walk upstream from links that gave nothing, to the node that is the reason. `errors` has handled failures."""
    walked: set[str] = set()
    while True:
        link = next((each for each in links if each.node not in walked), links[0])
        if reason := next((reason for route, reason in flow.missed if route.link in links), None):
            return link.node, reason
        if link.node == INPUTS:
            return link.node, f"{link} has no value."
        if link.node in errors:
            return link.node, f"node '{link.node}' failed: {errors[link.node]}"
        if flow.has_fired(wired := flow.wiring.nodes[link.node]):
            return link.node, _emitted_nothing(link.node, link.pin)
        if link.node in walked:
            return link.node, f"node '{link.node}' is in a cycle that never started."
        walked.add(link.node)
        links = lacked(flow, wired).links


def dropped_values(flow: Dataflow) -> Iterator[str]:
    """Values that found no partner. That is normal on a branch not taken, and on a cycle's last turn."""
    for wired, slot, count in flow.unused():
        if flow.has_fired(wired) and not wired.ancestors & wired.bit:
            yield (
                f"Node '{wired.node.name}' dropped {count} value{'s' * (count > 1)} on '{wired.sinks[slot].name}', "
                f"because nothing more came on '{lacked(flow, wired).name}'. A sticky link offers its value again."
            )
