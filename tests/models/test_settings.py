import asyncio
import subprocess
import sys

import pytest

from treadle.errors import InputError
from treadle.sdk import Refused
from treadle.services.models import PROVIDERS, ModelService


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({}, "local:HuggingFaceTB/SmolLM2-360M-Instruct"),
        ({"OPENAI_API_KEY": " ", "OLLAMA_API_KEY": "k"}, "local:"),
        ({"GEMINI_API_KEY": "k"}, "gemini:"),
        ({"GROQ_API_KEY": "k", "ANTHROPIC_API_KEY": "k"}, "anthropic:"),
        ({"OPENAI_API_KEY": "k", "TREADLE_MODEL": "ollama:llama3"}, "ollama:llama3"),
    ],
)
def test_the_default_is_the_setting_then_a_provider_with_a_key_then_local(env, expected):
    assert ModelService(env).default().startswith(expected)


@pytest.mark.parametrize("provider", [each for each in PROVIDERS if each.is_hosted], ids=lambda each: each.name)
def test_each_default_model_has_a_price_and_a_context(provider):
    service = ModelService({provider.key_variables[0]: "k"})
    assert 0 < service.price(service.default())(1000, 0) < service.price(service.default())(1000, 1000)
    assert asyncio.run(service.context_window(service.default())) > 100_000


@pytest.mark.parametrize(
    ("model", "env", "way_out"),
    [
        ("gpt-4o", {}, "Write provider:name"),
        ("antropic:claude", {}, "Did you mean 'anthropic'"),
        ("openai:", {}, "names no model"),
        ("openai:gpt-4o", {}, "Set OPENAI_API_KEY"),
        ("Google:gemini-3.8-flash", {}, "GEMINI_API_KEY"),
        ("compatible:x", {}, "TREADLE_COMPATIBLE_URL"),
        ("compatible:x", {"TREADLE_COMPATIBLE_URL": "localhost:8000"}, "such as http://"),
    ],
)
def test_check_names_the_way_out(model, env, way_out):
    with pytest.raises(Refused, match=way_out) as raised:
        ModelService(env).check(model)
    assert raised.value.permanent


def test_a_credential_stands_in_for_the_key_variable():
    assert ModelService({}).check("openai:gpt-4o", has_key=True) is None


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(Refused, match="`local` extra"):
        ModelService({}).check("local")


def test_stated_prices_are_exact_rounded_up_and_come_first():
    prices = '{"compatible:x": {"input": 0.1, "output": 0.0001}, "google:gemini-3.8-flash": {"input": 1, "output": 4}}'
    service = ModelService({"TREADLE_PRICES": prices})
    assert service.price("compatible:x")(3, 0) == 300
    assert service.price("compatible:x")(0, 1) == 1
    assert service.price("gemini:gemini-3.8-flash")(1_000_000, 1_000_000) == 5_000_000_000


@pytest.mark.parametrize(
    "prices",
    [
        "{compatible:x}",
        "[]",
        '{"x": {"input": 1, "output": 1}}',
        '{"compatible:x": 1}',
        '{"compatible:x": {"input": 1}}',
        *(f'{{"compatible:x": {{"input": 1, "output": {bad}}}}}' for bad in ("-1", "NaN", "true", '"1"', "1e999")),
    ],
)
def test_malformed_prices_are_an_input_error(prices):
    with pytest.raises(InputError, match="TREADLE_PRICES"):
        ModelService({"TREADLE_PRICES": prices})


def test_list_prices_follow_tiers_and_cover_unasked_cache_writes():
    price = ModelService({}).price
    assert price("openai:gpt-4o")(1000, 100) == 3_500_000
    assert price("openai:gpt-5.6-terra")(1000, 100) == 1000 * 2500 + 100 * 12_000
    assert price("openai:gpt-5.6-terra")(300_000, 100) == 300_000 * 5000 + 100 * 18_000
    assert price("local")(9, 9) == price("ollama:x")(9, 9) == 0


@pytest.mark.parametrize(
    "model",
    [
        "compatible:gpt-4o",
        "openai:no-such-model",
        "openai:gpt-4o-search-preview",
        "openai:gpt-audio",
        "groq:groq/compound",
        "openrouter:openai/gpt-5.4-mini:online",
        "openrouter:x-ai/grok-4",
        "openrouter:openrouter/auto",
    ],
)
def test_a_cost_that_tokens_do_not_bound_has_no_price(model):
    assert ModelService({}).price(model) is None


def test_an_unknown_context_is_assumed_small_unless_it_is_set():
    assert asyncio.run(ModelService({}).context_window("ollama:x")) == 4096
    assert asyncio.run(ModelService({"TREADLE_CONTEXT_TOKENS": "32000"}).context_window("compatible:x")) == 32000
    with pytest.raises(InputError, match="TREADLE_CONTEXT_TOKENS"):
        ModelService({"TREADLE_CONTEXT_TOKENS": "32k"})


def test_no_model_library_is_imported_before_a_call():
    script = """
import contextlib, sys, treadle.blocks.ai
from treadle.sdk import Refused
from treadle.services.models import ModelService
service = ModelService({"OPENAI_API_KEY": "k"})
service.check(service.default())
with contextlib.suppress(Refused):
    service.check("local")
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "treadle.services.models.service" in loaded
    assert not {"pydantic_ai", "openai", "genai_prices", "numpy", "xllamacpp", "huggingface_hub"} & set(loaded)
