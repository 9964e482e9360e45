import asyncio
import base64
import json
import os
import socket
import threading

import pytest

from tests.models.wire import INPUT_TOKENS, KEY, REASONING_TOKENS, VISIBLE_TOKENS, WIRES, complete
from tests.support.model import Completion, completion_answer, error_answer
from tests.support.server import HANG_UP, Answer
from treadle.sdk import BlockError, NoReply, Prompt, Refused, Reply
from treadle.sdk.files import make_handle
from treadle.services.models import ModelService

each_provider = pytest.mark.parametrize("wire", WIRES, ids=lambda wire: wire.model.partition(":")[0])
streamed_or_not = pytest.mark.parametrize("on_text", [None, lambda piece: None], ids=["whole", "streamed"])

PERSON = {"type": "object", "properties": {"surname": {"type": "string"}, "age": {"type": "integer"}}}
HELLO = Prompt([{"role": "user", "content": "Hi"}], model="compatible:test", max_tokens=50)


@each_provider
@pytest.mark.filterwarnings("ignore:Sampling parameters")
def test_a_call_carries_the_key_the_limit_and_the_conversation(wire, server):
    history = [{"role": "user", "content": "First"}, {"role": "assistant", "content": "Second"}]
    reply = complete(
        wire.say(server, "Hello there"), wire.model, "Third", history=history, system="Zeroth", temperature=0.5
    )
    assert reply == Reply("Hello there", False, INPUT_TOKENS, VISIBLE_TOKENS + REASONING_TOKENS)
    [sent] = server.received
    body = sent.body.decode()
    assert sent.headers[wire.key_header].removeprefix("Bearer ") == KEY
    assert sent.json.get("generationConfig", sent.json)[wire.limit] == 500
    assert body.index("First") < body.index("Second") < body.index("Third")
    assert body.count("Zeroth") == 1


@each_provider
def test_a_stream_gives_pieces_and_the_same_reply(wire, server):
    pieces = []
    reply = complete(wire.say(server, "Hello there"), wire.model, on_text=pieces.append)
    assert reply == Reply("Hello there", False, INPUT_TOKENS, VISIBLE_TOKENS + REASONING_TOKENS)
    assert "".join(pieces) == "Hello there"
    assert len(pieces) > 1


@each_provider
@streamed_or_not
def test_a_reply_cut_short_says_so(wire, server, on_text):
    assert complete(wire.say(server, "Hello th", cut=True), wire.model, on_text=on_text, max_tokens=60_000).cut_short


@each_provider
@streamed_or_not
def test_reasoning_goes_and_tags_in_the_answer_stay(wire, server, on_text):
    answer = '{"note": "a <think>b</think> c"}'
    assert complete(wire.say(server, f"<think>Well.</think>\n{answer}"), wire.model, on_text=on_text).text == answer


@each_provider
def test_a_stream_that_breaks_off_is_no_reply(wire, server):
    def first_part(received):
        answer = wire.answer(received, "Hello there", False)
        events = list(answer.body)
        answer.body = iter(events[: 1 + next(at for at, event in enumerate(events) if b"Hel" in event)])
        return answer

    with pytest.raises(NoReply, match="broke off"):
        complete(wire.route(server, first_part), wire.model, on_text=lambda piece: None)


@each_provider
def test_an_image_is_sent_with_its_type(wire, server):
    model = "groq:meta-llama/llama-4-scout-17b-16e-instruct" if wire.model.startswith("groq") else wire.model
    content = b"\x89PNG pixels"
    complete(wire.say(server, "A cat"), model, images={make_handle("0" * 64, "Cat.PNG"): content})
    assert base64.b64encode(content) in server.received[0].body
    assert b"image/png" in server.received[0].body


@each_provider
def test_a_schema_is_passed_on_unchanged_for_the_caller(wire, server):
    before = json.dumps(PERSON)
    complete(wire.say(server, "{}"), wire.model, schema=PERSON)
    [sent] = server.received
    assert sent.body.count(b'"surname":') == 1
    assert json.dumps(PERSON) == before


@pytest.mark.parametrize("schema", [{"type": "array"}, {"type": "object", "properties": {"any": {"type": "object"}}}])
def test_a_schema_that_strict_modes_would_distort_is_not_sent(server, schema):
    complete(WIRES[1].say(server, "{}"), WIRES[1].model, schema=schema)
    assert "output_config" not in server.received[0].json


@each_provider
@pytest.mark.parametrize(("status", "permanent"), [(400, True), (401, True), (408, False), (429, False), (500, False)])
def test_an_error_status_is_refused_once_without_the_key(wire, server, status, permanent):
    env = wire.route(server, wire.error(status, f"Trouble with {KEY}", {"retry-after": "1.5"}))
    with pytest.raises(Refused, match=rf"answered {status}: Trouble with \[key\]") as raised:
        complete(env, wire.model)
    assert (raised.value.permanent, raised.value.retry_after) == (permanent, 1.5)
    assert len(server.received) == 1


@each_provider
@streamed_or_not
def test_a_dropped_connection_may_have_been_paid_for(wire, server, on_text):
    with pytest.raises(NoReply) as raised:
        complete(wire.route(server, HANG_UP), wire.model, on_text=on_text)
    assert not raised.value.permanent
    assert len(server.received) == 1


@each_provider
def test_no_connection_costs_nothing(wire):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(Refused, match=r"cannot be reached at 127\.0\.0\.1") as raised:
            complete(wire.env(f"http://127.0.0.1:{not_listening.getsockname()[1]}"), wire.model)
    assert not raised.value.permanent


@each_provider
@streamed_or_not
@pytest.mark.parametrize("body", ["<html>Sign in</html>", {}, {"choices": []}], ids=["html", "empty", "no choice"])
def test_a_page_in_place_of_a_reply_is_an_error(wire, server, on_text, body):
    with pytest.raises(BlockError, match=wire.model):
        complete(wire.route(server, Answer(body)), wire.model, on_text=on_text)


def test_exhausted_quota_is_permanent(server):
    env = WIRES[0].route(server, error_answer(429, "You exceeded your current quota", "insufficient_quota"))
    with pytest.raises(Refused, match="out of credit") as raised:
        complete(env, WIRES[0].model)
    assert raised.value.permanent


def test_a_filtered_reply_is_an_error(model):
    model.reply = Completion("Here is how to", "content_filter")
    with pytest.raises(BlockError, match="declined to answer"):
        complete(os.environ, "compatible:test")


def test_a_node_s_key_wins_and_no_other_provider_s_key_is_sent(model, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    complete(os.environ, "compatible:test")
    complete({**os.environ, "TREADLE_COMPATIBLE_API_KEY": "shared"}, "compatible:test", api_key="mine\n")
    assert [each.headers["authorization"] for each in server.received] == ["Bearer none", "Bearer mine"]


def test_a_plain_server_needs_no_schema_streaming_or_usage(model):
    def plain(request):
        if extra := request.keys() & {"response_format", "stream_options", "max_completion_tokens"}:
            return error_answer(400, f"Unknown parameter: {min(extra)}")
        return completion_answer(request, Completion("{}"), report_usage=False)

    model.reply = plain
    assert complete(os.environ, "compatible:test", schema=PERSON, on_text=lambda piece: None) == Reply(
        "{}", False, 0, 0
    )
    assert len(model.requests) == 3


def test_a_plain_server_may_leave_out_what_does_not_matter(model):
    usage = {"prompt_tokens": 3, "completion_tokens": 2}
    model.reply = Answer({"choices": [{"message": {"content": "Hi"}}], "usage": usage})
    assert complete(os.environ, "compatible:test") == Reply("Hi", False, 3, 2)


@streamed_or_not
def test_reasoning_tokens_reported_apart_are_counted(model, on_text):
    def apart(request):
        answer = completion_answer(request, Completion("Hi", input_tokens=3, output_tokens=2))
        body = b"".join(answer.body) if request["stream"] else json.dumps(answer.body).encode()
        total = b'"total_tokens": 45, "completion_tokens_details": {"reasoning_tokens": 40}'
        return Answer(
            body.replace(b'"total_tokens": 5', total), headers=answer.headers or {"content-type": "application/json"}
        )

    model.reply = apart
    assert complete(os.environ, "compatible:test", on_text=on_text).output_tokens == 42


def test_a_file_that_is_no_image_is_refused_unsent(model):
    with pytest.raises(Refused, match=r"notes\.txt is not named as a PNG"):
        complete(os.environ, "compatible:test", images={make_handle("0" * 64, "notes.txt"): b"x"})
    assert not model.requests


def test_many_calls_are_in_flight_at_once_on_one_loop_after_another(model):
    service, calls = ModelService(os.environ), 120
    together = threading.Barrier(calls, timeout=60)
    model.reply = lambda request: str(together.wait())

    async def crowd():
        replies = await asyncio.gather(
            *(service.complete(HELLO, images={}, api_key=None, on_text=None) for _ in range(calls))
        )
        await service.aclose()
        return {int(each.text) for each in replies}

    assert asyncio.run(crowd()) == asyncio.run(crowd()) == set(range(calls))
