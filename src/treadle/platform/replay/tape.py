"""Finds the recorded call that answers a request. The request decides; step names only break ties."""

import re
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import unquote

from treadle.engine.attempts import TIMED_OUT
from treadle.engine.plan import Plan
from treadle.graph.values import Json
from treadle.platform.replay.portable import fingerprint
from treadle.platform.replay.test_file import Call, Effect, Step

_PLACE = re.compile(r"#\d+|\[\d+\]")


@dataclass(eq=False)
class Entry:
    step: str
    turn: int
    call: Call
    key: str
    used_by: str | None = None

    @property
    def is_used(self) -> bool:
        return self.used_by is not None


class Tape:
    def __init__(self, steps: list[Step], plan: Plan) -> None:
        self.entries = [
            Entry(step.step, turn, call, fingerprint([call.effect, call.name, call.request]))
            for turn, step in enumerate(steps)
            for call in step.calls
        ]
        self._by_request: dict[str, list[Entry]] = defaultdict(list)
        self._by_step: dict[str, list[Entry]] = defaultdict(list)
        self._orphans: dict[str, list[Entry]] = defaultdict(list)
        """By place, those whose node the agent no longer has."""
        self._aliases: dict[str, str] = {}
        self._plan = plan
        cut_off = {name for each in self.entries if each.call.cut for name in lineage(each.step)}
        self._overran = {each.step for each in steps if (each.error or "").startswith(TIMED_OUT)} - cut_off
        self._is_gone = {node: not _has_node(plan, node) for node in {node_of(each.step) for each in self.entries}}
        for entry in self.entries:
            self._by_request[entry.key].append(entry)
            self._by_step[entry.step].append(entry)
            if self._is_gone[node_of(entry.step)]:
                self._orphans[_place(entry.step)].append(entry)

    def recorded_name(self, step: str) -> str:
        """A step that took over another's call, as after a rename, stands in its place from then on."""
        if step in self._aliases or not (around := lineage(step)[:-1]):
            return self._aliases.get(step, step)
        return self.recorded_name(around[-1]) + step.removeprefix(around[-1])

    def overran(self, step: str) -> bool:
        """It timed out in a block's own code, where no call marks the moment."""
        return self.recorded_name(step) in self._overran

    def take(self, step: str, effect: Effect, name: str, request: Json, *, is_shared: bool = True) -> Entry | None:
        """The result of a call that is not `is_shared`, such as a random number, is its own step's alone."""
        key = fingerprint([effect, name, request])
        same, own = self._by_request.get(key, []), self.recorded_name(step)
        mine = [each for each in self._by_step.get(own, ()) if each.key == key]
        # A call that was cut off stands for all of that step's tries.
        found = next((each for each in mine if not each.is_used or each.call.cut), None)
        found = found or next((each for each in self._of_renamed_nodes(step) if each.key == key), None)
        if is_shared and not found:
            unused = (each for each in same if not each.is_used)
            found = next((each for each in unused if effect == "write" or self._could_be(each, step)), None)
        if found:
            return self.use(found, step)
        # A second read does no harm, and gets what the last one did. A second write is news.
        return (mine or same)[-1] if same and is_shared and effect != "write" else None

    def use(self, entry: Entry, step: str) -> Entry:
        entry.used_by = step
        self._aliases.setdefault(step, entry.step)
        if self._is_gone[node_of(entry.step)] and _place(step) == _place(entry.step):
            for now, then in zip(lineage(step)[:-1], lineage(entry.step), strict=False):
                if not _has_node(self._plan, node_of(then)):
                    self._aliases.setdefault(now, then)
        return entry

    def nearest(self, step: str, effect: Effect, name: str) -> Entry | None:
        """What this step was recorded as doing, where it now makes a call that matches none."""
        candidates = [*self._by_step.get(self.recorded_name(step), ()), *self._of_renamed_nodes(step)]
        alike = (each for each in candidates if (each.call.effect, each.call.name) == (effect, name))
        return next((each for each in alike if not each.is_used), None)

    def _of_renamed_nodes(self, step: str) -> list[Entry]:
        # Where only the loop around it was renamed, the node's own name still tells.
        unused = (each for each in self._orphans.get(_place(step), ()) if not each.is_used)
        return sorted(unused, key=lambda each: node_of(each.step)[-1] != node_of(step)[-1])

    def _could_be(self, entry: Entry, step: str) -> bool:
        return self._is_gone[node_of(entry.step)] or node_of(entry.step) == node_of(step)


def node_of(step: str) -> tuple[str, ...]:
    """The names from the top graph down: `digest[2].summary` is ("digest", "summary")."""
    return tuple(unquote(re.sub(r"#\d+$", "", name)) for name in re.split(r"\[\d+\]\.", step))


def lineage(step: str) -> list[str]:
    """The steps around it, and itself: `digest[2].summary` is ["digest", "digest[2].summary"]."""
    return [*(step[: match.start()] for match in re.finditer(r"\[", step)), step]


def _place(step: str) -> str:
    """Its firings and items, without the names."""
    return "".join(_PLACE.findall(step))


def _has_node(plan: Plan | None, names: tuple[str, ...]) -> bool:
    for name in names:
        if plan is None or name not in plan.wiring.nodes:
            return False
        plan = plan.nodes[plan.wiring.nodes[name]].child
    return True
