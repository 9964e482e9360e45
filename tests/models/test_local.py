"""Real llama.cpp, with the starter model and with a tiny one from a stand-in for Hugging Face."""

import asyncio
import hashlib
import json
import os
import subprocess
import sys
from functools import partial
from importlib.util import find_spec

import pytest

from tests.models.wire import complete
from tests.support.server import Answer
from treadle.sdk import Prompt, Refused
from treadle.services.models import ModelService

pytestmark = pytest.mark.skipif(
    not find_spec("xllamacpp") and os.environ.get("CI") != "true", reason="the `local` extra is not installed"
)

COMMIT = "1" * 40
CONFIG = {
    "model_type": "llama",
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_hidden_layers": 1,
    "vocab_size": 260,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 1024,
    "rms_norm_eps": 1e-5,
    "bos_token_id": 257,
    "eos_token_id": 257,
    "tie_word_embeddings": True,
}


def test_the_starter_model_runs_an_agent_quietly(agent_file):
    agent = agent_file("""
        nodes:
          fact:
            block: ai.text
            with: {prompt: "Finish the sentence: The capital of France is", max_tokens: 20, temperature: 0}
          person:
            block: ai.extract
            with:
              prompt: Ada is 36 years old.
              temperature: 0
              schema: {type: object, properties: {name: {type: string}, age: {type: integer}}, required: [name, age]}
        outputs: {text: fact.text, person: person.result}
    """)
    script = (
        "import json, sys, treadle; r = treadle.load(sys.argv[1]).run(); print(json.dumps([r.outputs, r.cost_usd]))"
    )
    done = subprocess.run([sys.executable, "-c", script, agent], capture_output=True, text=True, check=True)
    outputs, cost = json.loads(done.stdout)
    assert "Paris" in outputs["text"][0]
    assert (outputs["person"], cost) == ([{"name": "Ada", "age": 36}], 0)
    assert "llama" not in done.stderr


def tiny_checkpoint(**config):
    import numpy as np
    from gguf.vocab import bytes_to_unicode

    square, narrow = (64, 64), (32, 64)
    layer = {"self_attn.q_proj": square, "self_attn.k_proj": narrow, "self_attn.v_proj": narrow}
    layer |= dict.fromkeys(["self_attn.o_proj", "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"], square)
    layer |= dict.fromkeys(["input_layernorm", "post_attention_layernorm"], (64,))
    shapes = {"embed_tokens": (260, 64), "norm": (64,), **{f"layers.0.{name}": each for name, each in layer.items()}}
    index, data = {}, b""
    for name, shape in shapes.items():
        values = np.zeros(shape, "<f4") if name != "embed_tokens" else np.ones(shape, "<f4")
        if name == "norm":
            values += 1
        if name == "embed_tokens":
            values[ord("z")] = 9  # With every layer at zero, the model always says "z".
        span = [len(data), len(data) + values.nbytes]
        index[f"model.{name}.weight"] = {"dtype": "F32", "shape": shape, "data_offsets": span}
        data += values.tobytes()
    header = json.dumps(index).encode()
    splitting = [
        {"type": "Digits", "individual_digits": True},
        {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
    ]
    tokenizer = {
        "model": {
            "type": "BPE",
            "vocab": {c: n for n, c in bytes_to_unicode().items()} | {"in": 256},
            "merges": ["i n"],
        },
        "added_tokens": [{"id": 257, "content": "<|im_end|>", "special": True}],
        "normalizer": None,
        "post_processor": None,
        "pre_tokenizer": {"pretokenizers": splitting},
    }
    template = "{% for message in messages %}{{ message.content }}<|im_end|>{% endfor %}"
    texts = {"config": CONFIG | config, "tokenizer": tokenizer, "tokenizer_config": {"chat_template": template}}
    files = {f"{name}.json": json.dumps(each).encode() for name, each in texts.items()}
    return files | {"model.safetensors": len(header).to_bytes(8, "little") + header + data}


def hub_file(content, request):
    headers = {"x-repo-commit": COMMIT, "etag": hashlib.sha256(content).hexdigest(), "content-length": len(content)}
    return Answer(content if request.method == "GET" else b"", headers=headers)


@pytest.fixture
def publish(server, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    for name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_ASSETS_CACHE", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)

    def add(repository, files):
        listing = {"id": repository, "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
        server.routes[f"/api/models/{repository}"] = listing
        for name, content in files.items():
            server.routes[f"/{repository}/resolve/{COMMIT}/{name}"] = partial(hub_file, content)

    return add


def load_in_a_new_process(model):
    script = (
        "import asyncio, sys; from treadle.services.models import ModelService;"
        "print(asyncio.run(ModelService({}).context_window(sys.argv[1])))"
    )
    return subprocess.Popen(
        [sys.executable, "-c", script, model], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def test_a_repository_is_fetched_and_converted_once_then_used_offline(publish, server, tmp_path):
    publish("acme/tiny", tiny_checkpoint())
    racers = [load_in_a_new_process("local:acme/tiny") for _ in range(2)]
    outputs, errors = zip(*(each.communicate() for each in racers), strict=True)
    assert outputs == ("1024\n", "1024\n")
    assert sorted(map(bool, errors)) == [False, True]
    assert "Fetching acme/tiny" in "".join(errors)

    server.received.clear()
    assert complete({}, "local:acme/tiny", max_tokens=3).text == "zzz"
    assert not server.received

    [converted] = (tmp_path / "hf").rglob("*.gguf")
    assert complete({}, f"local:{converted}", max_tokens=2).text == "zz"
    publish(
        "acme/tiny-GGUF",
        {"mmproj-Q4_K_M.gguf": b"no", "tiny-F16.gguf": b"no", "tiny-Q4_K_M.gguf": converted.read_bytes()},
    )
    assert complete({}, "local:acme/tiny-GGUF", max_tokens=1).text == "z"


def test_parallel_calls_queue(publish):
    publish("acme/crowded", tiny_checkpoint())
    prompt = Prompt([{"role": "user", "content": "x" * 900}], model="local:acme/crowded", max_tokens=4)

    async def crowd():
        service = ModelService({})
        replies = await asyncio.gather(
            *(service.complete(prompt, images={}, api_key=None, on_text=None) for _ in range(30))
        )
        await service.aclose()
        return [each.text for each in replies]

    assert asyncio.run(crowd()) == ["zzzz"] * 30


def test_a_model_that_cannot_be_converted_is_refused_before_its_weights_are_fetched(publish, server):
    publish("acme/other", tiny_checkpoint(model_type="qwen3"))
    with pytest.raises(Refused, match=r"its architecture is qwen3.*-GGUF"):
        complete({}, "local:acme/other")
    assert not any(each.path.endswith(".safetensors") for each in server.received)


@pytest.mark.parametrize(
    ("status", "message", "permanent"), [(404, "no such model", True), (503, "cannot be reached", False)]
)
def test_a_failed_fetch_says_why(publish, server, status, message, permanent):
    server.routes["/api/models/acme/absent"] = Answer("No", status)
    with pytest.raises(Refused, match=message) as raised:
        complete({}, "local:acme/absent")
    assert raised.value.permanent == permanent


@pytest.mark.parametrize(
    ("content", "message"), [(None, "names no file"), (b"<html>", "not a GGUF"), (b"GGUF\3\0", "llama.cpp stopped")]
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    if content:
        (tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(Refused, match=message):
        complete({}, f"local:{tmp_path / 'model.gguf'}")


def test_all_shards_of_the_chosen_file_are_fetched():
    from treadle.services.models.local.hub import choose_gguf

    shards = [f"q4/big-Q4_K_M-0000{number}-of-00002.gguf" for number in (1, 2)]
    files = ["big-Q2_K.gguf", *shards, "README.md"]
    assert choose_gguf(files, "") == choose_gguf(files, shards[1]) == shards
    assert choose_gguf(files, "big-Q2_K.gguf") == ["big-Q2_K.gguf"]
    with pytest.raises(Refused, match=r"Its GGUF files: big-Q2_K\.gguf"):
        choose_gguf(files, "small.gguf")
