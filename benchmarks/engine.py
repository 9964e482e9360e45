"""Treadle beside LangGraph, in one run: the same work, every step on disk, and the results checked.

Run with `make bench`. docs/benchmarks.md has the method and the current figures.
"""

import json
import operator
import os
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypedDict
from uuid import uuid4

os.environ["LANGSMITH_TRACING"] = "false"

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send

import treadle

CHAIN = 100
ITEMS = 1000
ROUNDS = 5
LEAST_RATIO = 10


@dataclass
class Contest:
    name: str
    steps: int
    expected: Any
    treadle: Callable[[], Any]
    langgraph: Callable[[], Any]


def calculate(operation: str, source: str, operand: int) -> dict[str, Any]:
    return {"block": "math.calculate", "with": {"operation": operation, "b": operand}, "links": {"a": source}}


def treadle_runner(folder: Path, nodes: dict[str, Any], output: str, start: Any) -> Callable[[], Any]:
    path = folder / f"{uuid4().hex}.json"
    path.write_text(json.dumps({"treadle": 1, "inputs": {"start": {}}, "nodes": nodes, "outputs": {"end": output}}))
    agent = treadle.load(path)
    return lambda: agent.run({"start": start}).outputs["end"][0]


def langgraph_runner(folder: Path, graph: Any, start: dict[str, Any], key: str) -> Callable[[], Any]:
    connection = sqlite3.connect(folder / f"{uuid4().hex}.db", check_same_thread=False)
    compiled = graph.compile(checkpointer=SqliteSaver(connection))

    def run() -> Any:
        config = {"configurable": {"thread_id": uuid4().hex}, "recursion_limit": 10 * CHAIN}
        return compiled.invoke(start, config, durability="sync")[key]

    return run


class Count(TypedDict):
    value: int


class Batch(TypedDict):
    items: list[int]
    results: Annotated[list[int], operator.add]


def chain(folder: Path) -> Contest:
    sources = ["inputs.start", *(f"n{index}.result" for index in range(CHAIN))]
    nodes = {f"n{index}": calculate("add", sources[index], 1) for index in range(CHAIN)}
    graph = StateGraph(Count)
    graph.add_sequence([(name, lambda state: {"value": state["value"] + 1}) for name in nodes])
    graph.add_edge(START, "n0")
    return Contest(
        f"Chain of {CHAIN} nodes",
        CHAIN,
        CHAIN,
        treadle_runner(folder, nodes, sources[-1], 0),
        langgraph_runner(folder, graph, {"value": 0}, "value"),
    )


def loop(folder: Path) -> Contest:
    body = {
        "a": calculate("add", "inputs.item", 1),
        "b": calculate("multiply", "a.result", 2),
        "c": calculate("subtract", "b.result", 3),
    }
    each = {
        "block": "flow.for_each",
        "links": {"items": "inputs.start"},
        "body": {"nodes": body, "outputs": {"result": "c.result"}},
    }
    # Each item is sent from node to node, so that every step is checkpointed with no subgraph to pay for.
    graph = StateGraph(Batch)
    graph.add_node("a", lambda item: Command(goto=Send("b", item + 1)))
    graph.add_node("b", lambda item: Command(goto=Send("c", item * 2)))
    graph.add_node("c", lambda item: {"results": [item - 3]})
    graph.add_conditional_edges(START, lambda state: [Send("a", item) for item in state["items"]])
    graph.add_edge("c", END)
    items = list(range(ITEMS))
    return Contest(
        f"{ITEMS:,} items through 3 nodes",
        3 * ITEMS + 1,
        [(item + 1) * 2 - 3 for item in items],
        treadle_runner(folder, {"each": each}, "each.results", items),
        langgraph_runner(folder, graph, {"items": items}, "results"),
    )


def seconds(run: Callable[[], Any], expected: Any) -> float:
    started = time.perf_counter()
    result = run()
    elapsed = time.perf_counter() - started
    if result != expected:
        sys.exit(f"Wrong result: {str(result)[:200]}")
    return elapsed


def journalled_steps(folder: Path) -> int:
    with sqlite3.connect(folder / "treadle.db") as database:
        return int(database.execute("SELECT count(*) FROM journal WHERE kind = 'step'").fetchone()[0])


def measure(folder: Path) -> Iterator[tuple[str, float, float]]:
    expected_steps = 0
    for contest in (chain(folder), loop(folder)):
        # The two take turns, so that a busy moment falls on both. The first round warms up.
        sides = (contest.treadle, contest.langgraph)
        rounds = [[seconds(side, contest.expected) for side in sides] for _ in range(ROUNDS + 1)][1:]
        expected_steps += contest.steps * (ROUNDS + 1)
        if journalled_steps(folder) != expected_steps:
            sys.exit("Not every step is in the journal.")
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        yield contest.name, ours, theirs


def main() -> None:
    # Beside the project, since a temporary folder may be in memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as folder:
        os.environ["TREADLE_HOME"] = folder
        os.environ.pop("TREADLE_DATABASE_URL", None)
        results = list(measure(Path(folder)))
    print("| Work | Treadle | LangGraph | Ratio |\n|---|---|---|---|")
    for name, ours, theirs in results:
        print(f"| {name} | {ours * 1000:,.1f} ms | {theirs * 1000:,.0f} ms | {theirs / ours:.1f} |")
    if any(theirs / ours < LEAST_RATIO for _, ours, theirs in results):
        sys.exit(f"A ratio is below the target of {LEAST_RATIO}.")


if __name__ == "__main__":
    main()
