import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

import treadle
from tests.autogpt.exports import one_block, warned
from tests.support.cli import finish, wait_until
from tests.support.server import HANG_UP, Answer

PINS = "response client_error server_error error"


@pytest.fixture
def send(server, run_export):
    def send_one(answer="ok", pins=PINS, block="SendWebRequest", **stored):
        server.routes["/x"] = answer
        return run_export(one_block(block, pins, url=f"{server.url}/x", **stored))

    return send_one


@pytest.mark.parametrize(
    ("answer", "outputs"),
    [
        (Answer({"a": 1}, 201), {"response": [{"a": 1}]}),
        (Answer('{"a": 1}'), {"response": ['{"a": 1}']}),
        (Answer({"why": "x" * 900}, 404), {"client_error": [{"why": "x" * 900}]}),
        (Answer("down", 503), {"server_error": ["down"]}),
        (Answer("", 304), {"server_error": [""]}),
    ],
)
def test_the_status_picks_the_pin(answer, outputs, send, server):
    record = send(answer)
    assert (record.status, record.outputs, len(server.received)) == ("succeeded", outputs, 1)


@pytest.mark.parametrize("pins", ["response", "response error"])
@pytest.mark.parametrize("status", [401, 500])
def test_a_bad_status_on_an_unlinked_pin_is_an_unlinked_error(pins, status, send):
    record = send(Answer("nope", status), pins)
    assert (record.status, record.outputs) == ("failed", {})
    assert "nope" in record.error
    assert warned(record, "Node 'it'", str(status))


def test_a_private_address_is_refused(send, server, monkeypatch):
    monkeypatch.delenv("TREADLE_ALLOW_HOSTS")
    assert "TREADLE_ALLOW_HOSTS" in send().outputs["error"][0]
    assert server.received == []


def test_a_write_with_no_answer_waits_for_a_person(send, server):
    record = send(HANG_UP)
    assert (record.status, record.reviews[0].kind, len(server.received)) == ("waiting", "unknown_outcome", 1)


@pytest.mark.parametrize(
    ("stored", "kind", "body"),
    [
        ({"body": {"a": 1}}, "application/json", b'{"a":1}'),
        ({"body": '{"a": 1}'}, "application/json", b'{"a":1}'),
        ({"body": "[1]"}, "application/json", b"[1]"),
        ({"body": "plain é"}, "text/plain; charset=utf-8", "plain é".encode()),
        ({"body": {"a": "b c"}, "json_format": False}, "application/x-www-form-urlencoded", b"a=b+c"),
        ({"body": "<a/>", "headers": {"Content-Type": "text/xml"}}, "text/xml", b"<a/>"),
        ({"method": "GET"}, None, b""),
    ],
)
def test_bodies(stored, kind, body, send, server):
    send(**stored)
    [sent] = server.received
    assert (sent.headers.get("content-type"), sent.body) == (kind, body)


def test_files_go_as_the_same_multipart_request_when_the_step_starts_again(server, run_export):
    server.routes |= {"/a.txt": "content", "/x": "ok"}
    stored = {"url": f"{server.url}/x", "files": [f"{server.url}/a.txt"], "files_name": "up", "body": {"n": 1}}
    assert "json_format" in run_export(one_block("SendWebRequest", PINS, **stored)).outputs["error"][0]
    record = run_export(one_block("SendWebRequest", PINS, **stored, json_format=False), review_writes=True)
    treadle.approve(record.reviews[0].id)
    assert treadle.resume(record.id).outputs == {"response": ["ok"]}
    [sent] = server.sent_to("/x")
    assert b'name="up"; filename="a.txt"\r\nContent-Type: text/plain\r\n\r\ncontent' in sent.body
    assert b'name="n"\r\n\r\n1\r\n' in sent.body


@pytest.mark.parametrize(
    ("host", "headers", "expected"),
    [("127.0.0.1", {}, "stored"), ("127.0.0.1", {"x-key": "own"}, "own"), ("api.example.com", {}, None)],
)
def test_a_credential_goes_only_to_its_host_and_the_nodes_header_wins(
    host, headers, expected, send, server, monkeypatch
):
    with pytest.raises(treadle.InputError, match="credential 'http_127_0_0_1'"):
        send(block="SendAuthenticatedWebRequest")
    credential = {"header": "X-Key", "secret": "stored", "hosts": [host]}
    monkeypatch.setenv("TREADLE_CREDENTIAL_HTTP_127_0_0_1", json.dumps(credential))
    assert send(block="SendAuthenticatedWebRequest", headers=headers).outputs == {"response": ["ok"]}
    assert server.received[0].headers.get("x-key") == expected


def test_a_node_without_its_optional_credential_is_skipped(server, run_export):
    data = one_block("SendAuthenticatedWebRequest", PINS, url=server.url)
    data["nodes"][0]["metadata"]["credentials_optional"] = True
    record = run_export(data)
    assert (record.status, record.outputs, server.received) == ("succeeded", {}, [])
    assert warned(record, "Node 'it'", "skipped")


def test_a_feed_gives_its_recent_entries(server, run_export):
    now = datetime.now(UTC).replace(microsecond=0)
    items = "".join(
        f"<item><title>{title}</title><link>{server.url}/{title}</link><description>&lt;b&gt;x&lt;/b&gt;</description>"
        f"<author>Kim</author><category>news</category><pubDate>{format_datetime(moment)}</pubDate></item>"
        for title, moment in (("new", now), ("old", now - timedelta(days=2)))
    )
    server.routes["/feed"] = f'<rss version="2.0"><channel>{items}</channel></rss>'
    stored = {"polling_rate": 600, "run_continuously": False}
    entry = {"title": "new", "link": f"{server.url}/new", "description": "<b>x</b>", "pub_date": now.isoformat()}
    entry |= {"author": "Kim", "categories": ["news"]}
    record = run_export(one_block("ReadRSSFeed", "entry entries", rss_url=f"{server.url}/feed", **stored))
    assert record.outputs == {"entry": [entry], "entries": [[entry]]}
    record = run_export(one_block("ReadRSSFeed", "entries", rss_url=f"{server.url}/gone", **stored))
    assert record.outputs == {"entries": [[]]}
    assert warned(record, "Node 'it'", "404")


def test_a_feed_is_polled_until_the_run_is_cancelled(server, save, cli):
    server.routes["/feed"] = '<rss version="2.0"><channel></channel></rss>'
    path = save(one_block("ReadRSSFeed", "entries", rss_url=f"{server.url}/feed", polling_rate=1))
    process = cli.start("run", path, "--id", "poll", "--json")
    wait_until(lambda: len(server.received) >= 2)
    treadle.cancel("poll")
    record = finish(process).json
    assert (record["status"], record["outputs"]["entries"][0]) == ("cancelled", [])
