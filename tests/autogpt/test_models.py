import pytest

import treadle
from tests.autogpt.exports import export, one_block, warned
from tests.support.model import ScriptedModel


@pytest.fixture
def model(server, monkeypatch):
    """Stands in for OpenAI, whose model a node has unless it names another."""
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    return ScriptedModel(server, monkeypatch)


def test_prompts_are_templates_only_with_values(model, run_export):
    stored = {"prompt": "{{ a }} <{{ b }}>", "sys_prompt": "Be {{ a }}", "model": "gpt-4o"}
    record = run_export(
        one_block("AITextGenerator", "response prompt", **stored, prompt_values={"a": True, "b": ["é"]})
    )
    sent = [{"role": "system", "content": "Be true"}, {"role": "user", "content": 'true <["\\u00e9"]>'}]
    assert record.outputs == {"response": ["Hello."], "prompt": [sent]}
    assert (model.requests[0]["model"], model.requests[0]["messages"]) == ("gpt-4o", sent)
    run_export(one_block("AITextGenerator", "response", prompt="{{ a }}"))
    assert model.requests[1]["messages"] == [{"role": "user", "content": "{{ a }}"}]
    assert (model.requests[1]["model"], model.requests[1]["max_completion_tokens"]) == ("gpt-5.2-2025-12-11", 16_000)


def test_retry_counts_every_attempt(model, run_export):
    model.reply = " "
    assert run_export(one_block("AITextGenerator", "response", prompt="Hi", retry=2)).status == "failed"
    assert len(model.requests) == 2


def test_a_linked_model_has_autogpts_name(model, run_export):
    data = export({"it": ("AITextGenerator", {"prompt": "Hi"})}, "in.model > it.model", "it.response > out.text")
    assert run_export(data, {"model": "gpt-4o-mini"}).outputs == {"text": ["Hello."]}
    assert model.requests[0]["model"] == "gpt-4o-mini"


def test_a_conversation(model, run_export):
    messages = [{"role": role, "content": role} for role in ("system", "user", "assistant")]
    run_export(one_block("AIConversation", "response", messages=messages, prompt="more", model="gpt-4o"))
    assert model.requests[0]["messages"] == [*messages, {"role": "user", "content": "more"}]


@pytest.mark.parametrize(
    ("stored", "replies", "expected"),
    [
        ({}, ['{"b": 1}', 'Here: {"a": [1], "b": 2}'], {"a": [1], "b": 2}),
        ({"list_result": True}, ['[{"a": 1}]'], [{"a": 1}]),
        ({"expected_format": {}}, ["Words"], {"response": "Words"}),
        ({"retry": 2}, ["{}", "{}"], None),
    ],
)
def test_a_structured_response(stored, replies, expected, model, run_export):
    model.reply = replies
    data = one_block(
        "AIStructuredResponseGenerator", "response", **{"prompt": "Hi", "expected_format": {"a": "x"}} | stored
    )
    assert run_export(data).outputs.get("response") == (expected and [expected])
    assert len(model.requests) == len(replies)


@pytest.mark.parametrize("reply", ['{"list": ["a", 2]}', '["a", "2"]'])
def test_a_list(reply, model, run_export):
    model.reply = reply
    record = run_export(one_block("AIListGenerator", "generated_list list_item", focus="pets", source_data="a cat"))
    assert record.outputs == {"generated_list": [["a", "2"]], "list_item": ["a", "2"]}
    assert all(word in model.requests[0]["messages"][-1]["content"] for word in ("pets", "a cat"))


def test_a_summary_is_made_from_chunks_of_words(model, run_export):
    model.reply = ["one", "two", "both"]
    stored = {"text": "a b c d e", "max_tokens": 3, "chunk_overlap": 1, "style": "bullet points"}
    record = run_export(one_block("AITextSummarizer", "summary prompt", **stored))
    asked = [each["messages"][-1]["content"] for each in model.requests]
    assert [each.split("\n</text>")[0] for each in asked] == ["<text>\na b c", "<text>\nc d e", "<text>\none\n\ntwo"]
    assert (record.outputs["summary"], record.outputs["prompt"][0][-1]["content"]) == (["both"], asked[-1])
    assert "bullet points" in asked[-1]


@pytest.mark.parametrize(
    ("reply", "pins"),
    [
        ("True.", {"yes_output"}),
        ("No, it is not.", {"no_output"}),
        ("Maybe", {"error"}),
        ("That isn't true", {"error"}),
    ],
)
def test_a_condition(reply, pins, model, run_export):
    model.reply = reply
    record = run_export(one_block("AICondition", "yes_output no_output error", input_value=[1], condition="short"))
    assert record.outputs.keys() == pins
    assert "error" in pins or list(record.outputs.values()) == [[[1]]]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("llama-3.1-70b-versatile", "retired"),
        ("claude-3-5-sonnet-latest", "retired"),
        ("v0-1.5-md", "does not support"),
        ("claude-haiku-4-5-20251001", "ANTHROPIC_API_KEY"),
        ("claude-opus-4-6", "ANTHROPIC_API_KEY"),
        ("perplexity/sonar", "OPENROUTER_API_KEY"),
    ],
)
def test_a_model_that_cannot_be_used_is_named_before_the_run(name, reason, model, run_export):
    nodes = {"first": ("AITextGenerator", {"prompt": "Hi"}), "second": ("AITextGenerator", {"model": name})}
    data = export(nodes, "first.response > second.prompt", "second.response > out.text")
    with pytest.raises(treadle.InputError, match=f"Node 'second'.*{name}.*{reason}.*--model"):
        run_export(data)
    assert model.requests == []
    assert run_export(data, model="compatible:test").outputs == {"text": ["Hello."]}


def test_ollama_is_where_the_operator_says(model, server, run_export, monkeypatch):
    monkeypatch.setenv("OLLAMA_BASE_URL", f"{server.url}/v1")
    stored = {"prompt": "Hi", "model": "llama3.1:405b", "ollama_host": f"{server.url}/stored"}
    data = export({"it": ("AITextGenerator", stored)}, "in.host > it.ollama_host", "it.response > out.text")
    assert run_export(data, {"host": f"{server.url}/linked"}).outputs == {"text": ["Hello."]}
    assert [each.path for each in server.received] == ["/v1/chat/completions"]


def test_a_node_without_its_optional_key_is_skipped(run_export):
    data = one_block("AITextGenerator", "response error", prompt="Hi")
    data["nodes"][0]["metadata"]["credentials_optional"] = True
    record = run_export(data)
    assert (record.status, record.outputs) == ("succeeded", {})
    assert warned(record, "Node 'it'", "skipped", "OPENAI_API_KEY")
