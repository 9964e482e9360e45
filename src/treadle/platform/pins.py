"""A node's output, taken from an earlier run so that the node need not run again."""

from collections.abc import Mapping

from pydantic_core import from_json

from treadle.engine.dry_run import holds_placeholder
from treadle.engine.secrets import Mask
from treadle.errors import InputError, did_you_mean
from treadle.graph.values import Json
from treadle.platform.catalogue import Runnable
from treadle.platform.home import Home
from treadle.platform.masks import mask_of
from treadle.store.records import read_records
from treadle.store.runs import find_run
from treadle.store.tables.runs import journal

Firings = list[list[dict[str, Json]]]
"""For each firing, what it emitted, by pin, each time that it did."""


def read_pins(
    home: Home, owner: str, runnable: Runnable, sources: Mapping[str, str], mask: Mask, *, is_dry: bool
) -> dict[str, Firings]:
    """`sources` has a run's id for each node of the top graph, and `mask` is the new run's."""
    nodes = runnable.agent.graph.nodes
    for node in sources.keys() - nodes.keys():
        raise InputError(f"There is no node '{node}' in the top graph to pin.{did_you_mean(node, nodes)}")
    with home.database.read() as connection:
        rows = [find_run(connection, owner, run_id) for run_id in dict.fromkeys(sources.values())]
    masks = {row.id: mask_of(home, row) for row in rows}
    pins = {node: _firings(home, node, run_id, masks[run_id], mask) for node, run_id in sources.items()}
    for node in (each for each in pins if not is_dry and holds_placeholder(pins[each])):
        raise InputError(
            f"In run {sources[node]}, node '{node}' gave the placeholder of a write that was not sent, "
            "so only a dry run can use its output."
        )
    return pins


def _firings(home: Home, node: str, run_id: str, earlier_mask: Mask, mask: Mask) -> Firings:
    def value(encoded: bytes) -> Json:
        """A secret stays as its marker, unless the new run has it too and so will hide it."""
        revealed = earlier_mask.decode(encoded)
        return revealed if mask.encode(revealed) == encoded else from_json(encoded)

    emitted: dict[int | None, list[dict[str, Json]]] = {}
    succeeded = set()
    with home.database.read() as connection:
        wanted = journal.c.scope == "", journal.c.node == node, journal.c.kind.in_(("step", "emit", "failure"))
        for record in read_records(connection, run_id, *wanted):
            parts = emitted.setdefault(record.firing, [])
            if "error" not in record.data:
                parts.append(dict(zip(record.data["pins"], map(value, record.values), strict=True)))
                succeeded |= {record.firing} if record.kind == "step" else set()
    if not emitted or succeeded != set(range(len(emitted))):
        what = "did not succeed" if emitted else "did not run"
        raise InputError(f"Node '{node}' {what} in run {run_id}, so that run has no output of it to pin.")
    return [emitted[firing] for firing in range(len(emitted))]
