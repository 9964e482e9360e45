"""`runs list` and `runs show`."""

import itertools
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from treadle.cli.runs import RunId
from treadle.cli.terminal import AsJson, local_time, money, plain_errors, print_json, print_table, say

app = typer.Typer(help="Look at past runs.", no_args_is_help=True)


@app.command("list")
def list_(
    status: Annotated[
        Literal["queued", "running", "waiting", "succeeded", "failed", "cancelled"] | None, typer.Option()
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    from treadle.platform.history import History
    from treadle.platform.home import LOCAL_USER, Home

    with plain_errors():
        found = History(Home(), LOCAL_USER).list(status=status, limit=limit)
    if as_json:
        print_json({"items": [asdict(run) for run in found]})
        return
    rows = (
        [
            run.id,
            "interrupted" if run.interrupted else run.status,
            local_time(run.created_at),
            f"{run.seconds:.1f} s",
            money(run.cost_usd),
            run.name,
        ]
        for run in found
    )
    print_table(["ID", "STATUS", "STARTED", "TIME", "COST", "AGENT"], rows, empty="No runs yet.")


@app.command()
def show(
    run_id: RunId,
    limit: Annotated[int, typer.Option(min=1, help="The most steps to show. Failed ones are always shown.")] = 200,
    as_json: AsJson = False,
) -> None:
    """Show a run: each step with its outputs, time, tokens and cost."""
    from treadle.cli.progress import measures
    from treadle.cli.report import print_ending, print_outputs
    from treadle.graph.values import preview
    from treadle.platform.history import History
    from treadle.platform.home import LOCAL_USER, Home
    from treadle.platform.runs import Runs

    with plain_errors():
        home = Home()
        record = Runs(home, LOCAL_USER).get(run_id)
        every = History(home, LOCAL_USER).steps(run_id)
        steps, left_out = list(itertools.islice(every, limit)), 0
        for step in every:
            if step.status == "failed":
                steps.append(step)
            else:
                left_out += 1
    if as_json:
        print_json({**record.to_json(), "steps": [asdict(step) for step in steps], "steps_left_out": left_out})
        return
    rows = (
        [
            step.label,
            step.status,
            measures(step),
            step.error
            or ", ".join(f"{pin}: {preview(each)}" for pin, values in step.outputs.items() for each in values[:3]),
        ]
        for step in steps
    )
    print_table(["STEP", "STATUS", "USED", "RESULT"], rows)
    if left_out:
        say(f"… and {left_out:,} more steps. Raise --limit to see them.")
    print_outputs(record)
    print_ending(record)
