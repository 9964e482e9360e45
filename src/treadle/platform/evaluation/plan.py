"""What an evaluation is to run, checked as a whole before anything is spent."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from treadle import limits
from treadle.errors import InputError
from treadle.graph.values import Json
from treadle.platform.admission import RunRequest, admit_new
from treadle.platform.catalogue import Runnable
from treadle.platform.choices import Choices
from treadle.platform.evaluation.cases import Case, about
from treadle.platform.evaluation.comparison import Variant
from treadle.platform.home import Home
from treadle.platform.replay.judge import ruling_request
from treadle.platform.user_models import UserModels


@dataclass(frozen=True)
class Plan:
    variants: Sequence[tuple[Variant, Runnable]]
    cases: Sequence[Case]
    budget_usd: float | None = None
    judge_model: str | None = None
    concurrency: int = 1

    def request(self, case: int, variant: int, budget_usd: float | None) -> RunRequest:
        chosen, runnable = self.variants[variant]
        inputs = self.cases[case].inputs_for(runnable.agent.inputs)
        choices = Choices(chosen.model, budget_usd, dry_run=True, approves_reviews=True)
        return RunRequest(runnable, chosen.agent, inputs, choices, chosen.version)

    def ruling_request(self, home: Home, criterion: str, value: Json, budget_usd: float | None) -> RunRequest:
        return ruling_request(home.catalogue, criterion, value, Choices(self.judge_model, budget_usd))

    def checked(self, home: Home, owner: str) -> "Plan":
        """With its judge settled, so that every variant has the same one. Raises InputError."""
        if len(self.variants) > limits.VARIANTS:
            raise InputError(f"There are {len(self.variants)} variants, and the limit is {limits.VARIANTS}.")
        for variant in range(len(self.variants)):
            for case in range(len(self.cases)):
                with about(f"Case {case + 1}"):
                    self.request(case, variant, None).admitted([])
            admit_new(home, owner, "", self.request(0, variant, self.budget_usd), holder=None)
        if not any(isinstance(each, dict) and "judge" in each for case in self.cases for each in case.expect.values()):
            return replace(self, judge_model=None)
        plan = replace(self, judge_model=self.judge_model or UserModels(home, owner).default())
        admit_new(home, owner, "", plan.ruling_request(home, "", "", self.budget_usd), holder=None)
        return plan


def new_evaluation_id() -> str:
    return f"evl_{secrets.token_hex(8)}"
