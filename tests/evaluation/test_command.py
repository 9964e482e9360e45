import json
import signal
import threading

import pytest

from tests.support.cli import finish, wait_until
from tests.support.model import Completion, ScriptedModel, text_of
from treadle.platform.home import LOCAL_USER, Home
from treadle.platform.library import Library

ASKS = """
inputs: {country: {type: string}}
nodes:
  ask: {block: ai.text, with: {max_tokens: 20}, links: {prompt: inputs.country}}
outputs: {answer: ask.text}
"""
CAPITALS = {"Norway": "Oslo", "Peru": "Lima", "Chad": "N'Djamena"}


def prompt_of(request):
    return text_of(request["messages"][-1])


def prices(monkeypatch, **dollars_for_an_output_token):
    table = {
        f"compatible:{name}": {"input": 0, "output": each * 1e6} for name, each in dollars_for_an_output_token.items()
    }
    monkeypatch.setenv("TREADLE_PRICES", json.dumps(table))


def statuses(report):
    return [[trial and trial["status"] for trial in case["trials"]] for case in report["cases"]]


@pytest.fixture
def cases(tmp_path):
    def write(text):
        (tmp_path / "cases.csv").write_text(text, encoding="utf-8")
        return "--cases", tmp_path / "cases.csv"

    return write


def test_two_models_side_by_side(cli, agent_file, cases, server, monkeypatch):
    def reply(request):
        return Completion(CAPITALS[prompt_of(request)] if request["model"] == "big" else "Oslo", output_tokens=2)

    ScriptedModel(server, monkeypatch, reply)
    prices(monkeypatch, big=0.05, small=0.01)
    command = ["eval", agent_file(ASKS), *cases("country,answer\nNorway,Oslo\nPeru,Lima\n")]
    command += ["--model", "compatible:big", "--model", "compatible:small"]
    done = cli(*command)
    lines = [" ".join(line.split()) for line in done.out.splitlines()]
    assert done.code == 1
    assert {"Case 2: Peru", 'answer: The value is "Oslo", not "Lima".'} < set(lines)
    assert {"Passed 2/2 (100%) 1/2 (50%)", "Against A +0 -1", "Cost $0.20 $0.04"} < set(lines)
    assert "Case 1" not in done.out

    done = cli(*command, "--json", "--min-pass", 50, "--concurrency", 4)
    assert (done.code, statuses(done.json)) == (0, [["passed", "passed"], ["passed", "failed"]])
    assert [(each["pass_rate"], each["median_seconds"] > 0) for each in done.json["variants"]] == [
        (1, True),
        (0.5, True),
    ]
    assert cli("runs", "show", done.json["cases"][1]["trials"][1]["run_id"]).code == 0


def test_writes_are_held_reviews_approved_and_each_version_gets_its_own_inputs(
    cli, agent_file, cases, server, tmp_path
):
    sent = []
    server.routes["/send"] = sent.append
    old = f"""
    inputs: {{letter: {{type: string, format: file}}}}
    nodes:
      read: {{block: file.read, links: {{file: inputs.letter}}}}
      check: {{block: flow.review, links: {{value: read.text}}}}
      send: {{block: http.request, with: {{url: "{server.url}/send", method: POST}}, links: {{json: check.approved}}}}
    outputs: {{text: check.approved}}
    """
    new = "inputs: {draft: {type: string}}\nnodes: {}\noutputs: {text: inputs.draft}"
    (tmp_path / "letter.txt").write_text("Dear Sir")
    file = cases("letter,draft,text\nletter.txt,Hi,Dear Sir")
    done = cli("eval", agent_file(old), agent_file(new, "new.yaml"), *file, "--json")
    assert (statuses(done.json), sent) == ([["passed", "failed"]], [])


def test_a_version_in_the_library_beside_a_file(cli, agent_file, cases):
    file = agent_file("inputs: {n: {type: number}}\nnodes: {}\noutputs: {same: inputs.n}")
    saved = Library(Home(), LOCAL_USER).add(file.read_bytes())
    done = cli("eval", f"{saved.id}@1", file, *cases("n,same\n2,2.0"), "--json")
    assert (done.code, [each["version"] for each in done.json["variants"]]) == (0, [1, None])


def test_a_failed_run_or_no_ruling_never_passes_and_the_judge_is_not_the_variants_model(
    cli, agent_file, cases, server, monkeypatch
):
    answers = {"Norway": "good", "Peru": "bad", "Chad": "odd", "Mali": "", "Fiji": "WRONG"}
    rulings = {'"good"': '{"reason": "Yes.", "passed": true}', '"bad"': '{"reason": "Rude.", "passed": false}'}

    def reply(request):
        return rulings.get(prompt_of(request), "Hm.") if request["model"] == "judge" else answers[prompt_of(request)]

    model = ScriptedModel(server, monkeypatch, reply)
    file = cases("country,answer.judge,answer.regex\n" + "".join(f"{each},Is kind,^[a-z]*$\n" for each in answers))
    done = cli("eval", agent_file(ASKS), *file, "--model", "compatible:a", "--judge", "compatible:judge", "--json")
    assert (done.code, statuses(done.json)) == (1, [["passed"], ["failed"], ["error"], ["error"], ["failed"]])
    reasons = [" ".join(case["trials"][0]["reasons"]) for case in done.json["cases"]]
    for reason, cause in zip(reasons[1:], ["Rude.", "could not rule", "The run failed", "does not match"], strict=True):
        assert cause in reason
    assert '"WRONG"' not in map(prompt_of, model.requests)
    assert [(each["pass_rate"], each["priced"]) for each in done.json["variants"]] == [(0.2, False)]


@pytest.mark.parametrize(
    ("budget", "agent", "passed"),
    [(0.95, ASKS, 2), (1.1, ASKS, 2), (0.95, ASKS.replace("answer: ask.text", "answer: [ask.text, ask.error]"), 2)],
    ids=["in a case", "in a ruling", "handled by the agent"],
)
def test_one_budget_covers_every_run_and_the_judge(cli, agent_file, cases, server, monkeypatch, budget, agent, passed):
    model = ScriptedModel(server, monkeypatch, Completion('{"reason": "Yes.", "passed": true}', output_tokens=20))
    prices(monkeypatch, test=0.01)
    file = cases("country,answer.judge\n" + "Peru,Is kind\n" * 5)
    done = cli("eval", agent_file(agent), *file, "--budget", budget, "--concurrency", 5, "--min-pass", 0, "--json")
    [result] = done.json["variants"]
    assert (done.code, done.json["status"]) == (3, "out_of_budget")
    assert statuses(done.json) == [["passed"]] * passed + [["stopped"], [None], [None]]
    assert result["cost_usd"] + result["judge_cost_usd"] == pytest.approx(len(model.requests) * 0.2)
    assert len(model.requests) * 0.2 <= budget


@pytest.mark.parametrize(
    ("options", "last_case", "cause"),
    [
        ([], '{"answer": "a"}', "Case 2: Input 'country' is required"),
        (["--model", "compatible:test", "--model", "openai:gpt-5.4-mini"], '{"country": "a"}', "OPENAI_API_KEY"),
        (["--budget", 1, "--judge", "compatible:other"], '{"country": "a", "answer.judge": "b"}', "price of"),
    ],
)
def test_a_fault_anywhere_is_found_before_the_first_call(
    cli, agent_file, cases, server, monkeypatch, options, last_case, cause
):
    model = ScriptedModel(server, monkeypatch)
    prices(monkeypatch, test=0.01)
    done = cli("eval", agent_file(ASKS), *cases('{"country": "Peru"}\n' + last_case), *options, "--json")
    assert (done.code, model.requests) == (2, [])
    assert cause in done.json["error"]


def test_ctrl_c_cancels_the_run_and_reports_what_was_done(cli, agent_file, cases, server, monkeypatch):
    release = threading.Event()
    model = ScriptedModel(server, monkeypatch, ["Oslo", lambda _: release.wait(100) and "Late"])
    process = cli.start("eval", agent_file(ASKS), *cases("country\nNorway\nPeru\nChad"), "--json")
    wait_until(lambda: len(model.requests) == 2)
    process.send_signal(signal.SIGINT)
    done = finish(process)
    release.set()
    assert (done.code, statuses(done.json)) == (130, [["passed"], ["stopped"], [None]])
