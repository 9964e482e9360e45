"""Tells which of the nodes that left a graph are those that came, under another name."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeAlias

from treadle.graph.model import Graph, Node
from treadle.graph.paths import format_path

_REACH = 8
"""How many links away nodes that are alike can be told apart."""
_Neighbours: TypeAlias = dict[str, list[tuple[Hashable, str]]]
"""For each node: how it is linked, and to which."""
_Marks: TypeAlias = dict[str, int]


def find_renames(old: Graph, new: Graph) -> dict[str, str]:
    """New names by old. A node is known by its block and values or, if those were edited too, by its links."""
    renames: dict[str, str] = {}
    kept = old.nodes.keys() & new.nodes.keys()
    around_old, around_new = _neighbours(old), _neighbours(new)
    for by_values in (True, False):
        if len(kept) + len(renames) in (len(old.nodes), len(new.nodes)):
            break
        before = _marks(old, around_old, {name: name for name in kept} | renames, by_values)
        after = _marks(new, around_new, {name: name for name in (*kept, *renames.values())}, by_values)
        # The closest likeness first. A block alone is too little.
        for reach in range(_REACH, -1 if by_values else 0, -1):
            taken = set(renames.values())
            left = {name: mark for name, mark in before[reach].items() if name not in renames}
            right = {name: mark for name, mark in after[reach].items() if name not in taken}
            renames |= _pair(left, right, around_old, around_new)
    return renames


def _pair(left: _Marks, right: _Marks, around_left: _Neighbours, around_right: _Neighbours) -> dict[str, str]:
    """Rare marks go first. A pair then settles its neighbours, so that twin branches are not crossed."""
    pairs: dict[str, str] = {}
    free = dict(right)

    def take(name: str, candidates: list[str]) -> bool:
        while candidates and name not in pairs:
            if free.pop(candidate := candidates.pop(), None) is not None:
                pairs[name] = candidate
                return True
        return False

    alike = _grouped((mark, name) for name, mark in right.items())
    for first in sorted(left, key=lambda name: len(alike[left[name]])):
        settled = [first] if take(first, alike[left[first]]) else []
        for name in settled:
            near = _grouped(((how, free[other]), other) for how, other in around_right[pairs[name]] if other in free)
            settled += [other for how, other in around_left[name] if take(other, near[how, left.get(other)])]
    return pairs


def _grouped(names: Iterable[tuple[Hashable, str]]) -> dict[Hashable, list[str]]:
    """Each group is backwards, so that `pop` gives the file's order."""
    groups = defaultdict(list)
    for key, name in reversed(list(names)):
        groups[key].append(name)
    return groups


def _neighbours(graph: Graph) -> _Neighbours:
    neighbours: _Neighbours = defaultdict(list)
    for node in graph.nodes.values():
        for sink, links in (*node.links.items(), ((), node.after)):
            for link in links:
                pins = (format_path(sink), link.pin, link.path)
                neighbours[node.name].append((("from", pins), link.node))
                neighbours[link.node].append((("to", pins), node.name))
    for output, links in graph.outputs.items():
        for link in links:
            neighbours[link.node].append((("output", output, link.pin), ""))
    return neighbours


def _marks(graph: Graph, neighbours: _Neighbours, known: Mapping[str, str], by_values: bool) -> list[_Marks]:
    """For each reach, a hash of every unknown node with its surroundings that far out."""
    unknown = (node for name, node in graph.nodes.items() if name not in known and (by_values or neighbours[name]))
    marks = [{node.name: _own_mark(node, by_values) for node in unknown}]
    for _ in range(_REACH):
        last, wider = marks[-1], {}
        for name, mark in last.items():
            around = (hash((how, last.get(other, known.get(other, other)))) for how, other in neighbours[name])
            wider[name] = hash((mark, *sorted(around)))
        marks.append(wider)
    return marks


def _own_mark(node: Node, by_values: bool) -> int:
    return hash((node.block, by_values and (node.agent, json.dumps(node.values, sort_keys=True))))
