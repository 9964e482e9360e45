"""Summarises text of any length: part by part, then the parts' summaries, until one call can take it all."""

from collections.abc import Iterator

from treadle import limits
from treadle.blocks._asking import ask_text, estimate_tokens
from treadle.sdk import BlockError, Context, Prompt
from treadle.sdk.models import DEFAULT_MAX_TOKENS

_LARGEST_PART = 100_000  # Models overlook things in longer prompts, and some charge more for them.
_WORDING_TOKENS = 150
_PARAGRAPH_WORDS = 150
_SYSTEM = "You write concise summaries, in the language of the text. Reply with only the summary."
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


async def summarize_text(
    ctx: Context,
    text: str,
    *,
    words: int = 150,
    focus: str = "",
    style: str = "",
    model: str | None = None,
    max_tokens: int | None = None,
    sent: list[Prompt] | None = None,
) -> str:
    """If `max_tokens` is given, a final summary that is cut short is only a warning. A part's never is.

    Each prompt is added to `sent`.
    """
    if not text.strip():
        raise BlockError("There is no text to summarise.", permanent=True)
    window = await ctx.context_window(model)
    usual_reply = min(DEFAULT_MAX_TOKENS, window // 4)
    reply_room = max(usual_reply, max_tokens or 0)
    room = min(window - reply_room - estimate_tokens(focus) - _WORDING_TOKENS, _LARGEST_PART)
    if room < usual_reply:
        raise BlockError(
            f"The model's context of {window} tokens leaves too little room for the text. "
            "Lower max_tokens, or shorten focus.",
            permanent=True,
        )

    def request(part: str, length: int, tokens: int) -> Prompt:
        # Small models copy the text out unless it is marked off and followed by a question.
        shape = "one short paragraph of " if length <= _PARAGRAPH_WORDS else ""
        task = f"What is this text about? Summarise it in {shape}at most {length} words."
        content = f"<text>\n{part.strip()}\n</text>\n\n{task}" + (f" Focus on: {focus}" if focus else "")
        content += f"\nStyle: {style}." if style else ""
        prompt = Prompt([{"role": "user", "content": content}], _SYSTEM, model, tokens)
        if sent is not None:
            sent.append(prompt)
        return prompt

    calls = 1
    parts = _split(text, room)
    while len(parts) > 1:
        calls += len(parts)
        if calls > limits.SUMMARY_CALLS:
            raise _too_long()
        length = min(max(words, _PARAGRAPH_WORDS), usual_reply // 4)
        summaries = [await ask_text(ctx, request(part, length, reply_room)) for part in parts]
        shorter = _split("\n\n".join(summaries), room)
        if len(shorter) >= len(parts):
            raise BlockError("The model's summaries are no shorter than the text. Choose another model.")
        parts = shorter
    return await ask_text(ctx, request(parts[0], words, max_tokens or reply_room), may_be_cut=max_tokens is not None)


def _split(text: str, room: int) -> list[str]:
    parts = []
    for part in _parts(text.strip(), room):
        parts.append(part)
        if len(parts) >= limits.SUMMARY_CALLS:
            raise _too_long()
    return parts


def _parts(text: str, room: int) -> Iterator[str]:
    """Each fits in `room` tokens, and ends at the strongest break in its second half."""
    start = 0
    while start < len(text):
        part = text[start : start + room * 3]
        while (tokens := estimate_tokens(part)) > room:
            part = part[: len(part) * room // tokens]
        if start + len(part) < len(text):
            ends = (at + len(mark) for mark in _BREAKS if (at := part.rfind(mark, len(part) // 2)) >= 0)
            part = part[: next(ends, len(part))]
        start += len(part)
        if part.strip():
            yield part


def _too_long() -> BlockError:
    return BlockError(
        f"The text is too long to summarise in {limits.SUMMARY_CALLS} calls. Choose a model with a larger context, "
        "or split the text and summarise each piece.",
        permanent=True,
    )
