import pytest

from treadle.blocks._asking import Unfit, read_json
from treadle.services.models.reasoning import AnswerStream, without_reasoning

NOTE = {"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]}


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>Hmm.</think>\n\nParis", "Paris"),
        ("\n<THINKING>a</THINKING><reflection>b</reflection>Paris", "Paris"),
        ("[THINK]a[/THINK]Paris", "Paris"),
        ("<think>Never finished", ""),
        ("Let me see.\n</think>\n\nParis", "Paris"),
        ("It is Paris</think>Paris", "Paris"),
        ("It must be Paris </think> Paris", "Paris"),
        ('They said "France", so {"city": "Lyon"} is wrong.</think>{"city": "Paris"}', '{"city": "Paris"}'),
        ('A 5" nail.</think>{"size": "5"}', '{"size": "5"}'),
        ('<think>a</think>{"note": "</think>"}', '{"note": "</think>"}'),
    ],
)
def test_reasoning_is_removed(reply, answer):
    assert without_reasoning(reply) == answer


@pytest.mark.parametrize(
    "answer",
    [
        '{"note": "<think>x</think>"}',
        '{"note": "a \\" x</think>y"}',
        '{"note": "two\nlines</think>y"}',
        'Here:\n```json\n{"note": "x</think>y"}\n```',
        "Models wrap it in <think>these</think> tags.",
        "It ends with `</think>`\nand then the answer.",
        "The tag </think> ends it.",
        "<thinker>Rodin</thinker>",
    ],
)
def test_tags_in_an_answer_survive(answer):
    assert without_reasoning(answer) == answer


@pytest.mark.parametrize(
    ("reply", "answer"),
    [("<think>Hmm.</think>\nIt is <b>so</b>", "It is <b>so</b>"), ("[1]", "[1]"), ("<think>Hm", "")],
)
def test_a_stream_shows_no_tagged_reasoning(reply, answer):
    shown = []
    stream = AnswerStream(shown.append)
    for character in reply:
        stream.feed(character)
    stream.finish()
    assert "".join(shown) == answer


@pytest.mark.parametrize(
    ("reply", "schema", "value"),
    [
        ('{"note": "```py\\nx = {}\\n```"}', NOTE, {"note": "```py\nx = {}\n```"}),
        ('```json\n{"note": "```json\\n{\\"note\\": 1}\\n```"}\n```', NOTE, {"note": '```json\n{"note": 1}\n```'}),
        ('Sure [1]:\n{"note": "a } b"}\nAnything {else}?', NOTE, {"note": "a } b"}),
        ('{"note": "raw\nbreak"}', NOTE, {"note": "raw\nbreak"}),
        ('Use {"note": "see ```1``` here"}', NOTE, {"note": "see ```1``` here"}),
        ('["```[1]```"]', {"type": "array"}, ["```[1]```"]),
        ('Here: ["```[1]```"]', {"type": "array"}, ["```[1]```"]),
        ("It is:\n```json\n42\n```", {"type": "integer"}, 42),
        ('["12"]', {"type": "array", "items": {"type": "integer"}}, [12]),
        ("null", {}, None),
    ],
)
def test_json_is_found(reply, schema, value):
    assert read_json(reply, schema) == value


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I cannot.", "no JSON"),
        ('{"outer": {"note": "inner"}, ', "not valid JSON"),
        ('{"a": oops, "b": {"note": "inner"}}', "not valid JSON"),
        ('{"note": "a"} or {"note": "b"}', "several"),
        ('{"note": "a", "n": NaN}', "not valid JSON"),
        ('{"note": "\\ud83d"}', "not valid JSON"),
        ('{"note": []}', "at note must be text"),
        pytest.param("[" * 20_000, "not valid JSON", id="deep"),
    ],
)
def test_json_that_is_broken_or_ambiguous_is_never_guessed(reply, reason):
    with pytest.raises(Unfit, match=reason):
        read_json(reply, NOTE)
