import { Tabs } from "radix-ui";
import { useState } from "react";
import { ReviewCard } from "@/reviews/ReviewCard";
import { UNSAVED } from "@/runs/drafts";
import { HeldWrites, Warnings } from "@/runs/Findings";
import type { LiveState } from "@/runs/liveState";
import { Outputs } from "@/runs/Outputs";
import { Progress } from "@/runs/Progress";
import { isOver } from "@/runs/paths";
import type { Run } from "@/runs/useLiveRun";
import { Button } from "@/ui/Button";
import { TAB } from "@/ui/layout";
import { FormError } from "@/ui/states";
import { Badge, Notice } from "@/ui/tones";
import { useBuilder } from "../store";
import { NodeSteps } from "./NodeSteps";
import { usePlace } from "./place";
import { Items } from "./Stepper";
import { selectedNode, useRunning, useShownRun } from "./state";
import { useChanges, useMarks } from "./useMarks";

const CONTENT =
  "grid min-h-0 flex-1 grid-cols-1 content-start gap-3 overflow-y-auto p-3 -outline-offset-2 data-[state=inactive]:hidden";

/** The item chosen in each loop of the trail. A choice made further out clears those within. */
function useChoices(trail: readonly string[]) {
  const [choices, setChoices] = useState<{ node: string; at?: number }[]>([]);
  const current = trail.map((node, depth) => (choices[depth]?.node === node ? choices[depth].at : undefined));
  const choose = (depth: number, at?: number) =>
    setChoices(trail.slice(0, depth + 1).map((node, each) => ({ node, at: each === depth ? at : current[each] })));
  return [current, choose] as const;
}

type Props = { run: Run; live: LiveState; isConnected: boolean };

export default function RunDetails({ run, live, isConnected }: Props) {
  const trail = useBuilder((state) => state.trail);
  const node = useBuilder(selectedNode);
  const isAnothers = useBuilder(({ base }) => run.agent !== UNSAVED && run.agent !== base?.id);
  const tab = useRunning((running) => running.tab);
  const { showRun } = useShownRun();
  const [choices, choose] = useChoices(trail);
  const { place, error } = usePlace(run, trail, choices);
  const changes = useChanges(run);
  const stateOf = useMarks(run, live, place, changes);

  const hasEnded = isOver(run.status);
  const urgent = (
    <>
      {!hasEnded && !isConnected && (
        <Notice tone="warn">The connection was lost. This catches up as soon as it is back.</Notice>
      )}
      <FormError error={error} />
      {run.reviews.map((review) => (
        <ReviewCard key={review.id} review={review} inRun />
      ))}
    </>
  );
  return (
    <Tabs.Root
      value={node === undefined ? "run" : tab}
      onValueChange={(chosen) => useRunning.setState({ tab: chosen as typeof tab })}
      className="flex min-h-0 flex-1 flex-col"
    >
      <div className="flex shrink-0 flex-wrap items-center gap-x-3 border-b pr-3 text-xs">
        <Tabs.List aria-label="Run details" className="mr-auto flex">
          <Tabs.Trigger value="run" className={TAB}>
            Result
          </Tabs.Trigger>
          <Tabs.Trigger
            value="node"
            disabled={node === undefined}
            className={`${TAB} max-w-64 truncate disabled:font-normal`}
          >
            {node ?? "Select a node to see its steps"}
          </Tabs.Trigger>
        </Tabs.List>
        <Items levels={place?.levels ?? []} choices={choices} onChoose={choose} />
        {run.only && (
          <Button small look="quiet" onClick={() => showRun(run.only?.run, "node")}>
            Back to the whole run
          </Button>
        )}
        {isAnothers ? (
          <Badge tone="warn">This run is another agent's</Badge>
        ) : (
          changes?.isEdited && <Badge tone="warn">The graph has been edited since this run</Badge>
        )}
      </div>
      <Tabs.Content value="run" className={CONTENT}>
        {urgent}
        {run.error && <Notice tone={run.status === "failed" ? "bad" : "neutral"}>{run.error}</Notice>}
        {!hasEnded && <Progress run={run} open={live.open} />}
        {(hasEnded || Object.keys(run.outputs).length > 0) && (
          <section aria-label="Outputs">
            <Outputs outputs={run.outputs} counts={run.output_counts} runId={run.id} />
          </section>
        )}
        {run.dry_run && (hasEnded || run.write_count > 0) && <HeldWrites run={run} />}
        <Warnings warnings={run.warnings} />
      </Tabs.Content>
      <Tabs.Content value="node" className={CONTENT}>
        {urgent}
        {node !== undefined && (
          <NodeSteps key={JSON.stringify([trail, node])} {...{ run, node, place }} state={stateOf(node)} />
        )}
        {run.only && run.dry_run && hasEnded && <HeldWrites run={run} />}
      </Tabs.Content>
    </Tabs.Root>
  );
}
