"""Says how a replay differs from its test."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from treadle.graph.values import Json
from treadle.graph.writer import write_yaml
from treadle.platform.replay.expectations import Judge, unmet
from treadle.platform.replay.portable import fingerprint
from treadle.platform.replay.recording import MOST_VALUES, SHORTENED
from treadle.platform.replay.tape import Tape
from treadle.platform.replay.test_file import Call, Effect, Expected, Step

_WORDS = {
    "messages": "prompt",
    "system": "system prompt",
    "url": "URL",
    "json": "body",
    "text": "body",
    "base64": "body",
}
_SHOWN = 5
_DIFF_LINES = 60
_ALIGNED_LINES = 4000
_LINE_CHARACTERS = 400


@dataclass(frozen=True)
class Difference:
    step: str
    """Empty for the run as a whole."""
    summary: str
    detail: str = ""
    """Lines that start with `-` for what was recorded, `+` for what is now, or a space."""


def as_text(differences: Sequence[Difference]) -> str:
    parts = [
        f"{f'At {each.step}: ' * bool(each.step)}{each.summary}\n{each.detail}".rstrip()
        for each in differences[:_SHOWN]
    ]
    more = len(differences) - _SHOWN
    return "\n".join([*parts, *([f"And {more:,} more."] if more > 0 else [])])


def unrecorded_call(step: str, effect: Effect, name: str, request: Json, recorded: Call | None) -> Difference:
    what = "review" if effect == "review" else "model call" if name == "model" else f"{effect} ({name})"
    if recorded is None:
        return Difference(step, f"This {what} is not in the recording.", marked("+", request))
    changed, before = "value" if effect == "review" else "request", recorded.request
    if effect != "review" and isinstance(request, dict) and isinstance(before, dict):
        keys = (key for key in before | request if fingerprint(before.get(key)) != fingerprint(request.get(key)))
        changed = " and ".join(dict.fromkeys(_WORDS.get(key, key) for key in keys)) or changed
    return Difference(step, f"This {what} is not in the recording: its {changed} changed.", diff(before, request))


def first_changed_step(recorded: Sequence[Step], played: Sequence[Step], tape: Tape) -> Difference | None:
    before = _results(recorded)
    for name, now in _results(played).items():
        then = before.get(tape.recorded_name(name))
        if then is not None and _comparable(then) != _comparable(now):
            if "error" in now:
                return Difference(name, f"The step fails: {now['error']}")
            return Difference(name, "The step gives something else.", diff(then, _like(then, now)))
    return None


def changed_outcome(expected: Expected, outcome: dict[str, Json], judge: Judge) -> Iterator[Difference]:
    error = outcome.get("error", "")
    if outcome["status"] != expected.status:
        yield Difference("", f"The run failed: {error}" if error else "The run succeeded, but is expected to fail.")
        return
    if expected.error is not None and _nameless(expected.error) not in _nameless(error):
        yield Difference("", "The run fails for another reason.", diff(expected.error, error))
    for name in expected.outputs | outcome["outputs"]:
        expectation, values = expected.outputs.get(name, []), outcome["outputs"].get(name, [])
        faults = unmet(expectation, values, judge)
        if faults and isinstance(expectation, list):
            how = "is not what was recorded" if values and expectation else "is new" if values else "is missing"
            shown = (*expectation, *values) if len(expectation) == len(values) == 1 else (expectation, values)
            yield Difference("", f"Output '{name}' {how}.", diff(*shown))
        else:
            yield from (Difference("", f"Output '{name}': {fault}") for fault in faults)


def diff(before: Json, after: Json) -> str:
    old, new = _lines(before), _lines(after)
    # Aligning takes quadratic time, so it starts just before the first line that differs.
    start = max(
        0, next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))) - 2
    )
    window = slice(start, start + _ALIGNED_LINES)
    lines = list(difflib.unified_diff(old[window], new[window], lineterm="", n=2))[3:]
    return _cut([" …" if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in lines])


def marked(sign: str, value: Json) -> str:
    return _cut([f"{sign} {line}" for line in _lines(value)])


def _lines(value: Json) -> list[str]:
    lines = write_yaml(value).removesuffix("...\n").splitlines()
    return [line[at : at + _LINE_CHARACTERS] for line in lines for at in range(0, len(line) or 1, _LINE_CHARACTERS)]


def _cut(lines: list[str]) -> str:
    return "\n".join(lines[:_DIFF_LINES] + [" …"] * (len(lines) > _DIFF_LINES))


def _results(steps: Sequence[Step]) -> dict[str, dict[str, Json]]:
    """By step, in the order of their first emissions: the values on each pin, or the error."""
    results: dict[str, dict[str, Json]] = {}
    for step in steps:
        result = results.setdefault(step.step, {})
        result.pop("error", None)
        for pin, values in step.gave.items():
            result[pin] = [*result.get(pin, ()), *values][:MOST_VALUES]
        if step.error is not None:
            result["error"] = step.error
    return results


def _comparable(result: dict[str, Json]) -> Json:
    return {pin: _nameless(each) if pin == "error" else [*map(_digest, each)] for pin, each in result.items()}


def _digest(value: Json) -> Json:
    return value[SHORTENED] if isinstance(value, dict) and value.keys() == {SHORTENED} else fingerprint(value)


def _like(then: dict[str, Json], now: dict[str, Json]) -> dict[str, Json]:
    """A pin that is the same is shown as it was recorded, which may be shortened."""
    same = _comparable(then)
    return {pin: then[pin] if same.get(pin) == digests else now[pin] for pin, digests in _comparable(now).items()}


def _nameless(error: str) -> str:
    """A rename changes no behaviour."""
    return re.sub(r"([Nn]ode) '[^']*'", r"\1", error)
