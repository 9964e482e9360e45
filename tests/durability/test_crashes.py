"""Real processes, killed with SIGKILL. Each promise is also shown to break when its safeguard is taken out."""

import os
import random
import signal
import sqlite3
import threading
import time
from collections import Counter, defaultdict

import pytest

import treadle
from tests.support.cli import finish, wait_until
from tests.support.model import ScriptedModel, text_of

ITEMS = list(range(50))

FORGETS_INTENTS = """
from treadle.engine.run_state import RunState
load = RunState.load
RunState.load = lambda self, records: load(self, [each for each in records if each.kind != "intent"])
"""
CHANGES_KEYS = """
import uuid
from treadle.engine.calls import Calls
Calls._idempotency_key = lambda *_: str(uuid.uuid4())
"""
FORGETS_MODEL_CALLS = """
from treadle.engine.run_state import RunState
load = RunState.load
RunState.load = lambda self, records: load(self, [each for each in records if not each.scope])
"""
SENDS_BEFORE_COMMIT = """
from treadle.engine.calls import Calls
async def skip(self): pass
Calls._commit_intent = skip
"""
TAKES_EVERYONE_FOR_DEAD = """
from treadle.store.holders import Holders
Holders.is_alive = lambda *_: False
"""


def posting_loop(url, *, concurrency=1, idempotent=False, with_model=False):
    post = {
        "block": "http.request",
        "with": {"url": f"{url}/items", "method": "POST"},
        "links": {"json.item": "inputs.item"},
        "idempotent": idempotent,
    }
    nodes = {"post": post}
    if with_model:
        nodes["write"] = {"block": "ai.text", "links": {"prompt": "inputs.item"}}
        post["links"]["json.text"] = "write.text"
    body = {"nodes": nodes, "outputs": {"result": "post.body.got"}}
    each = {"block": "flow.for_each", "with": {"items": ITEMS, "concurrency": concurrency}, "body": body}
    return {"nodes": {"each": each}, "outputs": {"sent": "each.results"}}


class Crasher:
    """Kills the process at seeded points: as a request arrives, or a moment after it is answered."""

    def __init__(self, server, seed, kills, in_flight):
        self.random = random.Random(seed)
        self.points = sorted(self.random.sample(range(in_flight, len(ITEMS) - in_flight), kills))
        self.killed = 0
        self.process = None
        self._server, self._in_flight = server, in_flight
        self._lock = threading.Lock()
        self._together = threading.Barrier(in_flight)
        server.routes["/items"] = self._post

    def _post(self, request):
        if together := self._together:
            first_process = self.process
            together.wait(60)  # The first kill finds every slot in flight.
            self._together = None
            if self._in_flight > 1:
                first_process.kill()
        self.maybe_kill()
        return {"got": request.json["item"]}

    def maybe_kill(self):
        with self._lock:
            if not self.points or len(self._server.sent_to("/items")) < self.points[0]:
                return
            self.points.pop(0)
            delay = self.random.choice([0.0005, 0.002, 0.005]) if self.killed % 2 else 0
            self.killed += 1
        if delay:
            threading.Timer(delay, self.process.kill).start()
        else:
            self.process.kill()


def crash_and_resume(cli, path, crasher, server):
    """Returns the run record, and how often a person said to send each item again."""
    allowed = Counter()
    for _ in range(30):
        crasher.process = cli.start("run", path, "--id", "crashy", "--json")
        done = finish(crasher.process)
        if done.code == 3:
            arrived = {each.json["item"] for each in server.sent_to("/items")}
            for review in done.json["reviews"]:
                assert review["kind"] == "unknown_outcome"
                item = review["value"]["json"]["item"]
                if item in arrived and item % 2:
                    treadle.reject(review["id"], value={"got": item})
                else:
                    treadle.approve(review["id"])
                    allowed[item] += 1
        elif done.code != -signal.SIGKILL:
            return done.json, allowed
    raise TimeoutError("The run never ended.")


def check_sent_once(cli, server, agent_file, *, concurrency, idempotent, kills=4):
    crasher = Crasher(server, seed=concurrency + idempotent, kills=kills, in_flight=concurrency)
    path = agent_file(posting_loop(server.url, concurrency=concurrency, idempotent=idempotent))
    record, allowed = crash_and_resume(cli, path, crasher, server)
    keys = defaultdict(list)
    for request in server.sent_to("/items"):
        keys[request.json["item"]].append(request.headers["idempotency-key"])
    for item, sent in keys.items():
        assert len(set(sent)) == 1, f"item {item} was sent under two keys"
        assert idempotent or len(sent) <= 1 + allowed[item], f"item {item} was sent again unasked"
    assert crasher.killed == kills
    assert sorted(keys) == ITEMS
    assert len({sent[0] for sent in keys.values()}) == len(ITEMS)
    assert (record["status"], record["outputs"]) == ("succeeded", {"sent": [ITEMS]})
    assert not (idempotent and allowed)


@pytest.mark.parametrize("concurrency", [1, 16])
@pytest.mark.parametrize("idempotent", [False, True])
def test_no_item_is_sent_twice_unasked_and_none_is_lost(cli, server, agent_file, concurrency, idempotent):
    check_sent_once(cli, server, agent_file, concurrency=concurrency, idempotent=idempotent)


def test_the_same_holds_on_postgresql(cli, server, agent_file, postgres, monkeypatch):
    monkeypatch.setenv("TREADLE_DATABASE_URL", postgres.new_database())
    check_sent_once(cli, server, agent_file, concurrency=16, idempotent=False, kills=2)


@pytest.mark.parametrize("concurrency", [1, 16])
@pytest.mark.parametrize(
    ("sabotage", "idempotent", "complaint"),
    [(FORGETS_INTENTS, False, "sent again unasked"), (CHANGES_KEYS, True, "under two keys")],
    ids=["intents", "keys"],
)
def test_that_check_fails_without_its_safeguard(cli, server, agent_file, concurrency, sabotage, idempotent, complaint):
    cli.sabotage = sabotage
    with pytest.raises(AssertionError, match=complaint):
        check_sent_once(cli, server, agent_file, concurrency=concurrency, idempotent=idempotent, kills=1)


def check_paid_once(cli, server, agent_file, monkeypatch, concurrency):
    crasher = Crasher(server, seed=7, kills=2, in_flight=1)
    paid_again = []

    def reply(request):
        item = int(text_of(request["messages"][-1]))
        if any(each.json["item"] == item for each in server.sent_to("/items")):
            paid_again.append(item)
        crasher.maybe_kill()
        return f"text {item}"

    model = ScriptedModel(server, monkeypatch, reply)
    path = agent_file(posting_loop(server.url, concurrency=concurrency, idempotent=True, with_model=True))
    record, _ = crash_and_resume(cli, path, crasher, server)
    assert not paid_again, "a finished model call was made again"
    assert len(model.requests) <= len(ITEMS) + crasher.killed * concurrency
    assert record["outputs"] == {"sent": [ITEMS]}


@pytest.mark.parametrize("concurrency", [1, 16])
def test_no_finished_model_call_is_paid_for_again(cli, server, agent_file, monkeypatch, concurrency):
    check_paid_once(cli, server, agent_file, monkeypatch, concurrency)


def test_that_check_fails_if_recorded_calls_are_lost(cli, server, agent_file, monkeypatch):
    cli.sabotage = FORGETS_MODEL_CALLS
    with pytest.raises(AssertionError, match="made again"):
        check_paid_once(cli, server, agent_file, monkeypatch, 1)


def check_no_post_under_lock(cli, server, agent_file, home):
    arrived = threading.Event()
    server.routes["/items"] = lambda _: arrived.set() or {}
    agent = f"""
        nodes:
          first: {{block: slow.gate, with: {{path: "{home / "go"}"}}}}
          post: {{block: http.request, with: {{url: "{server.url}/items", method: POST}}, after: first}}
        """
    process = cli.start("run", agent_file(agent), "--json")
    wait_until((home / "go.waiting").exists)
    with sqlite3.connect(home / "treadle.db", isolation_level=None) as other:
        other.execute("BEGIN IMMEDIATE")
        (home / "go").touch()
        wait_until((home / "go.passed").exists)
        sent_under_lock = arrived.wait(60 if cli.sabotage else 3)
        other.execute("ROLLBACK")
    assert finish(process).json["status"] == "succeeded"
    assert not sent_under_lock, "a POST started while the journal was locked"
    assert len(server.sent_to("/items")) == 1


@pytest.fixture
def gate_block(tmp_path, monkeypatch):
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks" / "gate.py").write_text(
        "import pathlib, time\n"
        "from treadle.sdk import block\n"
        "@block('slow.gate')\n"
        "def gate(path: str) -> bool:\n"
        "    pathlib.Path(path + '.waiting').touch()\n"
        "    while not pathlib.Path(path).exists():\n"
        "        time.sleep(0.01)\n"
        "    pathlib.Path(path + '.passed').touch()\n"
        "    return True\n"
    )
    monkeypatch.setenv("TREADLE_BLOCKS", str(tmp_path / "blocks"))


def test_no_post_starts_while_another_connection_holds_the_write_lock(cli, server, agent_file, home, gate_block):
    check_no_post_under_lock(cli, server, agent_file, home)


def test_that_check_fails_if_the_intent_is_not_awaited(cli, server, agent_file, home, gate_block):
    cli.sabotage = SENDS_BEFORE_COMMIT
    with pytest.raises(AssertionError, match="while the journal was locked"):
        check_no_post_under_lock(cli, server, agent_file, home)


@pytest.fixture
def held_post(server):
    """The first POST is not answered until this is set."""
    release = threading.Event()

    def post(request):
        if len(server.sent_to("/items")) == 1:
            release.wait(120)
        return {"got": request.json["item"]}

    server.routes["/items"] = post
    yield release
    release.set()


def check_no_takeover(cli, server, agent_file, held_post):
    first = cli.start("run", agent_file(posting_loop(server.url, idempotent=True)), "--id", "live", "--json")
    wait_until(lambda: server.received)
    os.kill(first.pid, signal.SIGSTOP)  # Frozen is not dead.
    second = cli("resume", "live", "--json")
    os.kill(first.pid, signal.SIGCONT)
    held_post.set()
    return finish(first), second


def assert_not_taken_over(first, second, server):
    assert (second.code, second.json["status"]) == (2, "running"), "the run was taken over"
    assert "another process" in second.err
    assert first.json["outputs"] == {"sent": [ITEMS]}
    assert len(server.received) == len(ITEMS)


def test_a_second_process_does_not_take_over_a_live_run(cli, server, agent_file, held_post):
    assert_not_taken_over(*check_no_takeover(cli, server, agent_file, held_post), server)


def test_that_check_fails_without_the_lock_and_then_the_epoch_stops_the_old_owner(cli, server, agent_file, held_post):
    cli.sabotage = TAKES_EVERYONE_FOR_DEAD
    first, second = check_no_takeover(cli, server, agent_file, held_post)
    with pytest.raises(AssertionError, match="taken over"):
        assert_not_taken_over(first, second, server)
    assert (first.code, second.code) == (1, 0)
    assert "Another process has taken over" in first.err
    assert Counter(each.json["item"] for each in server.received) == Counter([0, *ITEMS])


def test_after_cancel_no_further_write_starts(cli, server, agent_file, held_post, home):
    running = cli.start("run", agent_file(posting_loop(server.url)), "--id", "long", "--json")
    wait_until(lambda: server.received)
    # Frozen, the owner cannot hear of the cancel before the answer comes: only the intent's own commit can tell it.
    os.kill(running.pid, signal.SIGSTOP)
    cancelling = cli.start("cancel", "long", "--json")
    with sqlite3.connect(home / "treadle.db") as database:
        wait_until(lambda: database.execute("SELECT count(*) FROM inbox").fetchone()[0])
    held_post.set()
    os.kill(running.pid, signal.SIGCONT)
    ended = finish(running)
    assert (ended.code, ended.json["status"]) == (1, "cancelled")
    assert finish(cancelling).json["status"] == "cancelled"
    assert treadle.resume("long").status == "cancelled"
    assert len(server.received) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_waits_for_the_write_in_flight_so_that_no_outcome_is_unknown(
    cli, server, agent_file, held_post, number
):
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    running = cli.start("run", agent_file(posting_loop(server.url)), "--id", "stopped", preexec_fn=restore)
    wait_until(lambda: server.received)
    running.send_signal(number)
    held_post.set()
    done = finish(running)
    assert done.code == 130
    assert "treadle resume stopped" in done.err
    assert "interrupted" in cli("runs", "list").out
    assert treadle.resume("stopped").outputs == {"sent": [ITEMS]}
    assert [each.json["item"] for each in server.received] == ITEMS


def test_a_wait_keeps_its_deadline_across_a_crash(cli, agent_file, home):
    path = agent_file("nodes: {nap: {block: flow.wait, with: {seconds: 3600, value: up}}}\noutputs: {said: nap.value}")
    treadle.load(agent_file("nodes: {}", "empty.yaml")).run()
    sleeping = cli.start("run", path, "--id", "nap")
    with sqlite3.connect(home / "treadle.db") as database:
        query = "SELECT value_lines FROM journal WHERE kind = 'result'"
        [lines] = wait_until(lambda: database.execute(query).fetchone())
        sleeping.kill()
        sleeping.wait()
        # An hour passes.
        assert float(lines.split()[1]) > time.time() + 3000
        database.execute("UPDATE journal SET value_lines = ? WHERE kind = 'result'", [f"3600.0\n{time.time()}"])
    assert treadle.resume("nap").outputs == {"said": ["up"]}


def test_cancel_after_a_crash_keeps_the_outputs_and_tells_of_the_write(cli, server, agent_file, held_post):
    agent = posting_loop(server.url)
    agent["nodes"]["early"] = {"block": "data.value", "with": {"value": 1}}
    agent["outputs"]["early"] = "early.value"
    running = cli.start("run", agent_file(agent), "--id", "dead")
    wait_until(lambda: server.received)
    running.kill()
    running.wait()
    record = treadle.cancel("dead")
    assert (record.status, record.outputs) == ("cancelled", {"early": [1]})
    assert "may or may not have been sent" in record.warnings[0]
