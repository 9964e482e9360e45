"""What an evaluation found: each variant's totals, and each case's trials side by side."""

import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from treadle.store.evaluations import EvaluationStatus, Trial


@dataclass(frozen=True)
class Variant:
    """One side of the comparison."""

    agent: str
    """An id in the library or, for a file, its path."""
    version: int | None
    model: str | None
    """Null if each node uses its own."""


@dataclass(frozen=True)
class VariantResult(Variant):
    passed: int
    failed: int
    errors: int
    unfinished: int
    """Cases with no verdict: still to come, or left out when the evaluation stopped."""
    pass_rate: float
    """Of all cases, from 0 to 1."""
    gained: int
    """Cases that pass here, and did not in the first variant."""
    lost: int
    cost_usd: float
    judge_cost_usd: float
    priced: bool
    """False if the costs lack a model whose price is not known."""
    median_seconds: float | None
    """Of the runs that succeeded, from being accepted to their end."""


@dataclass(frozen=True)
class CaseResult:
    name: str
    trials: list[Trial | None]
    """One for each variant. Null if it has not been tried."""


@dataclass(frozen=True)
class EvaluationSummary:
    id: str
    status: EvaluationStatus
    error: str | None
    created_at: float
    budget_usd: float | None
    judge_model: str | None
    variants: list[VariantResult]


@dataclass(frozen=True)
class Evaluation(EvaluationSummary):
    cases: list[CaseResult]


def side_by_side(names: Sequence[str], variants: int, trials: Collection[Trial]) -> list[CaseResult]:
    found = {(each.case, each.variant): each for each in trials}
    return [CaseResult(name, [found.get((case, at)) for at in range(variants)]) for case, name in enumerate(names)]


def totals(variants: Sequence[Variant], cases: int, trials: Collection[Trial]) -> list[VariantResult]:
    first = {each.case: each.status for each in trials if each.variant == 0}

    def total(variant: Variant, own: list[Trial]) -> VariantResult:
        count = Counter(each.status for each in own)
        changes = Counter((first.get(each.case), each.status) for each in own)
        seconds = [each.seconds for each in own if each.seconds is not None]
        return VariantResult(
            **vars(variant),
            passed=count["passed"],
            failed=count["failed"],
            errors=count["error"],
            unfinished=cases - len(own) + count["stopped"],
            pass_rate=count["passed"] / cases,
            gained=changes["failed", "passed"] + changes["error", "passed"],
            lost=changes["passed", "failed"] + changes["passed", "error"],
            cost_usd=round(sum(each.cost_usd for each in own), 9),
            judge_cost_usd=round(sum(each.judge_cost_usd for each in own), 9),
            priced=all(each.priced for each in own),
            median_seconds=statistics.median(seconds) if seconds else None,
        )

    return [total(variant, [each for each in trials if each.variant == at]) for at, variant in enumerate(variants)]
