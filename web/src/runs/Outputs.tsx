import clsx from "clsx";
import type { ReactNode } from "react";
import { count } from "@/ui/format";
import { DownloadLink, useMore } from "@/values/parts";
import { Value } from "@/values/Value";
import { wholeAddress } from "@/values/whole";

type Place = {
  /** With it, what is shortened or left out can be downloaded. */
  runId?: string;
  /** A step's path, if the values are that step's. */
  step?: string;
  compact?: boolean;
};
type Props = Place & { outputs: Record<string, unknown[]>; counts?: Record<string, number> };

/** Every value of each output: `<Outputs outputs={run.outputs} counts={run.output_counts} runId={run.id} />`. */
export function Outputs({ outputs, counts = {}, ...place }: Props) {
  const totals = new Map(Object.entries(counts));
  return (
    <Named compact={place.compact} none="No outputs.">
      {Object.entries(outputs).map(([name, values]) => [
        name,
        <Values key={name} name={name} values={values} total={totals.get(name) ?? values.length} {...place} />,
      ])}
    </Named>
  );
}

export function Inputs({ inputs, runId, step, compact }: Place & { inputs: Record<string, unknown> }) {
  return (
    <Named compact={compact} none="No inputs.">
      {Object.entries(inputs).map(([name, value]) => [
        name,
        <Value
          key={name}
          value={value}
          plain
          compact={compact}
          whole={runId ? { run: runId, of: "inputs", step, name } : undefined}
        />,
      ])}
    </Named>
  );
}

function Values({
  name,
  values,
  total,
  runId,
  step,
  compact,
}: Place & { name: string; values: unknown[]; total: number }) {
  const [shown, more] = useMore(values.length, compact ? 3 : 20, "values");
  const whole = runId ? ({ run: runId, of: "outputs", step, name } as const) : undefined;
  return (
    <div className="grid grid-cols-1 gap-2">
      {[...values.slice(0, shown).entries()].map(([index, value]) => (
        <div key={index} className={clsx(index > 0 && "border-t border-dashed pt-2")}>
          <Value value={value} compact={compact} whole={whole && { ...whole, index }} />
        </div>
      ))}
      {more && <div>{more}</div>}
      {total > values.length && (
        <div className="flex flex-wrap items-center gap-2 text-muted text-xs">
          The first {values.length} of {count(total, "value")}
          {whole && <DownloadLink href={wholeAddress(whole)}>Download all</DownloadLink>}
        </div>
      )}
    </div>
  );
}

function Named({ children, compact, none }: { children: [string, ReactNode][]; compact?: boolean; none: string }) {
  if (!children.length) return <p className={clsx("text-muted", compact && "text-xs")}>{none}</p>;
  return (
    <dl className={clsx("grid grid-cols-1", compact ? "gap-2" : "card divide-y")}>
      {children.map(([name, shown]) => (
        <div key={name} className={clsx(!compact && "px-4 py-3")}>
          <dt className={clsx("font-medium text-muted text-xs wrap-anywhere", !compact && "mb-1")}>{name}</dt>
          <dd>{shown}</dd>
        </div>
      ))}
    </dl>
  );
}
