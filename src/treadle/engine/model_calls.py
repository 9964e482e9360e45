"""A model call: within the budget, retried a bounded number of times, and accounted for."""

import asyncio
from dataclasses import asdict, replace

from treadle.engine.budget import Reservation, dollars, most_input_tokens, unpriced
from treadle.engine.calls import Calls
from treadle.engine.run_state import RunState
from treadle.engine.waiting import backoff
from treadle.graph.values import Json
from treadle.sdk.errors import BlockError, Refused
from treadle.sdk.files import File
from treadle.sdk.models import DEFAULT_MAX_TOKENS, Prompt, Reply

ATTEMPTS = 4
RETRY_DELAY = 0.5
LONGEST_RETRY_AFTER = 60
"""A provider that asks for more fails the step. The node's own `retry` can wait that long, durably."""


def choose_model(run: RunState, wanted: str | None) -> str:
    return run.options.model or wanted or run.options.default_model or run.services.models.default()


async def ask(calls: Calls, prompt: Prompt, api_key: str | None) -> Reply:
    model = choose_model(calls.run, prompt.model)
    prompt = replace(prompt, model=model, max_tokens=prompt.max_tokens or DEFAULT_MAX_TOKENS)

    async def perform(_: str) -> Json:
        calls.run.services.models.check(model, has_key=api_key is not None)
        files = {file for message in prompt.messages for file in message.get("images", ())}
        images = {file: await asyncio.to_thread(calls.run.services.files.read, file) for file in files}
        attempt = 0
        while True:
            attempt += 1
            try:
                return asdict(await _attempt(calls, model, prompt, images, api_key))
            except BlockError as error:
                if error.permanent or (error.retry_after or 0) > LONGEST_RETRY_AFTER:
                    raise
                if attempt == ATTEMPTS:
                    raise BlockError(f"{error} (tried {ATTEMPTS} times)", retry_after=error.retry_after) from None
                await asyncio.sleep(backoff(attempt, RETRY_DELAY, error.retry_after))

    request = {name: value for name, value in asdict(prompt).items() if value not in (None, "")}
    return Reply(**await calls.read("model", request, perform))


async def _attempt(calls: Calls, model: str, prompt: Prompt, images: dict[File, bytes], api_key: str | None) -> Reply:
    run, budget = calls.run, calls.run.budget
    price = await asyncio.to_thread(run.services.models.price, model)
    wanted = prompt.max_tokens or DEFAULT_MAX_TOKENS
    reservation = Reservation(0, wanted)
    if budget:
        if price is None:
            raise unpriced(model)
        reservation = await budget.reserve(price, most_input_tokens(prompt), wanted)
    if run.stop:
        await run.pause()
    if budget:
        calls.record("reserve", {"model": model}, cost=reservation.amount)
    # Unless it is settled below, the call counts at its worst case.
    cost, account = reservation.amount, {"model": model}
    try:
        if budget:
            await run.journal.flush()
        # A secret could arrive split over two pieces of text, where no mask would find it.
        on_text = None if run.mask.is_active else run.watcher.text_sink(calls.scope, calls.node.name, calls.firing)
        capped = replace(prompt, max_tokens=reservation.max_tokens)
        reply = await run.services.models.complete(capped, images=images, api_key=api_key, on_text=on_text)
    except Refused:
        cost = 0
        if reservation.amount:
            calls.record("settle", account, cost=-reservation.amount)
        raise
    else:
        counted = reply.input_tokens + reply.output_tokens > 0
        if price and counted:
            cost = price(reply.input_tokens, reply.output_tokens)
        tokens = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
        priced = price is not None and (counted or budget is not None or not price(1000, 1000))
        calls.record("settle", {**account, "tokens": tokens, "priced": priced}, cost=cost - reservation.amount)
    finally:
        if budget:
            budget.settle(reservation, cost)
    if budget and cost > reservation.amount:
        run.warn(f"{model} billed {dollars(cost)} for a call whose worst case was {dollars(reservation.amount)}.")
    if budget and reply.cut_short and reservation.max_tokens < wanted:
        raise BlockError(
            f"The reply was cut short at {reservation.max_tokens} tokens, all that the budget of "
            f"{dollars(budget.limit)} had left. Retry with a higher --budget.",
            permanent=True,
        )
    return reply
