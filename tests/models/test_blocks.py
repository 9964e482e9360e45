import pytest

from tests.support.model import Completion, error_answer, text_of
from treadle import limits
from treadle.blocks._asking import estimate_tokens

NOTE = {"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]}


def said(request):
    return [text_of(message) for message in request["messages"]]


def test_templates_are_rendered_once(model, run_block):
    record = run_block(
        "ai.text", "text", prompt="Say {{ a }}", system="Be {{ b }}", values={"a": "{{ b }}", "b": "brief"}
    )
    assert record.outputs == {"text": ["Hello."]}
    assert said(model.requests[0]) == ["Be brief", "Say {{ b }}"]


def test_a_prompt_without_values_is_not_a_template(model, run_block):
    assert run_block("ai.text", "text", prompt="What is {{ x }} {% if").status == "succeeded"
    assert said(model.requests[0]) == ["What is {{ x }} {% if"]


def test_an_image_input_reaches_the_model(model, run, tmp_path):
    (tmp_path / "cat.png").write_bytes(b"pixels")
    agent = {
        "inputs": {"photo": {"type": "string", "format": "file"}},
        "nodes": {"look": {"block": "ai.text", "with": {"prompt": "What?"}, "links": {"images.0": "inputs.photo"}}},
        "outputs": {"text": "look.text"},
    }
    assert run(agent, {"photo": tmp_path / "cat.png"}).status == "succeeded"
    assert model.requests[0]["messages"][0]["content"][0]["image_url"]["url"] == "data:image/png;base64,cGl4ZWxz"


@pytest.mark.parametrize(
    ("reply", "pins", "error"),
    [
        (Completion("Half a sen", "length"), {}, "cut short"),
        (Completion("<think>Let me", "length"), {"max_tokens": 50}, "before its answer began"),
        (" \n", {}, "empty"),
        ("<think>Only thoughts</think>", {}, "empty"),
    ],
)
def test_a_reply_that_is_not_whole_fails(model, run_block, reply, pins, error):
    model.reply = reply
    record = run_block("ai.text", "text", prompt="Go", **pins)
    assert record.status == "failed"
    assert error in str(record.error)


def test_a_reply_cut_at_the_node_s_own_limit_is_a_warning(model, run_block):
    model.reply = "One two three four"
    record = run_block("ai.text", "text", prompt="Count", max_tokens=2)
    assert (record.status, record.outputs) == ("succeeded", {"text": ["One two"]})
    assert "cut short" in str(record.warnings)


def test_rate_limits_are_waited_out_but_not_for_ever(model, run_block):
    busy = error_answer(429, "Slow down", "rate_limit_exceeded", {"retry-after": "0.01"})
    model.reply = [busy, busy, "Done"]
    assert run_block("ai.text", "text", prompt="Go").outputs == {"text": ["Done"]}
    model.reply = busy
    assert "429: Slow down" in str(run_block("ai.text", "text", prompt="Go").error)
    assert len(model.requests) < 15


def test_extract_corrects_the_model(model, run_block):
    model.reply = ['{"nope": 1}', '<think>{"note": "no"}</think>```json\n{"note": "```sh\\nls\\n```"}\n```']
    record = run_block("ai.extract", "result", prompt="Go", schema=NOTE)
    assert record.outputs == {"result": [{"note": "```sh\nls\n```"}]}
    assert "'note' is a required property" in said(model.requests[1])[-1]
    assert model.requests[0]["response_format"]["json_schema"]["schema"] == NOTE


def test_extract_takes_a_schema_that_is_not_an_object(model, run_block):
    model.reply = "[1, 2]"
    assert run_block("ai.extract", "result", prompt="Go", schema={"type": "array"}).outputs == {"result": [[1, 2]]}


@pytest.mark.parametrize(
    ("reply", "schema", "error", "calls"),
    [
        ("No.", NOTE, "holds no JSON", limits.MODEL_JSON_ATTEMPTS),
        (Completion('{"note": "a"}', "length"), NOTE, "cut short", 1),
        ("{}", {"type": "objct"}, "Did you mean 'object'", 0),
    ],
)
def test_extract_fails_clearly_after_bounded_calls(model, run_block, reply, schema, error, calls):
    model.reply = reply
    record = run_block("ai.extract", "result", prompt="Go", schema=schema, max_tokens=100)
    assert (record.status, len(model.requests)) == ("failed", calls)
    assert error in str(record.error)


@pytest.mark.parametrize(
    "reply", ['{"label": "Not spam"}', '{"label": "not SPAM"}', "**not spam**.", ["It is not Spam", "Not spam"]]
)
def test_classify_gives_a_label_as_it_was_spelt(model, run_block, reply):
    model.reply = reply
    assert run_block("ai.classify", "label", text="Hi", labels=["Spam", "Not spam"]).outputs == {"label": ["Not spam"]}


def test_classify_never_gives_another_label(model, run_block):
    model.reply = '{"label": "Eggs"}'
    record = run_block("ai.classify", "label", text="Hi", labels=["Spam", "Ham"])
    assert (record.status, len(model.requests)) == ("failed", limits.MODEL_JSON_ATTEMPTS)


def test_chat_remembers_each_conversation_between_runs(model, run_block):
    model.reply = ["A1", "B1", "", "A2"]
    for conversation, prompt in [("a", "a1"), ("b", "b1"), ("a", "fails"), ("a", "a2")]:
        run_block("ai.chat", "text", prompt=prompt, conversation=conversation, system="S")
    assert [said(model.requests[at]) for at in (1, 3)] == [["S", "b1"], ["S", "a1", "A1", "a2"]]


def test_chat_drops_the_oldest_turns_to_fit(model, run_block, monkeypatch):
    monkeypatch.setenv("TREADLE_CONTEXT_TOKENS", "1024")
    for letter in "abc":
        run_block("ai.chat", "text", prompt=letter * 600)
    assert said(model.requests[-1]) == ["b" * 600, "Hello.", "c" * 600]


@pytest.mark.parametrize("piece", ["Sentence number {} is here. ", "{},", "第{}句话在这里。"])
def test_summarize_reads_all_of_a_long_text_in_calls_that_fit(model, run_block, monkeypatch, piece):
    monkeypatch.setenv("TREADLE_CONTEXT_TOKENS", "1024")
    text = "".join(piece.format(number) for number in range(1000))
    model.reply = lambda request: f"Gist {'of it ' * 50}#{len(model.requests)}"
    record = run_block("ai.summarize", "summary", text=text, focus="numbers")
    assert record.outputs["summary"][0].endswith(f"#{len(model.requests)}")
    parts = [said(request)[1].removeprefix("<text>\n").partition("\n</text>")[0] for request in model.requests]
    assert "".join(part for part in parts if "Gist" not in part).replace(" ", "") == text.replace(" ", "")
    assert all(f"#{number}" in "".join(parts) for number in range(1, len(parts)))
    assert all(estimate_tokens("".join(said(each))) + each["max_tokens"] <= 1024 for each in model.requests)


def test_summarize_takes_one_call_for_a_short_text(model, run_block):
    assert run_block("ai.summarize", "summary", text="Short {{ text }}.").outputs == {"summary": ["Hello."]}
    assert len(model.requests) == 1


@pytest.mark.parametrize(("text", "error"), [(" ", "no text"), ("word " * 100_000, "too long")], ids=["empty", "huge"])
def test_summarize_refuses_before_spending(model, run_block, monkeypatch, text, error):
    monkeypatch.setenv("TREADLE_CONTEXT_TOKENS", "1024")
    assert error in str(run_block("ai.summarize", "summary", text=text).error)
    assert not model.requests


def test_summarize_stops_when_summaries_do_not_shrink(model, run_block, monkeypatch):
    monkeypatch.setenv("TREADLE_CONTEXT_TOKENS", "1024")
    model.reply = "1" * 600
    assert "no shorter" in str(run_block("ai.summarize", "summary", text="word " * 600).error)
