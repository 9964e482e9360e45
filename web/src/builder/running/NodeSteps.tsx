import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { NodeState } from "@/runs/liveState";
import { Inputs, Outputs } from "@/runs/Outputs";
import { isOver } from "@/runs/paths";
import type { Run } from "@/runs/useLiveRun";
import { duration, money } from "@/ui/format";
import { Loaded } from "@/ui/states";
import { Notice, Status } from "@/ui/tones";
import { cardId } from "../canvas/cards";
import { tallyOf } from "./marks";
import { NodeActions } from "./NodeActions";
import { freshness, type Place, stepValues } from "./place";
import { Stepper } from "./Stepper";
import { useRunning } from "./state";

type Props = { run: Run; node: string; state: NodeState | undefined; place: Place | undefined };

/** What one node was given, and gave, a step at a time. */
export function NodeSteps({ run, node, state, place }: Props) {
  const mark = useRunning(({ marks }) => marks.get(cardId({ kind: "node", name: node })));
  const [chosen, choose] = useState<number>();
  const steps = (place?.steps.get(node) ?? []).filter((step) => step.status !== "skipped");
  const at = Math.min(chosen ?? Number.POSITIVE_INFINITY, steps.length - 1);
  const step = steps[at];
  const isOverAll = !!place && place.scope === undefined;
  const path = isOverAll ? state?.step : step?.path;
  const [status, why] = steps.length > 1 ? [step?.status, step?.error] : [mark?.status, mark?.why];
  const facts = [
    isOverAll && state && tallyOf(state),
    step && step.status !== "running" && duration(step.ended_at - step.started_at),
    !!step?.output_tokens && `${step.input_tokens} tokens in, ${step.output_tokens} out`,
    !!step?.cost_usd && money(step.cost_usd),
    mark?.aside,
  ];
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        {status && <Status status={status} />}
        {steps.length > 1 && <Stepper noun="step" total={steps.length} at={at} onChange={choose} />}
        <p className="mr-auto text-muted text-xs">
          {status
            ? facts.filter(Boolean).join(" · ")
            : isOver(run.status)
              ? "This node had no part in this run."
              : "This node has not run yet."}
        </p>
        {place?.scope === "" && <NodeActions {...{ run, node, state }} />}
      </div>
      {why && <Notice tone={status === "skipped" ? "neutral" : status === "handled" ? "warn" : "bad"}>{why}</Notice>}
      {state?.text && <p className="whitespace-pre-wrap leading-relaxed wrap-anywhere">{state.text}</p>}
      {isOverAll && path && (
        <p className="text-muted text-xs">The last step that gave a value. Choose an item for another.</p>
      )}
      {path && <Values run={run} path={path} />}
    </>
  );
}

function Values({ run, path }: { run: Run; path: string }) {
  const { key, ...options } = freshness(run);
  const query = useQuery({
    queryKey: ["step", key, path],
    queryFn: async () => ({ ...(await stepValues(run.id, path)), path }),
    placeholderData: keepPreviousData,
    ...options,
  });
  return (
    <Loaded query={query}>
      {({ inputs, outputs, output_counts: counts, path: step }) => (
        <div key={step} className="grid grid-cols-1 gap-x-8 gap-y-3 lg:grid-cols-2">
          <section aria-label="Step inputs">
            <h3 className="mb-1.5 font-semibold text-xs">Inputs</h3>
            {inputs ? (
              <Inputs compact {...{ inputs, step }} runId={run.id} />
            ) : (
              <p className="text-muted text-xs">No longer known.</p>
            )}
          </section>
          <section aria-label="Step outputs">
            <h3 className="mb-1.5 font-semibold text-xs">Outputs</h3>
            <Outputs compact {...{ outputs, counts, step }} runId={run.id} />
          </section>
        </div>
      )}
    </Loaded>
  );
}
