import json
import zipfile

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.cli import wait_until
from tests.support.model import Completion, completion_answer
from tests.support.served import Served, ok
from tests.support.server import Answer, StandIn
from treadle.platform.backups import write_backup

SCRAPE_TOKEN = "a-token-for-prometheus"


@pytest.fixture(scope="module")
def outside():
    """The collector, the model and the shop."""
    with StandIn() as stand_in:
        stand_in.routes["/v1/traces"] = b""
        reply = Completion("Hello.", input_tokens=1000, output_tokens=500)
        stand_in.routes["/v1/chat/completions"] = lambda request: completion_answer(request.json, reply)
        yield stand_in


@pytest.fixture(scope="module")
def watched(outside, tmp_path_factory):
    env = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": outside.url,
        "OTEL_BSP_SCHEDULE_DELAY": "50",
        "TREADLE_METRICS_TOKEN": SCRAPE_TOKEN,
        "TREADLE_LOG_LEVEL": "DEBUG",
        "TREADLE_COMPATIBLE_URL": f"{outside.url}/v1",
        "TREADLE_MODEL": "compatible:test",
        "TREADLE_PRICES": '{"compatible:test": {"input": 1, "output": 4}}',
    }
    with Served(tmp_path_factory.mktemp("watched"), env=env) as started:
        started.user(admin=True)
        yield started


def run_agent(api, nodes, outputs, inputs=None, declared=None):
    agent = {"treadle": 1, "name": "Watched", "inputs": declared or {}, "nodes": nodes, "outputs": outputs}
    agent_id = ok(api.post("/agents", json=agent))["id"]
    return ok(api.post(f"/agents/{agent_id}/runs?wait=100", json={"inputs": inputs or {}}))


def scrape(watched):
    response = watched.client(SCRAPE_TOKEN).get(f"{watched.url}/metrics")
    assert response.status_code == 200
    samples = (sample for family in text_string_to_metric_families(response.text) for sample in family.samples)
    return {" ".join([each.name, *each.labels.values()]): each.value for each in samples}


def spans_of(outside, run):
    """By name, once the run's own span has come."""

    def arrived():
        requests = (ExportTraceServiceRequest.FromString(each.body) for each in outside.sent_to("/v1/traces"))
        scopes = (scope for request in requests for each in request.resource_spans for scope in each.scope_spans)
        found = {span.name: span for scope in scopes for span in scope.spans if run["id"] in str(span.attributes)}
        return "run" in found and found

    return wait_until(arrived)


def events_in_log(watched, run):
    lines = [json.loads(line) for line in watched.log.splitlines() if line.startswith("{") and line.endswith("}")]
    return [line for line in lines if line.get("run") == run["id"]]


def test_metrics_need_an_admin_or_the_scrape_token(watched):
    clients = [
        watched.client(),
        watched.client("wrong"),
        watched.user(),
        watched.user(admin=True),
        watched.client(SCRAPE_TOKEN),
    ]
    assert [each.get(f"{watched.url}/metrics").status_code for each in clients] == [401, 401, 403, 200, 200]
    assert clients[-1].get("/runs").status_code == 401


def test_with_no_scrape_token_an_empty_one_does_not_pass(served):
    assert served.client().get(f"{served.url}/metrics", headers={"Authorization": "Bearer"}).status_code == 401
    assert "treadle_database_up 1.0" in served.first_admin.get(f"{served.url}/metrics").text


def test_a_run_is_counted_traced_and_logged(watched, outside):
    api, before = watched.user(), scrape(watched)
    nodes = {
        "ask": {"block": "ai.text", "with": {"prompt": "A private question"}},
        "divide": {"block": "math.calculate", "with": {"operation": "divide", "a": 1, "b": 0}},
    }
    run = run_agent(api, nodes, {"text": "ask.text", "why": "divide.error"})
    wait_until(lambda: len(events_in_log(watched, run)) == 2)
    started, ended = events_in_log(watched, run)
    assert (started["event"], ended["event"], ended["status"], ended["cost_usd"]) == (
        "run.started",
        "run.ended",
        "succeeded",
        0.003,
    )

    spans = spans_of(outside, run)
    assert {name: span.status.code for name, span in spans.items()} == {"run": 0, "step ask": 0, "step divide": 2}
    whole, ask = spans["run"], spans["step ask"]
    assert (ask.trace_id, ask.parent_span_id) == (whole.trace_id, whole.span_id)
    assert whole.start_time_unix_nano <= ask.start_time_unix_nano < ask.end_time_unix_nano <= whole.end_time_unix_nano
    assert "private" not in f"{spans}{watched.log}"

    run_agent(api, {"ask": {"block": "flow.review", "with": {"value": 1}}}, {"value": "ask.approved"})
    grown = {name: value - before.get(name, 0) for name, value in scrape(watched).items()}
    expected = {
        "treadle_runs_ended_total succeeded": 1,
        "treadle_run_duration_seconds_count succeeded": 1,
        "treadle_steps_total succeeded": 1,
        "treadle_steps_total handled": 1,
        "treadle_model_tokens_total input compatible": 1000,
        "treadle_model_tokens_total output compatible": 500,
        "treadle_cost_dollars_total": pytest.approx(0.003),
        "treadle_runs waiting": 1,
        "treadle_runs queued": 0,
        "treadle_reviews_pending": 1,
    }
    assert {name: grown[name] for name in expected} == expected


def test_a_secret_that_a_server_echoes_appears_nowhere(watched, outside, tmp_path):
    api, credential, secret_input = watched.user(), "credential-0123456789", "input-9876543210"
    outside.routes["/shop"] = lambda request: Answer(
        f"No such key: {request.headers['authorization']} {request.query}", 401
    )
    ok(api.put("/credentials/shop", json={"secret": credential}))
    nodes = {
        "url": {"block": "text.template", "with": {"template": f"{outside.url}/shop?key={{{{ key }}}}"}, "links": {"values.key": "inputs.key"}},
        "read": {"block": "http.request", "credential": "shop", "links": {"url": "url.text"}},
        "write": {"block": "http.request", "credential": "shop", "with": {"method": "POST"}, "links": {"url": "url.text"}},
    }  # fmt: skip
    declared = {"key": {"type": "string", "secret": True}}
    run = run_agent(api, nodes, {"handled": "read.error", "body": "write.body"}, {"key": secret_input}, declared)
    assert (run["status"], "No such key: Bearer [secret:" in run["error"]) == ("failed", True)
    assert [(each.headers["authorization"], each.query) for each in outside.sent_to("/shop")] == [
        (f"Bearer {credential}", {"key": [secret_input]})
    ] * 2

    assert spans_of(outside, run)["step write"].status.code == 2
    wait_until(lambda: len(events_in_log(watched, run)) == 2)
    write_backup(watched.home, tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        backup = b"".join(map(archive.read, archive.namelist()))
    agent = ok(api.get("/agents"))["items"][0]["id"]
    with_the_echo = {
        "backup": backup,
        "journal": b"".join(each.read_bytes() for each in watched.folder.glob("treadle.db*")),
        **{path: api.get(f"/runs/{run['id']}{path}").content for path in ("", "/steps", "/events")},
    }
    assert [name for name, content in with_the_echo.items() if b"No such key" not in content] == []
    places = with_the_echo | {
        "log": watched.log.encode(),
        "traces": b"".join(each.body for each in outside.sent_to("/v1/traces")),
        "metrics": str(scrape(watched)).encode(),
        "export": api.get(f"/agents/{agent}/export").raise_for_status().content,
    }
    for secret in (credential, secret_input, api.key):
        assert [name for name, content in places.items() if secret.encode() in content] == []
