"""The rules of dataflow, as a pure state machine: an event goes in, and the steps to start come out.

There is no I/O, clock or asyncio here. The same events in the same order always give the same steps with the same
inputs, which is what lets a run be rebuilt from its journal.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from treadle.engine.wiring import Route, Wired, Wiring
from treadle.graph.model import FINISHED
from treadle.graph.paths import PathError, select
from treadle.graph.values import Json

Emissions: TypeAlias = Sequence[tuple[str, Json]]
"""(pin, value) pairs that are delivered together."""

ABSENT = object()
"""What an optional link gives when no value came."""


@dataclass(frozen=True, slots=True)
class Missing:
    """What a link gives when its path leads nowhere. It keeps its place in the queue, so later values pair right."""

    reason: str


class Step:
    """One firing of a node."""

    __slots__ = ("emitted", "finished", "firing", "held", "inputs", "wired")

    def __init__(self, wired: Wired, firing: int, inputs: list[Json]) -> None:
        self.wired = wired
        self.firing = firing
        self.inputs = inputs
        """One for each of the node's sinks."""
        self.held: list[Emissions] = []
        self.emitted = 0
        self.finished = False


class _Queues:
    """One node's state in one scope."""

    __slots__ = ("fired", "kept", "open", "waiting")

    def __init__(self, wired: Wired) -> None:
        self.waiting: list[deque[tuple[Json, bool]]] = [deque() for _ in wired.sinks]
        self.kept: list[Json] = [ABSENT] * len(wired.sinks)
        self.open: dict[int, Step] = {}
        """Steps whose emissions are not all delivered. Their firing numbers are always the last `len(open)`."""
        self.fired = 0


class Dataflow:
    def __init__(self, wiring: Wiring, *, drop_missing: bool = False) -> None:
        self.wiring = wiring
        self.outputs: dict[str, list[Json]] = {}
        self.missed: list[tuple[Route, str]] = []
        """Paths that led nowhere, and that no step will fail for."""
        self.drop_missing = drop_missing
        self._queues: dict[Wired, _Queues] = {}
        self._active = 0
        self._started: list[Step] = []

    def start(self, inputs: Mapping[str, Json]) -> list[Step]:
        for wired in self.wiring.starters:
            self._queue_step(wired, self._queues_of(wired), [])
        self._deliver(self.wiring.input_routes, inputs.items())
        return self._take_started()

    def emit(self, step: Step, emissions: Emissions) -> list[Step]:
        step.emitted += 1
        step.held.append(emissions)
        return self._release(step.wired)

    def finish(self, step: Step, emissions: Emissions, *, succeeded: bool = True) -> list[Step]:
        """A step that failed unhandled is never finished: it stays open, and holds back its node's later steps."""
        if succeeded and FINISHED in step.wired.routes:
            emissions = [*emissions, (FINISHED, None)]
        step.finished = True
        return self.emit(step, emissions)

    def open_step(self, node: str, firing: int) -> Step:
        return self._queues[self.wiring.nodes[node]].open[firing]

    def has_fired(self, wired: Wired) -> bool:
        return wired in self._queues and self._queues[wired].fired > 0

    def empty_slots(self, wired: Wired) -> list[int]:
        queues = self._queues_of(wired)
        return [slot for slot, queue in enumerate(queues.waiting) if not queue and queues.kept[slot] is ABSENT]

    def unused(self) -> Iterator[tuple[Wired, int, int]]:
        """(node, slot, count) for values that are still queued, and that no sticky link brought."""
        for wired, queues in self._queues.items():
            for slot, queue in enumerate(queues.waiting):
                if queue and (count := sum(not sticky for _, sticky in queue)):
                    yield wired, slot, count

    def _queues_of(self, wired: Wired) -> _Queues:
        if (queues := self._queues.get(wired)) is None:
            queues = self._queues[wired] = _Queues(wired)
        return queues

    def _release(self, wired: Wired) -> list[Step]:
        """Deliver what the node's oldest steps have emitted."""
        queues = self._queues[wired]
        while queues.open:
            oldest = queues.open[queues.fired - len(queues.open)]
            held, oldest.held = oldest.held, []
            for emissions in held:
                self._deliver(wired.routes, emissions)
            if not oldest.finished:
                break
            del queues.open[oldest.firing]
        else:
            self._active &= ~wired.bit
        return self._take_started()

    def _deliver(self, routes: Mapping[str, list[Route]], emissions: Iterable[tuple[str, Json]]) -> None:
        # Everything is queued before anything fires, so that values emitted together are consumed together.
        reached = []
        for pin, whole in emissions:
            for route in routes.get(pin, ()):
                value = self._follow(route, whole) if route.link.path else whole
                if value is ABSENT and (route.target is None or not route.link.optional):
                    continue
                if route.target is None:
                    self.outputs.setdefault(route.output, []).append(value)
                else:
                    self._queues_of(route.target).waiting[route.slot].append((value, route.link.sticky))
                    reached.append(route.target)
        for wired in reached:
            while self._fire(wired, settled=False):
                pass

    def _follow(self, route: Route, value: Json) -> Json:
        try:
            selected = select(value, route.link.path)
        except PathError as error:
            reason = f"{route.link} leads nowhere: {error}"
        else:
            if selected is not None or not self.drop_missing:
                return selected
            reason = f"{route.link} is null."
        if not route.link.optional:
            if route.target and not self.drop_missing:
                return Missing(reason)
            self.missed.append((route, reason))
        return ABSENT

    def _take_started(self) -> list[Step]:
        for wired in self.wiring.with_optional:
            while wired in self._queues and self._fire(wired, settled=True):
                pass
        started, self._started = self._started, []
        return started

    def _fire(self, wired: Wired, *, settled: bool) -> bool:
        """Queue one step if the node can fire. Optional sinks are given up only once deliveries have `settled`."""
        queues = self._queues[wired]
        if not any(queues.waiting):
            return False
        for sink, queue, kept in zip(wired.sinks, queues.waiting, queues.kept, strict=True):
            if not queue and kept is ABSENT and not (settled and sink.optional and not sink.upstream & self._active):
                return False
        if wired.any_gate and set(wired.any_gate) <= set(self.empty_slots(wired)):
            return False
        inputs = queues.kept.copy()
        for slot, queue in enumerate(queues.waiting):
            if queue:
                inputs[slot], sticky = queue.popleft()
                if sticky:
                    queues.kept[slot] = inputs[slot]
        self._queue_step(wired, queues, inputs)
        return True

    def _queue_step(self, wired: Wired, queues: _Queues, inputs: list[Json]) -> None:
        step = queues.open[queues.fired] = Step(wired, queues.fired, inputs)
        queues.fired += 1
        self._active |= wired.bit
        self._started.append(step)
