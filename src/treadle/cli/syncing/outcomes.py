"""What became of each file."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from treadle.client import TestResult
from treadle.errors import InputError, Unauthenticated
from treadle.graph.problems import InvalidAgent

CONFLICT = (
    "changed both here and on the server, so neither was overwritten. "
    "`treadle push --force` keeps the file, and `treadle pull --force` keeps the server's."
)


@dataclass(frozen=True)
class Outcome:
    kind: Literal["added", "updated", "held", "tested", "moved", "unchanged", "missing", "conflict", "failed"]
    file: str
    detail: str = ""


def attempt(file: str, action: Callable[[], Outcome]) -> Outcome:
    """One file's fault does not hold back the others."""
    try:
        return action()
    except Unauthenticated:
        raise
    except InvalidAgent as error:
        return Outcome("failed", file, "".join(f"\n  {replace(each, file=file)}" for each in error.problems))
    except InputError as error:
        return Outcome("failed", file, str(error))


def result_lines(results: list[TestResult]) -> Iterator[str]:
    for result in results:
        yield f"  {result.status:<8} {result.name}"
        for each in result.differences:
            yield textwrap.indent(f"{each.step}: {each.summary}\n{each.detail}".removeprefix(": ").rstrip(), "    ")
