"""A graph's links, arranged for the dataflow machine. Built once, and shared by every scope of that graph."""

from dataclasses import dataclass, field

from treadle.graph.model import INPUTS, Graph, Link, Node
from treadle.graph.paths import Path, format_path


@dataclass(eq=False, slots=True)
class Sink:
    """One queue of a node: a linked pin, or an `after` gate."""

    path: Path
    """Empty for a gate."""
    links: tuple[Link, ...]
    optional: bool
    upstream: int = 0
    """For an optional sink, the bits of the nodes whose steps could still lead to a value here."""

    @property
    def name(self) -> str:
        return format_path(self.path) or "after"


@dataclass(eq=False, slots=True)
class Route:
    """Where one link takes a value: to a node's sink, or (with no node) to an output."""

    link: Link
    target: "Wired | None"
    slot: int = 0
    output: str = ""


@dataclass(eq=False, slots=True)
class Wired:
    node: Node
    bit: int
    sinks: list[Sink]
    any_gate: tuple[int, ...] = ()
    """Slots of which at least one must hold a value."""
    routes: dict[str, list[Route]] = field(default_factory=dict)
    ancestors: int = 0


class Wiring:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.nodes = {name: _wire(node, 1 << index) for index, (name, node) in enumerate(graph.nodes.items())}
        self.input_routes: dict[str, list[Route]] = {}
        for wired in self.nodes.values():
            for slot, sink in enumerate(wired.sinks):
                for link in sink.links:
                    self._add(Route(link, wired, slot))
        for name, links in graph.outputs.items():
            for link in links:
                self._add(Route(link, None, output=name))
        self._find_ancestors()
        self.starters = [wired for wired in self.nodes.values() if not wired.sinks]
        self.required_outputs = [name for name, links in graph.outputs.items() if not _all_optional(links)]
        # Upstream nodes come first: releasing one may yet feed those below it.
        self.with_optional = sorted(
            (wired for wired in self.nodes.values() if any(sink.optional for sink in wired.sinks)),
            key=lambda wired: (wired.ancestors | wired.bit).bit_count(),
        )
        for sink in (sink for wired in self.with_optional for sink in wired.sinks):
            for source in self._sources(sink):
                sink.upstream |= source.bit | source.ancestors

    def _add(self, route: Route) -> None:
        routes = self.input_routes if route.link.node == INPUTS else self.nodes[route.link.node].routes
        routes.setdefault(route.link.pin, []).append(route)

    def _sources(self, sink: Sink) -> list[Wired]:
        return [self.nodes[link.node] for link in sink.links if link.node != INPUTS]

    def _find_ancestors(self) -> None:
        changed = list(reversed(self.nodes.values()))
        while changed:
            source = changed.pop()
            inherited = source.bit | source.ancestors
            for target in (route.target for routes in source.routes.values() for route in routes):
                if target and inherited & ~target.ancestors:
                    target.ancestors |= inherited
                    changed.append(target)


def _all_optional(links: tuple[Link, ...]) -> bool:
    return all(link.optional for link in links)


def _wire(node: Node, bit: int) -> Wired:
    # Whole pins come before the paths that are assembled on top of them.
    pins = sorted(node.links.items(), key=lambda entry: len(entry[0]))
    sinks = [Sink(path, links, _all_optional(links)) for path, links in pins]
    # Several gates mean: wait for each that can still come, and go on if any did.
    several = len(node.after) > 1
    gates = [Sink((), (link,), several or link.optional) for link in node.after]
    needs_one = several and not _all_optional(node.after)
    return Wired(node, bit, sinks + gates, tuple(range(len(sinks), len(sinks) + len(gates))) if needs_one else ())
