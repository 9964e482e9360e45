"""Cut a finished run's journal at every record, as a crash would, and continue from there."""

import random
import sqlite3
from collections import Counter

import pytest

import treadle


class RandomGraph:
    """Graphs without races: each pin has one source, and only inputs are sticky. Every value is a number."""

    def __init__(self, seed, url):
        self.random, self.url = random.Random(seed), url
        self.agents = {}

    def agent(self):
        graph = self.graph("inputs.x", depth=0)
        return {"inputs": {"x": {"type": "integer"}}, **graph, "agents": self.agents}

    def graph(self, first, depth):
        nodes, sources = {}, [first]
        kinds = [self.add, self.wait, self.branch, self.caught, self.cycle, self.read, self.write, self.optional]
        kinds += [self.loop, self.nested] * 2 if depth < 2 else []
        for index in range(self.random.randint(2, 5 - depth)):
            sources.append(self.random.choice(kinds)(nodes, f"n{index}", sources, depth))
        if depth:
            return {"nodes": nodes, "outputs": {"result": {"from": sources[-1], "optional": True}}}
        return {"nodes": nodes, "outputs": {each: {"from": each, "optional": True} for each in sources}}

    def pick(self, sources):
        return self.random.choice(sources[-2:])

    def evaluate(self, expression, **links):
        return {
            "block": "data.evaluate",
            "with": {"expression": expression},
            "links": {f"values.{name}": source for name, source in links.items()},
        }

    def add(self, nodes, name, sources, _):
        nodes[name] = self.evaluate("a + 2 * b", a=self.pick(sources), b=self.random.choice(sources))
        return f"{name}.result"

    def wait(self, nodes, name, sources, _):
        nodes[name] = {"block": "flow.wait", "with": {"seconds": self.random.random() / 200}}
        nodes[name]["links"] = {"value": self.pick(sources)}
        return f"{name}.value"

    def branch(self, nodes, name, sources, _):
        source = self.pick(sources)
        nodes[f"{name}c"] = self.evaluate("a % 3 > 0", a=source)
        nodes[name] = {"block": "flow.if", "links": {"condition": f"{name}c.result", "value": source}}
        return f"{name}.then"

    def optional(self, nodes, name, sources, depth):
        maybe = {"from": self.branch(nodes, f"{name}b", sources, depth), "optional": True}
        nodes[name] = self.evaluate("a + b | default(100)", a=sources[0], b=maybe)
        return f"{name}.result"

    def caught(self, nodes, name, sources, _):
        nodes[f"{name}d"] = self.evaluate("12 // (a % 2)", a=self.pick(sources))
        nodes[name] = self.evaluate("a if a is number else -1", a=[f"{name}d.result", f"{name}d.error"])
        return f"{name}.result"

    def cycle(self, nodes, name, sources, _):
        nodes[name] = self.evaluate("a + 1", a=[{"from": sources[0], "sticky": False}, f"{name}if.then"])
        nodes[f"{name}c"] = self.evaluate("a % 3 > 0", a=f"{name}.result")
        nodes[f"{name}if"] = {"block": "flow.if", "links": {"condition": f"{name}c.result", "value": f"{name}.result"}}
        return f"{name}.result"

    def read(self, nodes, name, sources, _, method="GET"):
        nodes[name] = {"block": "http.request", "with": {"url": f"{self.url}/next", "method": method}}
        nodes[name] |= {"links": {"query.n": self.pick(sources)}, "idempotent": True}
        return f"{name}.body.n"

    def write(self, nodes, name, sources, depth):
        return self.read(nodes, name, sources, depth, "POST")

    def loop(self, nodes, name, sources, depth):
        nodes[f"{name}i"] = self.evaluate("[a, a + 1, a + 2][:a % 3 + 1]", a=self.pick(sources))
        nodes[f"{name}e"] = {
            "block": "flow.for_each",
            "with": {"concurrency": self.random.randint(1, 3)},
            "links": {"items": f"{name}i.result"},
            "body": self.graph("inputs.item", depth + 1),
        }
        nodes[name] = self.evaluate("a | sum + (a | first if a else 0)", a=f"{name}e.results")
        return f"{name}.result"

    def nested(self, nodes, name, sources, depth):
        child = {"inputs": {"x": {}}, **self.graph("inputs.x", depth + 1)}
        key = f"agent{len(self.agents)}"
        self.agents[key] = child
        nodes[name] = {"block": "flow.agent", "agent": key, "links": {"x": self.pick(sources)}}
        return f"{name}.result"


def posts(server):
    return Counter(each.headers["idempotency-key"] for each in server.received if each.method == "POST")


@pytest.mark.parametrize("seed", range(20))
def test_any_prefix_continues_to_the_same_outputs(seed, server, agent_file, home):
    server.routes["/next"] = lambda request: {"n": int(request.query["n"][0]) + 1}
    whole = treadle.load(agent_file(RandomGraph(seed, server.url).agent())).run({"x": seed + 1}, id="cut")
    assert (whole.status, whole.error) == ("succeeded", None)
    keys = posts(server)
    database = sqlite3.connect(home / "treadle.db")
    rows = database.execute("SELECT * FROM journal ORDER BY seq").fetchall()
    for length in sorted(random.Random(seed).sample(range(1, len(rows)), min(len(rows) - 1, 10))):
        with database:
            database.execute("DELETE FROM journal")
            database.executemany(f"INSERT INTO journal VALUES ({','.join('?' * len(rows[0]))})", rows[:length])
            database.execute("UPDATE runs SET status = 'running', status_seq = NULL, last_seq = ?", [length])
        server.received.clear()
        again = treadle.resume("cut")
        assert (again.status, again.outputs) == ("succeeded", whole.outputs), f"cut after record {length}"
        finished_writes = sum(row[3] == "result" and '"write"' in row[8] for row in rows[:length])
        assert posts(server) <= keys
        assert posts(server).total() == keys.total() - finished_writes
        steps = database.execute("SELECT count(*) FROM journal WHERE kind = 'step'").fetchone()[0]
        assert steps == sum(row[3] == "step" for row in rows)
    database.close()
