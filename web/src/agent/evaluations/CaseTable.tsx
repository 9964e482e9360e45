import { useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { Button } from "@/ui/Button";
import { Switch } from "@/ui/fields";
import { duration } from "@/ui/format";
import { Section } from "@/ui/layout";
import { Notice, Status } from "@/ui/tones";
import { costOf, variantName } from "./variants";

const CASES_AT_ONCE = 100;

export function CaseTable({ evaluation: { cases, variants } }: { evaluation: Schemas["Evaluation"] }) {
  const [onlyFailures, setOnlyFailures] = useState(false);
  const [shown, setShown] = useState(CASES_AT_ONCE);
  const rows = [...cases.entries()].filter(
    ([, { trials }]) =>
      !onlyFailures || trials.some((trial) => trial?.status === "failed" || trial?.status === "error"),
  );
  const places = [...variants.entries()];
  return (
    <Section title="Cases" actions={<Switch label="Only failures" checked={onlyFailures} onChange={setOnlyFailures} />}>
      {rows.length ? (
        <div className="card overflow-x-auto">
          <table
            aria-label="Cases"
            className="w-full table-fixed text-left"
            style={{ minWidth: `${12 + 16 * variants.length}rem` }}
          >
            <thead className="text-muted text-xs">
              <tr className="*:px-4 *:py-2 *:font-medium">
                <th scope="col" className="w-48">
                  Case
                </th>
                {places.map(([at, variant]) => (
                  <th key={at} scope="col" className="wrap-anywhere">
                    {variantName(variant)}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.slice(0, shown).map(([number, { name, trials }]) => (
                <tr key={number} className="border-t align-top *:px-4 *:py-2.5">
                  <th scope="row" className="font-medium wrap-anywhere">
                    {name}
                  </th>
                  {places.map(([at]) => (
                    <td key={at}>
                      <Trial trial={trials[at]} />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      ) : (
        <Notice tone="good">No case has failed.</Notice>
      )}
      {rows.length > shown && (
        <Button className="justify-self-center" onClick={() => setShown(shown + CASES_AT_ONCE)}>
          Show more
        </Button>
      )}
    </Section>
  );
}

function Trial({ trial }: { trial?: Schemas["Trial"] | null }) {
  if (!trial) return <span className="text-muted">Not tried</span>;
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-muted text-xs tabular-nums">
        <Status status={trial.status} />
        {trial.seconds !== null && <span>{duration(trial.seconds)}</span>}
        <span>{costOf(trial)}</span>
        {trial.run_id && (
          <Link to={`/runs/${trial.run_id}`} className="link">
            Open run
          </Link>
        )}
      </div>
      {trial.reasons.length > 0 && <p className="whitespace-pre-line wrap-anywhere">{trial.reasons.join("\n")}</p>}
    </div>
  );
}
