"""Tells which of the nodes that left a graph are those that came, under another name."""

import json
from collections import defaultdict
from collections.abc import Mapping

from treadle.graph.model import Graph, Node
from treadle.graph.paths import format_path

_REACH = 8
"""How many links away nodes that are alike can be told apart."""


def find_renames(old: Graph, new: Graph) -> dict[str, str]:
    """New names by old. A node is known by its block and values or, if those were edited too, by its links."""
    renames: dict[str, str] = {}
    kept = old.nodes.keys() & new.nodes.keys()
    for by_values in (True, False):
        if len(kept) + len(renames) in (len(old.nodes), len(new.nodes)):
            break
        before = _prints(old, {name: name for name in kept} | renames, by_values)
        after = _prints(new, {name: name for name in (*kept, *renames.values())}, by_values)
        # The closest likeness first. A block alone is too little.
        for reach in range(_REACH, -1 if by_values else 0, -1):
            taken, candidates = set(renames.values()), defaultdict(list)
            for name, mark in reversed(after[reach].items()):
                if name not in taken:
                    candidates[mark].append(name)
            for name, mark in before[reach].items():
                if name not in renames and candidates[mark]:
                    renames[name] = candidates[mark].pop()
    return renames


def _prints(graph: Graph, known: Mapping[str, str], by_values: bool) -> list[dict[str, int]]:
    """For each reach, a hash of every unknown node with its surroundings that far out."""
    neighbours: dict[str, list[tuple[object, str]]] = defaultdict(list)
    for node in graph.nodes.values():
        for sink, links in (*node.links.items(), ((), node.after)):
            for link in links:
                pins = (format_path(sink), link.pin, link.path)
                neighbours[node.name].append((("from", pins), link.node))
                neighbours[link.node].append((("to", pins), node.name))
    for output, links in graph.outputs.items():
        for link in links:
            neighbours[link.node].append((("output", output, link.pin), ""))
    prints = [{name: _own_print(node, by_values) for name, node in graph.nodes.items() if name not in known}]
    for _ in range(_REACH):
        last, wider = prints[-1], {}
        for name, mark in last.items():
            around = (hash((how, last.get(other, known.get(other, other)))) for how, other in neighbours[name])
            wider[name] = hash((mark, *sorted(around)))
        prints.append(wider)
    return prints


def _own_print(node: Node, by_values: bool) -> int:
    return hash((node.block, by_values and (node.agent, json.dumps(node.values, sort_keys=True))))
