import itertools
import threading
import time

import pytest

import treadle
from tests.support.model import ScriptedModel
from tests.support.server import HANG_UP, Answer
from treadle.errors import Conflict

REPORT = """
inputs:
  city: {type: string}
nodes:
  weather:
    block: http.request
    with: {url: URL/weather}
    links: {query.city: inputs.city}
  line:
    block: text.template
    with: {template: "It is {{ degrees }} degrees"}
    links: {values.degrees: weather.body.degrees}
  poem:
    block: ai.text
    with: {prompt: "Rhyme this: {{ line }}"}
    links: {values.line: line.text}
  send:
    block: http.request
    with: {url: URL/post, method: POST, json: {channel: general}}
    links: {json.text: poem.text}
outputs:
  poem: poem.text
"""


@pytest.fixture
def report(recorded, server, monkeypatch):
    ScriptedModel(server, monkeypatch, "Four degrees, a gentle breeze.")
    server.routes |= {"/weather": {"degrees": 4}, "/post": {"id": 7}}
    made = recorded(REPORT, {"city": "Oslo"})
    assert made.run.status == "succeeded"
    for name in ("TREADLE_MODEL", "TREADLE_COMPATIBLE_URL"):
        monkeypatch.delenv(name)
    return made


def approve_all(run, **answer):
    while run.status == "waiting":
        for review in run.reviews:
            treadle.approve(review.id, **answer)
        run = treadle.resume(run.id)
    return run


def test_an_unchanged_agent_passes_with_no_model_or_network(report):
    assert report.differences() == ""


def test_renamed_and_unrelated_nodes_change_nothing(report):
    renames = [("weather:", "sky:"), ("weather.body", "sky.body"), ("  send:", "  deliver:")]
    added = (
        "outputs:",
        "  when: {block: time.now}\n  sum: {block: data.evaluate, with: {expression: 1 + 1}}\noutputs:",
    )
    assert report.differences(*renames, added) == ""


@pytest.mark.parametrize(
    ("edit", "first_line", "shown"),
    [
        (("It is", "We have"), "At line: The step gives something else.", "+ text: [We have 4 degrees]"),
        (("Rhyme this", "Sing this"), "At poem: This model call is not in the recording: its prompt changed.", "Sing"),
        (
            ("/weather", "/forecast"),
            "At weather: This read (http) is not in the recording: its URL changed.",
            "/forecast",
        ),
        (("general", "random"), "At send: This write (http) is not in the recording: its body changed.", "random"),
        (
            ("outputs:\n  poem: poem.text", "outputs:\n  poem: line.text"),
            "Output 'poem' is not what was recorded.",
            "+ It is",
        ),
        (("outputs:", "outputs:\n  more: line.text"), "Output 'more' is new.", "It is 4"),
    ],
)
def test_a_change_is_reported_at_its_first_node(report, edit, first_line, shown):
    said = report.differences(edit)
    assert said.splitlines()[0] == first_line
    assert shown in said


def test_a_write_that_is_dropped_or_doubled_is_caught(report, server):
    send = REPORT[REPORT.index("  send:") : REPORT.index("outputs:")].replace("URL", server.url)
    assert "At send: This write (http) is no longer made." in report.differences((send, ""))
    assert "This write (http) is not in the recording." in report.differences(
        (send, send + send.replace("send", "again"))
    )


def test_an_unrecorded_call_fails_the_test_even_if_the_agent_handles_it(recorded, server):
    server.routes["/a"] = "A"
    agent = """
nodes:
  get: {block: http.request, with: {url: URL/a}}
  log: {block: text.template, with: {template: failed}, after: get.error}
outputs:
  error: {from: get.error, optional: true}
"""
    assert "its URL changed" in recorded(agent).differences(
        ("/a", "/b"), ("error: {from: get.error", "x: {from: get.body")
    )


def test_writes_that_swap_places_are_caught(recorded, server):
    server.routes |= {"/drop": "", "/make": ""}
    agent = """
nodes:
  drop: {block: http.request, with: {url: URL/drop, method: POST}}
  make: {block: http.request, with: {url: URL/make, method: POST}, after: drop.status}
"""
    said = recorded(agent).differences(
        (", after: drop.status", ""), ("POST}}\n  make", "POST}, after: make.status}\n  make")
    )
    assert said == "At drop: Its write now comes after that of 'make'. It was recorded before it."


@pytest.mark.parametrize("winner", ["a", "b"])
def test_a_race_ends_as_it_was_recorded(recorded, server, winner):
    agent = f"""
nodes:
  a: {{block: http.request, with: {{url: URL/a}}}}
  b: {{block: http.request, with: {{url: URL/b}}}}
  told: {{block: http.request, with: {{url: URL/told}}, after: {winner}.body}}
outputs:
  order: [a.body, b.body]
"""
    told, loser = threading.Event(), "b" if winner == "a" else "a"
    server.routes |= {
        f"/{winner}": winner,
        f"/{loser}": lambda _: told.wait(30) and loser,
        "/told": lambda _: told.set() or "",
    }
    made = recorded(agent)
    assert made.run.outputs["order"] == [winner, loser]
    assert made.differences() == ""
    assert made.differences(("  a:", "  x:"), ("a.body", "x.body"), ("  b:", "  y:"), ("b.body", "y.body")) == ""


LOOPS = """
inputs:
  groups: {type: array}
agents:
  roll:
    name: Roll
    inputs: {sides: {type: integer}}
    nodes:
      die: {block: random.number, links: {maximum: inputs.sides}}
      ticket: {block: http.request, with: {url: URL/ticket}}
      clock: {block: time.now}
      save:
        block: http.request
        with: {url: URL/save, method: POST}
        links: {json.die: die.result, json.ticket: ticket.body, json.at: clock.time}
    outputs: {saved: save.body}
nodes:
  outer:
    block: flow.for_each
    with: {concurrency: 3}
    links: {items: inputs.groups}
    body:
      nodes:
        inner:
          block: flow.for_each
          with: {concurrency: 4}
          links: {items: inputs.item}
          body:
            nodes:
              one: {block: flow.agent, agent: roll, links: {sides: inputs.item}}
            outputs: {result: one.saved}
      outputs: {result: inner.results}
outputs:
  all: outer.results
"""


def test_equal_requests_in_parallel_loops_get_their_own_results(recorded, server):
    tickets = itertools.count()
    server.routes |= {"/ticket": lambda _: {"n": next(tickets)}, "/save": lambda request: request.json}
    made = recorded(LOOPS, {"groups": [[1000] * 5] * 4})
    assert len({each["ticket"]["n"] for group in made.run.outputs["all"][0] for each in group}) == 20
    assert made.differences() == ""
    assert made.differences(("concurrency: 4", "concurrency: 1")) == ""
    assert made.differences(("  outer:", "  groups:"), ("outer.results", "groups.results")) == ""
    assert made.differences(("die: {block", "dice: {block"), ("die.result", "dice.result")) == ""
    assert made.differences(("      die: {", "      first: {block: random.number}\n      die: {")) == ""


def test_the_first_difference_is_found_inside_a_renamed_loop(recorded):
    agent = """
nodes:
  each:
    block: flow.for_each
    with: {items: [5, 6]}
    body:
      nodes:
        die: {block: random.number}
        sum: {block: math.calculate, with: {operation: add}, links: {a: die.result, b: inputs.item}}
      outputs: {result: sum.result}
outputs: {all: each.results}
"""
    said = recorded(agent).differences(("  each:", "  all:"), ("each.results", "all.results"), ("add", "subtract"))
    assert said.startswith("At all[0].sum: The step gives something else.")


def test_retries_and_waits_take_no_time(recorded, server, monkeypatch):
    answers = iter([Answer("", 503), Answer("", 429), "fine"])
    server.routes["/flaky"] = lambda _: next(answers)
    agent = """
nodes:
  get: {block: http.request, with: {url: URL/flaky}, retry: {attempts: 3, delay: 0.01}}
  pause: {block: flow.wait, with: {seconds: 0.01}, links: {value: get.body}}
outputs:
  body: pause.value
"""
    made = recorded(agent)
    monkeypatch.setattr("treadle.limits.REPLAY_SECONDS", 30)
    assert made.differences(("delay: 0.01", "delay: 250"), ("seconds: 0.01", "seconds: 86400")) == ""
    assert "At get: The step fails" in made.differences(("attempts: 3", "attempts: 2"))


def test_reviews_get_their_recorded_answers(recorded, server):
    server.routes["/post"] = lambda request: request.json
    agent = """
nodes:
  check: {block: flow.review, with: {value: draft}}
  send: {block: http.request, with: {url: URL/post, method: POST}, links: {json.text: check.approved}, review: true}
  veto: {block: flow.review, with: {value: other}}
outputs:
  sent: send.body
  why: veto.note
"""

    def answer(run):
        ids = {each.node: each.id for each in run.reviews}
        treadle.approve(ids["check"], value="edited")
        treadle.reject(ids["veto"], note="no thanks")
        return approve_all(treadle.resume(run.id))

    made = recorded(agent, then=answer, review_writes=True)
    assert made.run.outputs == {"sent": [{"text": "edited"}], "why": ["no thanks"]}
    assert made.differences() == ""
    assert "At check: This review is not in the recording: its value changed." in made.differences(("draft", "final"))


WRITE = """
nodes:
  send: {block: http.request, with: {url: URL/post, method: POST}}
outputs:
  sent: {from: send.body, optional: true}
"""


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (treadle.approve, "succeeded"),
        (lambda review: treadle.reject(review, value={"id": 1}), "succeeded"),
        (treadle.reject, "failed"),
    ],
)
def test_an_unknown_outcome_replays_as_the_person_settled_it(recorded, server, answer, status):
    answers = iter([HANG_UP, {"id": 2}])
    server.routes["/post"] = lambda _: next(answers)
    made = recorded(WRITE, then=lambda run: answer(run.reviews[0].id) or treadle.resume(run.id))
    assert (made.run.status, made.differences()) == (status, "")


def test_a_rejected_write_replays_as_rejected(recorded):
    made = recorded(
        WRITE, then=lambda run: treadle.reject(run.reviews[0].id) or treadle.resume(run.id), review_writes=True
    )
    assert (made.run.status, made.differences()) == ("failed", "")


def test_a_failed_run_is_a_test_of_that_failure(recorded, server):
    server.routes["/post"] = Answer("no", 400)
    made = recorded(WRITE)
    assert made.differences(("send", "deliver")) == ""
    assert "The run succeeded, but is expected to fail." in made.differences(("send.body", "send.error"))


def test_what_failed_before_a_persons_retry_is_left_out(recorded, server):
    answers = iter(["0", Answer("", 500), "2", "1"])
    server.routes["/item"] = lambda _: next(answers)
    agent = """
nodes:
  each:
    block: flow.for_each
    with: {items: [0, 1, 2]}
    body:
      nodes:
        get: {block: http.request, with: {url: URL/item}, links: {query.n: inputs.item}}
      outputs: {result: get.body}
outputs:
  all: each.results
"""
    made = recorded(agent, then=lambda run: treadle.retry(run.id))
    assert (made.run.outputs, made.differences()) == ({"all": [["0", "1", "2"]]}, "")


@pytest.mark.parametrize(
    "node",
    [
        "{block: http.request, with: {url: URL/slow}, timeout: 0.3, retry: {attempts: 2, delay: 0}}",
        "{block: http.request, with: {url: URL/slow, method: PUT}, timeout: 0.3, idempotent: true}",
        "{block: flow.wait, with: {seconds: 20}, timeout: 0.3}",
        "{block: flow.for_each, with: {items: [1, 2], concurrency: 2}, timeout: 0.3,"
        " body: {nodes: {get: {block: http.request, with: {url: URL/slow}}}}}",
    ],
)
def test_a_time_out_strikes_where_it_did(recorded, server, node):
    server.routes["/slow"] = lambda _: time.sleep(3) or ""
    made = recorded(f"nodes:\n  it: {node}\noutputs:\n  error: it.error.message\n")
    assert made.run.outputs["error"][0].startswith("Timed out after 0.3 seconds.")
    assert made.differences() == ""


def test_state_is_replayed_and_left_alone(recorded, run):
    agent = """
nodes:
  before: {block: state.get, with: {key: count, default: 0}}
  next: {block: math.calculate, with: {operation: add, b: 1}, links: {a: before.value}}
  keep: {block: state.set, with: {key: count}, links: {value: next.result}}
  fresh: {block: state.only_new, with: {items: [a, b]}}
outputs:
  before: before.value
  fresh: fresh.items
"""
    made = recorded(agent)
    assert [made.differences(), made.differences()] == ["", ""]
    assert "At keep: This write (state) is not in the recording: its value changed." in made.differences(
        ("b: 1", "b: 2")
    )
    assert run(agent).outputs == {"before": [1], "fresh": [[]]}


def test_files_travel_in_the_test(recorded, server, tmp_path):
    (tmp_path / "rows.csv").write_bytes("name\nZoë\n".encode("cp1252"))
    server.routes["/picture"] = Answer(bytes(range(256)), headers={"content-type": "image/png"})
    agent = """
inputs:
  table: {type: string, format: file}
nodes:
  parse: {block: csv.parse, with: {encoding: cp1252}, links: {file: inputs.table}}
  picture: {block: http.download, with: {url: URL/picture}}
outputs:
  rows: parse.rows
  picture: picture.file
"""
    made = recorded(agent, {"table": tmp_path / "rows.csv"})
    assert (made.run.outputs["rows"], made.differences()) == ([[{"name": "Zoë"}]], "")


def test_a_test_holds_no_secret_and_needs_none(recorded, server, monkeypatch):
    monkeypatch.setenv("TREADLE_CREDENTIAL_API", '{"user": "me", "secret": "hunter2 hunter2"}')
    server.routes["/echo"] = lambda request: {"auth": request.headers["authorization"], "query": request.query}
    agent = """
inputs:
  token: {type: string, secret: true, pattern: "^tok"}
  code: {type: integer, secret: true}
nodes:
  address:
    block: text.template
    with: {template: "URL/echo?t={{ token | urlencode }}&c={{ code }}"}
    links: {values.token: inputs.token, values.code: inputs.code}
  get:
    block: http.request
    credential: api
    with: {headers: {X-Api-Key: typed-in-key}}
    links: {url: address.text}
outputs:
  echo: get.body
  code: inputs.code
"""
    made = recorded(agent, {"token": "tok/en+12 34", "code": 98765432})
    assert made.run.status == "succeeded"
    for secret in ("hunter2", "bWU6aHVudGVy", "en+12", "en%2B12", "98765432", "typed-in-key"):
        assert secret not in made.text
    monkeypatch.delenv("TREADLE_CREDENTIAL_API")
    assert made.differences() == ""


def test_a_stream_replays_between_other_steps(recorded, server):
    server.routes["/n"] = lambda request: request.query["n"][0]
    agent = """
agents:
  six:
    name: Six
    nodes: {all: {block: data.value, with: {value: [1, 2, 3, 4, 5, 6]}}}
    outputs: {item: [all.value.0, all.value.1, all.value.2, all.value.3, all.value.4, all.value.5]}
nodes:
  each: {block: flow.agent, agent: six}
  get: {block: http.request, with: {url: URL/n}, links: {query.n: each.item}}
outputs:
  mixed: [get.body, each.item]
"""
    made = recorded(agent)
    assert (len(made.run.outputs["mixed"]), made.differences()) == (12, "")


def test_dry_and_pinned_runs_become_tests_too(recorded, report, server, monkeypatch):
    ScriptedModel(server, monkeypatch, "Another poem.")
    made = recorded(REPORT, {"city": "Lima"}, dry_run=True, pins={"weather": report.run.id})
    assert made.differences() == ""
    assert "its body changed" in made.differences(("general", "random"))


def test_looser_expectations_replace_exact_ones(report):
    exact = "poem: ['Four degrees, a gentle breeze.']"
    assert exact in report.text
    original = report.text
    report.text = original.replace(exact, "poem: {contains: breeze, regex: '^Four', schema: {type: string}}")
    assert report.differences() == ""
    report.text = original.replace(exact, "poem: {contains: storm}")
    assert "Output 'poem': The value does not contain" in report.differences()
    report.text = original.replace(exact, "poem: {judge: It rhymes.}")
    assert "--update" in report.differences()


def test_an_agent_that_needs_another_input_fails_its_test(report):
    assert "do not suit the agent" in report.differences(("inputs:\n", "inputs:\n  unit: {type: string}\n"))


def test_a_run_that_waits_cannot_be_recorded(recorded):
    with pytest.raises(Conflict, match="is waiting"):
        recorded("nodes:\n  ask: {block: flow.review, with: {value: 1}}\n")


@pytest.mark.parametrize("name", ["Roll #2", "rolls[0].first", "100%23"])
def test_a_name_is_not_taken_for_a_firing_or_an_item(recorded, name):
    made = recorded(f"nodes:\n  '{name}': {{block: random.number}}\noutputs:\n  it: '[\"{name}\"].result'\n")
    assert [made.differences(), made.differences((name, "roll"))] == ["", ""]


def test_a_changed_default_is_caught_unless_the_run_gave_that_input(recorded, server):
    server.routes["/post"] = ""
    agent = """
inputs: {to: {type: string, default: staff}}
nodes:
  send: {block: http.request, with: {url: URL/post, method: POST}, links: {json.to: inputs.to}}
"""
    made = recorded(agent)
    assert made.differences() == ""
    assert "its body changed" in made.differences(("staff", "everyone"))
    assert recorded(agent, {"to": "me"}).differences(("staff", "everyone")) == ""


def test_another_credential_or_none_is_caught(recorded, server, monkeypatch):
    monkeypatch.setenv("TREADLE_CREDENTIAL_SANDBOX", "sandbox-key")
    server.routes["/post"] = ""
    made = recorded(WRITE.replace("POST}", "POST}, credential: sandbox"), then=approve_all, review_writes=True)
    assert made.differences() == ""
    for edit in ("credential: live", "idempotent: false"):
        assert "its credential changed" in made.differences(("credential: sandbox", edit))


@pytest.mark.parametrize("is_bound", [False, True])
def test_an_optional_credential_is_there_if_it_was(recorded, server, monkeypatch, is_bound):
    if is_bound:
        monkeypatch.setenv("TREADLE_CREDENTIAL_API", "some-key")
    server.routes["/post"] = ""
    node = "{block: autogpt.web_request, credential: api, with: {url: URL/post, credentials_optional: true}}"
    made = recorded(f"dialect: autogpt\nnodes:\n  send: {node}\n")
    assert (len(server.received), made.differences()) == (is_bound, "")
