"""The blocks and dialects that this installation has, and the checks that need them."""

import functools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from treadle.engine.dialect import Dialect
from treadle.engine.plan import Plan, make_plan
from treadle.graph.document import Document
from treadle.graph.model import Agent, Node
from treadle.graph.parse import parse_agent
from treadle.graph.problems import InvalidAgent, Problem
from treadle.graph.validate import validate
from treadle.platform.template_checks import check_templates
from treadle.sdk.registry import Registry


@dataclass(frozen=True)
class Runnable:
    """A valid agent, ready to run."""

    document: Document
    agent: Agent
    plan: Plan
    registry: Registry

    @cached_property
    def text(self) -> str:
        """What is stored with each run, so that it can be resumed whatever becomes of the file."""
        return json.dumps(self.document.data, ensure_ascii=False, separators=(",", ":"))

    @cached_property
    def slots(self) -> dict[str, Node]:
        """Each credential slot, with a node that uses it."""
        return {node.credential: node for node in self.agent.reachable_nodes() if node.credential}

    @cached_property
    def model_pins(self) -> list[tuple[Node, str]]:
        def pins(node: Node) -> Iterator[str]:
            inputs = self.registry[node.block].inputs
            return (pin for pin, schema in inputs.items() if schema.get("format") == "model")

        return [(node, pin) for node in self.agent.reachable_nodes() for pin in pins(node)]


class Catalogue:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.dialects: dict[str | None, Dialect] = {None: Dialect()}

    def prepare(self, document: Document, earlier: list[Problem] | None = None) -> Runnable:
        """Raises InvalidAgent with every problem, `earlier` ones included, in the order of the file."""
        agent, problems = parse_agent(document.data)
        problems += validate(agent, self.registry, [check_templates])
        located = [document.locate(problem) for problem in problems if not _follows_from(problem, earlier or [])]
        if located := [*(earlier or []), *located]:
            raise InvalidAgent(sorted(located, key=lambda each: (each.file or "", each.line or 0)))
        return Runnable(document, agent, make_plan(agent, self.registry.blocks, self.dialects), self.registry)


def _follows_from(problem: Problem, earlier: list[Problem]) -> bool:
    return any(each.at and each.at == problem.at for each in earlier)


@functools.cache
def catalogue_for(blocks_folder: Path | None) -> Catalogue:
    return Catalogue(Registry.discover(blocks_folder and blocks_folder.expanduser()))
