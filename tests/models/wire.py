"""Each provider's wire protocol on loopback, in the shapes that its SDK's types declare."""

import asyncio
from dataclasses import dataclass

from tests.support.model import Completion, completion_answer, error_answer, event_stream
from tests.support.server import Answer
from treadle.sdk import Prompt
from treadle.services.models import PROVIDERS, ModelService

KEY = "sk-very-secret-key"
INPUT_TOKENS, VISIBLE_TOKENS, REASONING_TOKENS = 11, 7, 5


def complete(env, model, content="Hi", *, images=None, api_key=None, on_text=None, history=(), **options):
    message = {"role": "user", "content": content, **({"images": list(images)} if images else {})}
    prompt = Prompt([*history, message], model=model, **{"max_tokens": 500, **options})

    async def call():
        service = ModelService(env)
        try:
            return await service.complete(prompt, images=images or {}, api_key=api_key, on_text=on_text)
        finally:
            await service.aclose()

    return asyncio.run(call())


def chat(received, text, cut):
    completion = Completion(text, "length" if cut else "stop", INPUT_TOKENS, VISIBLE_TOKENS + REASONING_TOKENS)
    return completion_answer(received.json, completion)


def groq(received, text, cut):
    """Groq reports a stream's usage unasked, under a key of its own."""
    whole = completion_answer({**received.json, "stream": False}, Completion(text, "length" if cut else "stop", 11, 12))
    if not received.json.get("stream"):
        return whole
    head = {"id": "1", "created": 1, "model": received.json["model"], "object": "chat.completion.chunk"}
    chunks = [{**head, "choices": [{"index": 0, "delta": {"content": piece}}]} for piece in (text[:3], text[3:])]
    last = {"index": 0, "delta": {}, "finish_reason": whole.body["choices"][0]["finish_reason"]}
    return event_stream(
        [*chunks, {**head, "choices": [last], "x_groq": {"id": "1", "usage": whole.body["usage"]}}, "[DONE]"]
    )


def openrouter(received, text, cut):
    answer = chat(received, text, cut)
    if isinstance(answer.body, dict):
        answer.body["provider"] = "OpenAI"
    return answer


def anthropic(received, text, cut):
    stop = {"stop_reason": "max_tokens" if cut else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": VISIBLE_TOKENS + REASONING_TOKENS}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": received.json["model"]}
    thinking = {"type": "thinking", "thinking": "Hmm.", "signature": "s"}
    if not received.json.get("stream"):
        return Answer({**head, **stop, "content": [thinking, {"type": "text", "text": text}], "usage": usage})
    deltas = [{"type": "text_delta", "text": piece} for piece in (text[:3], text[3:])]
    return event_stream(
        [
            {"type": "message_start", "message": {**head, "content": [], "usage": {**usage, "output_tokens": 1}}},
            {"type": "content_block_start", "index": 0, "content_block": thinking},
            {"type": "content_block_stop", "index": 0},
            {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
            *({"type": "content_block_delta", "index": 1, "delta": delta} for delta in deltas),
            {"type": "content_block_stop", "index": 1},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": usage["output_tokens"]}},
            {"type": "message_stop"},
        ]
    )


def gemini(received, text, cut):
    def response(parts, **ending):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **ending}
        return {"candidates": [candidate], "modelVersion": "gemini-3.8-flash", "responseId": "1"}

    thought = {"text": "Hmm.", "thought": True}
    ending = {"finishReason": "MAX_TOKENS" if cut else "STOP"}
    counts = {"promptTokenCount": 11, "candidatesTokenCount": VISIBLE_TOKENS, "thoughtsTokenCount": REASONING_TOKENS}
    usage = {"usageMetadata": {**counts, "totalTokenCount": sum(counts.values())}}
    if received.path.endswith(":generateContent"):
        return Answer(response([thought, {"text": text}], **ending) | usage)
    return event_stream([response([thought, {"text": text[:3]}]), response([{"text": text[3:]}], **ending) | usage])


def anthropic_error(status, message, headers):
    kind = {401: "authentication_error", 429: "rate_limit_error", 500: "api_error"}.get(status, "invalid_request_error")
    return Answer({"type": "error", "error": {"type": kind, "message": message}}, status, headers)


def gemini_error(status, message, headers):
    kind = {401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL"}.get(status, "INVALID_ARGUMENT")
    return Answer({"error": {"code": status, "message": message, "status": kind}}, status, headers)


def chat_error(status, message, headers):
    return error_answer(status, message, headers=headers)


@dataclass
class Wire:
    model: str
    answer: object
    limit: str
    """Where the request carries max_tokens."""
    paths: tuple = ("/chat/completions",)
    key_header: str = "authorization"
    error: object = chat_error

    def env(self, url):
        provider = next(each for each in PROVIDERS if self.model.startswith(f"{each.name}:"))
        return {provider.url_variable: url, provider.key_variables[0]: KEY}

    def route(self, server, route):
        server.routes.update(dict.fromkeys(self.paths, route))
        return self.env(server.url)

    def say(self, server, text, cut=False):
        return self.route(server, lambda received: self.answer(received, text, cut))


_GEMINI_PATHS = tuple(f"/v1beta/models/gemini-3.8-flash:{verb}Content" for verb in ("generate", "streamGenerate"))
WIRES = [
    Wire("openai:gpt-5.4-mini", chat, "max_completion_tokens"),
    Wire("anthropic:claude-haiku-5-5", anthropic, "max_tokens", ("/v1/messages",), error=anthropic_error),
    Wire("gemini:gemini-3.8-flash", gemini, "maxOutputTokens", _GEMINI_PATHS, "x-goog-api-key", gemini_error),
    Wire("groq:openai/gpt-oss-120b", groq, "max_tokens", ("/openai/v1/chat/completions",)),
    Wire("openrouter:openai/gpt-5.4-mini", openrouter, "max_tokens"),
    Wire("ollama:qwen3:8b", chat, "max_tokens"),
    Wire("compatible:gpt-5", chat, "max_tokens"),
]
