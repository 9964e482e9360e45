"""An evaluation in this process. Only its runs are stored."""

import asyncio
import time
from collections.abc import Callable

from treadle.errors import NotFound
from treadle.platform.admission import RunRequest
from treadle.platform.evaluation.comparison import Evaluation, side_by_side
from treadle.platform.evaluation.plan import Plan, new_evaluation_id
from treadle.platform.evaluation.runner import Runner, Stopped
from treadle.platform.home import LOCAL_USER, Home
from treadle.platform.run_record import RunRecord
from treadle.platform.runs import Runs
from treadle.store.evaluations import Trial


class LocalRunner(Runner):
    def __init__(self, home: Home, plan: Plan, on_trial: Callable[[Trial], object]) -> None:
        super().__init__(home, LOCAL_USER, new_evaluation_id(), plan.checked(home, LOCAL_USER))
        self._runs, self._on_trial = Runs(home, LOCAL_USER), on_trial
        self._stopping = asyncio.Event()

    def stop(self) -> None:
        """Cancel the runs under way. The report still covers what was done, and all that was spent."""
        self.status = "cancelled"
        self._stopping.set()

    async def report(self) -> Evaluation:
        plan, began = self.plan, time.time()
        async with self.home.connections():
            await self.evaluate()
        cases = side_by_side([case.name for case in plan.cases], len(plan.variants), self.trials)
        return Evaluation(self.id, self.status, None, began, plan.budget_usd, plan.judge_model, self.totals(), cases)

    async def run(self, run_id: str, request: RunRequest) -> RunRecord:
        running = asyncio.create_task(self._runs.start(request, run_id))
        stopping = asyncio.create_task(self._stopping.wait())
        await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
        stopping.cancel()
        if not running.cancel():
            return running.result()
        await asyncio.wait([running])
        try:
            return await self._runs.cancel(run_id)
        except NotFound:
            raise Stopped("The evaluation was cancelled.") from None

    async def keep(self, trial: Trial) -> None:
        self._on_trial(trial)
