"""Finds the sub-graph that a nested-agent node runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from treadle.autogpt.export import Graph, Node
from treadle.graph.values import Json


@dataclass(frozen=True)
class SubAgent:
    key: str
    graph: Graph
    inputs: set[str]
    outputs: set[str]
    secrets: set[str]
    required: set[str]


def find_agent(node: Node, agents: list[SubAgent]) -> SubAgent | None:
    """By id, or else by version and pins, since the ids in marketplace files match nothing. Never by a guess."""
    stored = node.input_default
    return next((found[0] for found in _candidates(stored, agents) if len(found) == 1), None)


def _candidates(stored: Mapping[str, Json], agents: list[SubAgent]) -> Iterator[list[SubAgent]]:
    inputs, outputs = pin_names(stored.get("input_schema")), pin_names(stored.get("output_schema"))
    version = str(stored.get("graph_version"))
    by_id = [each for each in agents if each.graph.id and each.graph.id == str(stored.get("graph_id"))]
    yield by_id
    by_version = [each for each in by_id or agents if str(each.graph.version) == version]
    by_pins = [each for each in by_version if (each.inputs, each.outputs) == (inputs, outputs)]
    yield by_pins
    yield [each for each in by_pins if each.graph.name == stored.get("agent_name")]
    if by_id or inputs or outputs:
        yield [each for each in by_version if each.inputs >= inputs and each.outputs >= outputs]


def pin_names(schema: Json) -> set[str]:
    properties = schema.get("properties") if isinstance(schema, dict) else None
    return set(properties) if isinstance(properties, dict) else set()


def required_pins(schema: Json) -> set[str]:
    required = schema.get("required") if isinstance(schema, dict) else None
    return set(map(str, required)) if isinstance(required, list) else set()


def stored_inputs(node: Node) -> dict[str, Json]:
    """Until May 2025 they were called `data`."""
    places = (node.input_default.get(key) for key in ("data", "inputs"))
    return {name: value for place in places if isinstance(place, dict) for name, value in place.items()}
