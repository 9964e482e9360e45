import base64
import json
import random

import pytest

import treadle
from tests.support.server import Answer
from treadle.engine.secrets import Mask

SECRET = "sk-live/9f8e+7d6c 5b4a&3210"


def everything_stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def assert_hidden(home, *shown):
    for text in (everything_stored(home).decode("latin-1"), *map(str, shown)):
        assert "9f8e" + "+7d6c" not in text
        assert "9f8e%2B7d6c" not in text


def test_a_secret_input_works_across_a_restart_and_is_stored_and_shown_nowhere(cli, agent_file, server, home):
    server.routes["/"] = lambda request: Answer(f"bad key {request.headers['x-key']} {request.query}", 401)
    path = agent_file(f"""
        inputs: {{key: {{type: string, secret: true}}}}
        nodes:
          header: {{block: text.template, with: {{template: "Key {{{{ key }}}}"}}, links: {{values.key: inputs.key}}}}
          call:
            block: http.request
            review: true
            with: {{url: "{server.url}", method: POST}}
            links: {{headers.x-key: header.text, query.key: inputs.key}}
        outputs: {{header: header.text}}
    """)
    waiting = cli("run", path, "-i", f"key={SECRET}", "--id", "hush", "--json")
    treadle.approve(waiting.json["reviews"][0]["id"])
    ended = cli("resume", "hush")
    [request] = server.received
    assert (request.headers["x-key"], request.query["key"]) == (f"Key {SECRET}", [SECRET])
    assert "bad key Key [secret:inputs/key]" in ended.err
    assert_hidden(home, waiting, ended, cli("runs", "show", "hush", "--json"))


@pytest.mark.parametrize(
    ("options", "header", "expected"),
    [
        ([], "authorization", f"Bearer {SECRET}"),
        (["--user", "me"], "authorization", "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()),
        (["--header", "X-Key", "--host", "127.0.0.1"], "x-key", SECRET),
    ],
)
def test_each_kind_of_credential_is_sent_and_never_stored_in_the_clear(
    cli, run_block, server, home, options, header, expected
):
    assert cli("credentials", "add", "shop", *options, stdin=f"{SECRET}\n").code == 0
    server.routes["/"] = lambda request: {"echo": request.headers[header]}
    record = run_block("http.request", "body", {"credential": "shop"}, url=server.url)
    assert server.received[0].headers[header] == expected
    assert "[secret:credentials/shop/" in record.outputs["body"][0]["echo"]
    assert expected.split()[-1].encode() not in everything_stored(home)
    assert_hidden(home, record, cli("credentials", "list"))


def test_a_missing_credential_is_named_before_the_run(cli, run_block, server, monkeypatch):
    server.routes["/"] = {}
    with pytest.raises(treadle.InputError, match="TREADLE_CREDENTIAL_MY_SHOP"):
        run_block("http.request", "body", {"credential": "my-shop"}, url=server.url)
    monkeypatch.setenv(
        "TREADLE_CREDENTIAL_MY_SHOP", json.dumps({"header": "X-Key", "secret": "s3cret", "hosts": ["a.test"]})
    )
    assert "a.test" in run_block("http.request", "body", {"credential": "my-shop"}, url=server.url).error
    assert server.received == []
    monkeypatch.setenv("TREADLE_CREDENTIAL_MY_SHOP", "s3cret")
    run_block("http.request", "body", {"credential": "my-shop"}, url=server.url)
    assert server.received[0].headers["authorization"] == "Bearer s3cret"


def test_a_credential_can_be_removed_and_needs_its_key(cli, run_block, home):
    cli("credentials", "add", "shop", stdin="s3cret")
    assert (home / "secret.key").stat().st_mode & 0o077 == 0
    (home / "secret.key").unlink()
    with pytest.raises(treadle.InputError, match="encrypted with another key"):
        run_block("data.value", "value", {"credential": "shop"}, value=1)
    assert "Did you mean 'shop'" in cli("credentials", "remove", "shpo").err
    assert cli("credentials", "remove", "shop").code == 0
    assert cli("credentials", "list", "--json").json == {"items": []}


def test_masking_is_reversible_and_text_cannot_ask_for_a_secret():
    mask = Mask({"a": "ab", "b": "secret", "pin": 1234, "odd]": "]", "long": SECRET})
    pieces = [
        "ab",
        "AB",
        "secret",
        "[secret:",
        "[secret:a]",
        "[secret:]",
        "[secret:pin:number]",
        "]",
        "1234",
        SECRET,
        " ",
    ]
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 5)))
        value = {text: [text, 1234, 12345, True, None]}
        assert mask.decode(mask.encode(value)) == value
        assert SECRET.encode() not in mask.encode(value)


def test_a_secret_that_a_message_cut_short_is_masked_too():
    assert Mask({"key": SECRET}).message(f'not "{SECRET[:15]}…') == 'not "[secret:key]'


def test_an_answer_a_url_and_a_binary_echo_leak_nothing(run, server, home):
    secret = "p@ss w0rd!Zq9"
    server.routes["/"] = Answer(b"\xff" + secret.encode(), headers={"content-type": "text/plain"})
    agent = f"""
        inputs: {{key: {{secret: true}}}}
        nodes:
          ask: {{block: flow.review, links: {{value: inputs.key}}}}
          url: {{block: text.template, with: {{template: "{server.url}/?k={{{{ k }}}}"}}, links: {{values.k: ask.approved}}}}
          get: {{block: http.request, links: {{url: url.text}}}}
    """
    [review] = run(agent, {"key": secret}, id="hush").reviews
    treadle.approve(review.id, value=f"{review.value}-{secret}", note=secret)
    assert treadle.resume("hush").status == "succeeded"
    assert server.received[0].query == {"k": [f"{secret}-{secret}"]}
    assert b"w0rd" not in everything_stored(home)
    assert base64.b64encode(b"\xff" + secret.encode()) not in everything_stored(home)


def test_state_works_beside_a_short_secret_and_refuses_to_keep_one(run):
    agent = """
        inputs: {key: {secret: true}, kept: {}}
        nodes: {keep: {block: state.set, with: {key: name}, links: {value: inputs.kept}}}
        outputs: {name: keep.value}
    """
    assert run(agent, {"key": "a", "kept": 1}).outputs == {"name": [1]}
    assert "state cannot keep one" in run(agent, {"key": "a", "kept": "a"}).error
