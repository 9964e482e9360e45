"""Chat Completions as servers other than OpenAI's speak it: Ollama, llama.cpp, vLLM, gateways, home-made ones."""

from collections.abc import AsyncIterator

from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel, OpenAIStreamedResponse


class PlainChatModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        """A reply that was paid for is not thrown away for lack of an id."""
        _mend(response.usage)
        body = response.model_dump(warnings=False)
        body |= {"id": str(body["id"] or ""), "object": "chat.completion", "model": self.model_name}
        for choice in body["choices"] or []:
            choice["index"] = 0
            choice["message"]["role"] = "assistant"
        return LenientChatCompletion.model_validate(body)

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _PlainStream


class _PlainStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        async for chunk in super().validate_chunks():
            _mend(chunk.usage)
            yield chunk


def _mend(usage: CompletionUsage | None) -> None:
    """Some servers count reasoning only in the total, and some give no total."""
    if usage is not None:
        usage.prompt_tokens = usage.prompt_tokens or 0
        usage.completion_tokens = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens)
        usage.total_tokens = usage.prompt_tokens + usage.completion_tokens
