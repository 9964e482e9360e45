"""Brings a test up to date with its agent: the reads that it lacks are made, and no write is."""

import asyncio
from dataclasses import dataclass

from treadle.graph.values import Json
from treadle.platform.catalogue import Runnable
from treadle.platform.choices import Choices
from treadle.platform.replay.differences import Difference, changed_outcome
from treadle.platform.replay.expectations import Ruling
from treadle.platform.replay.judge import ruling_of, ruling_request
from treadle.platform.replay.player import Outside, Player, find_ruling
from treadle.platform.replay.recording import make_test, outcome_of
from treadle.platform.replay.test_file import AgentTest, Expected, KeptRuling
from treadle.platform.runs import Runs
from treadle.sdk.services import NANOS


@dataclass(frozen=True)
class Update:
    test: AgentTest | None
    """None if the agent falls short in a way that an update must not paper over."""
    differences: list[Difference]
    cost_usd: float


def update(test: AgentTest, runnable: Runnable, outside: Outside, owner: str) -> Update:
    """Exact outputs and writes become what they are now. The status and looser expectations must still hold."""
    player = Player(test, runnable, outside.home.settings, outside)
    player.play()
    records = player.journal.records
    judge = _KeepingJudge(test.rulings, outside, owner, sum(each.cost for each in records) / NANOS)
    outcome = outcome_of(records)
    loose = {name: each for name, each in test.expect.outputs.items() if not isinstance(each, list)}
    expect = Expected.model_validate({**outcome, "outputs": outcome["outputs"] | loose})
    wanted = expect.model_copy(update={"status": test.expect.status})
    if obstacles := player.playback.obstacles or list(changed_outcome(wanted, outcome, judge)):
        return Update(None, obstacles, judge.spent)
    differences = player.differences(judge)
    head = {"name": test.name, "agent": test.agent, "inputs": test.inputs, "pins": test.pins}
    made = make_test(head, player.options, records, player.files, player.mask)
    changes = {"expect": expect, **({"rulings": judge.used} if judge.used else {})}
    return Update(made.model_copy(update=changes) if differences or judge.has_asked else test, differences, judge.spent)


class _KeepingJudge:
    def __init__(self, kept: list[KeptRuling], outside: Outside, owner: str, spent: float) -> None:
        self._kept, self._outside, self._owner = kept, outside, owner
        self.spent = spent
        self.used: list[KeptRuling] = []
        self.has_asked = False

    def __call__(self, criterion: str, value: Json) -> Ruling:
        ruling = find_ruling(self.used + self._kept, criterion, value) or self._ask(criterion, value)
        if ruling not in self.used:
            self.used.append(ruling)
        return Ruling(ruling.passed, ruling.reason)

    def _ask(self, criterion: str, value: Json) -> KeptRuling:
        home, budget = self._outside.home, self._outside.budget_usd
        choices = Choices(budget_usd=None if budget is None else max(budget - self.spent, 0))
        record = asyncio.run(Runs(home, self._owner).start(ruling_request(home.catalogue, criterion, value, choices)))
        self.spent, self.has_asked = self.spent + record.cost_usd, True
        ruling = ruling_of(record)
        return KeptRuling(criterion=criterion, value=value, passed=ruling.passed, reason=ruling.reason)
