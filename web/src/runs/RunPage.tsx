import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import { ReviewCard } from "@/reviews/ReviewCard";
import { WriteRequest } from "@/reviews/Subject";
import { count, money } from "@/ui/format";
import { Page, Section } from "@/ui/layout";
import { Loaded } from "@/ui/states";
import { Time } from "@/ui/Time";
import { Badge, Notice, Status } from "@/ui/tones";
import { DownloadLink, useMore } from "@/values/parts";
import { wholeAddress } from "@/values/whole";
import { Elapsed } from "./Elapsed";
import { Inputs, Outputs } from "./Outputs";
import { Progress } from "./Progress";
import { isOver } from "./paths";
import { RunActions } from "./RunActions";
import { Timeline } from "./Timeline";
import { type Run, useLiveRun } from "./useLiveRun";

const BACK = { to: "/runs", label: "Runs" };

export default function RunPage() {
  const { runId } = useParams();
  const { run, query, live, isConnected } = useLiveRun(runId, { past: false });
  if (!run) {
    return (
      <Page title="Run" back={BACK}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  }
  const hasEnded = isOver(run.status);
  const beside = (
    <span aria-live="polite" className="flex gap-1.5" data-testid="run-status">
      <Status status={run.interrupted ? "interrupted" : run.status} />
      {run.dry_run && <Badge tone="info">Dry run</Badge>}
    </span>
  );
  return (
    <Page
      key={run.id}
      title={run.name || "Unnamed agent"}
      back={BACK}
      beside={beside}
      description={<span className="font-mono text-xs">{run.id}</span>}
      actions={<RunActions run={run} />}
    >
      {!hasEnded && (!isConnected || query.error) && (
        <Notice tone="warn">The connection was lost. This page catches up as soon as it is back.</Notice>
      )}
      {run.error && <Notice tone={run.status === "failed" ? "bad" : "neutral"}>{run.error}</Notice>}
      <Warnings warnings={run.warnings} />
      <Facts run={run} />
      {run.reviews.map((review) => (
        <ReviewCard key={review.id} review={review} inRun />
      ))}
      {run.review_count > run.reviews.length && (
        <Notice>{(run.review_count - run.reviews.length).toLocaleString("en")} more will follow these.</Notice>
      )}
      {!hasEnded && <Progress run={run} open={live.open} />}
      {(hasEnded || Object.keys(run.outputs).length > 0) && (
        <Section title={hasEnded ? "Outputs" : "Outputs so far"}>
          <Outputs outputs={run.outputs} counts={run.output_counts} runId={run.id} />
        </Section>
      )}
      {run.dry_run && (hasEnded || run.write_count > 0) && <HeldWrites run={run} />}
      <Timeline run={run} />
      {Object.keys(run.inputs).length > 0 && (
        <Section title="Inputs">
          <Inputs inputs={run.inputs} runId={run.id} />
        </Section>
      )}
    </Page>
  );
}

function Facts({ run }: { run: Run }) {
  const usage = Object.values(run.usage);
  const total = (name: string) => usage.reduce((sum, each) => sum + Number(each[name]), 0).toLocaleString("en");
  const facts: [string, ReactNode][] = [
    [
      "Agent",
      run.version === null ? (
        "Not in the library"
      ) : (
        <Link key="agent" className="link" to={`/agents/${run.agent}`}>
          Version {run.version}
        </Link>
      ),
    ],
    ["Started", <Time key="time" at={run.created_at} />],
    ["Time", <Elapsed key="elapsed" run={run} />],
    ["Steps", run.steps.toLocaleString("en")],
    ["Model", Object.keys(run.usage).join(", ") || run.model],
    ["Tokens", usage.length > 0 && `${total("input_tokens")} in, ${total("output_tokens")} out`],
    [
      "Cost",
      money(run.cost_usd) +
        (run.budget_usd === null ? "" : ` of ${money(run.budget_usd)}`) +
        (usage.every((each) => each.priced) ? "" : ", and calls of unknown price"),
    ],
  ];
  return (
    <dl className="card flex flex-wrap gap-x-10 gap-y-3 px-4 py-3 max-sm:gap-x-6">
      {facts
        .filter(([, fact]) => fact)
        .map(([name, fact]) => (
          <div key={name}>
            <dt className="text-muted text-xs">{name}</dt>
            <dd className="font-medium tabular-nums wrap-anywhere">{fact}</dd>
          </div>
        ))}
    </dl>
  );
}

function Warnings({ warnings }: { warnings: string[] }) {
  const [shown, more] = useMore(warnings.length, 5, "warnings");
  if (!warnings.length) return null;
  return (
    <Notice tone="warn">
      <ul aria-label="Warnings" className="grid gap-1">
        {warnings.slice(0, shown).map((warning) => (
          <li key={warning}>{warning}</li>
        ))}
      </ul>
      {more}
    </Notice>
  );
}

function HeldWrites({ run }: { run: Run }) {
  const whole = { run: run.id, of: "writes" } as const;
  const hasMore = run.write_count > run.writes.length;
  return (
    <Section
      title="Held writes"
      description={
        run.write_count
          ? `A real run would have made ${count(run.write_count, "write")}.${hasMore ? ` These are the first ${run.writes.length}.` : ""}`
          : "A real run would have made no write."
      }
      actions={hasMore && <DownloadLink href={wholeAddress(whole)}>Download all</DownloadLink>}
    >
      {run.write_count > 0 && (
        <ol className="card divide-y">
          {[...run.writes.entries()].map(([index, write]) => (
            <li key={index} className="px-4 py-3">
              <p className="mb-1 font-medium text-muted text-xs wrap-anywhere">
                {write.step} · {write.call}
              </p>
              <WriteRequest request={write.request} whole={{ ...whole, index }} />
            </li>
          ))}
        </ol>
      )}
    </Section>
  );
}
