"""A budget is a ceiling: the worst case of each call is set aside before the call is made."""

import asyncio
import bisect
import json
from dataclasses import dataclass

from treadle.sdk.errors import Refused
from treadle.sdk.models import Prompt
from treadle.sdk.services import NANOS, Price

# No tokenizer makes more tokens than the text has bytes. These margins cover what providers add around the text.
PROMPT_MARGIN = 128
MESSAGE_MARGIN = 16
SCHEMA_MARGIN = 1024
IMAGE_TOKENS = 50_000
SMALLEST_REPLY = 16


def most_input_tokens(prompt: Prompt) -> int:
    tokens = PROMPT_MARGIN + len(prompt.system.encode())
    for message in prompt.messages:
        tokens += MESSAGE_MARGIN + len(message["content"].encode()) + IMAGE_TOKENS * len(message.get("images", ()))
    return tokens + (SCHEMA_MARGIN + len(json.dumps(prompt.schema)) if prompt.schema else 0)


def dollars(nanos: int) -> str:
    whole, fraction = divmod(nanos, NANOS)
    return f"${whole}.{f'{fraction:09}'.rstrip('0'):0<2}"


def unpriced(model: str) -> Refused:
    return Refused(
        f"The run has a budget, but the price of {model} is not known, so its cost cannot be bounded. "
        f"""Set TREADLE_PRICES='{{"{model}": {{"input": 1, "output": 4}}}}' (dollars for a million tokens), """
        "choose another model with --model, or run without a budget.",
        permanent=True,
    )


@dataclass(frozen=True)
class Reservation:
    amount: int
    max_tokens: int


class Budget:
    def __init__(self, limit: int, spent: int) -> None:
        self.limit = limit
        self._taken = spent
        """Spent or reserved."""
        self._in_flight = 0
        self._turn = asyncio.Lock()
        self._settled = asyncio.Event()

    async def reserve(self, price: Price, input_tokens: int, max_tokens: int) -> Reservation:
        """In order of asking. A call that does not fit waits for those in flight, then is capped or refused."""
        async with self._turn:
            while self._taken + price(input_tokens, max_tokens) > self.limit and self._in_flight:
                self._settled.clear()
                await self._settled.wait()
            left = self.limit - self._taken
            tokens = max_tokens
            if price(input_tokens, tokens) > max(left, 0):
                tokens = bisect.bisect_right(range(max_tokens), left, key=lambda count: price(input_tokens, count)) - 1
                if tokens < min(SMALLEST_REPLY, max_tokens):
                    raise Refused(
                        f"The budget of {dollars(self.limit)} has {dollars(max(left, 0))} left, and this call could "
                        f"cost {dollars(price(input_tokens, max_tokens))}. Retry with a higher --budget.",
                        permanent=True,
                    )
            reservation = Reservation(price(input_tokens, tokens), tokens)
            self._taken += reservation.amount
            self._in_flight += 1
            return reservation

    def settle(self, reservation: Reservation, cost: int) -> None:
        self._taken += cost - reservation.amount
        self._in_flight -= 1
        self._settled.set()
