import { useState } from "react";
import { stringify } from "yaml";
import type { Schemas } from "@/api/client";
import { Button } from "@/ui/Button";
import { Badge } from "@/ui/tones";
import { DiffLines } from "../DiffLines";

type Change = Schemas["Change"];

const KINDS = {
  added: ["good", "Added"],
  removed: ["bad", "Removed"],
  changed: ["warn", "Changed"],
  renamed: ["warn", "Renamed"],
} as const;
const FIRST_CHANGES = 50;
const LINES_OF_A_VALUE = 30;

export function ChangeList({ changes }: { changes: Change[] }) {
  const [shown, setShown] = useState(FIRST_CHANGES);
  return (
    <ul aria-label="Changes" className="divide-y">
      {changes.slice(0, shown).map((change) => (
        <li
          key={JSON.stringify([change.kind, change.subject, change.node, change.name])}
          className="grid grid-cols-1 gap-2 px-4 py-3"
        >
          <p className="flex items-start gap-2">
            <Badge tone={KINDS[change.kind][0]}>{KINDS[change.kind][1]}</Badge>
            <span className="min-w-0 text-muted wrap-anywhere">
              {change.subject}{" "}
              {change.kind === "renamed" && (
                <>
                  <Name name={String(change.before)} /> to{" "}
                </>
              )}
              <Name name={change.name} />
              {change.node !== null && (
                <>
                  {" "}
                  of node <Name name={change.node} />
                </>
              )}
            </span>
          </p>
          {change.kind !== "renamed" && <DiffLines lines={linesOf(change)} />}
        </li>
      ))}
      {changes.length > shown && (
        <li className="p-3 text-center">
          <Button onClick={() => setShown(shown * 2)}>Show more</Button>
        </li>
      )}
    </ul>
  );
}

const Name = ({ name }: { name: string }) => <span className="font-medium text-ink">{name}</span>;

function linesOf({ kind, before, after, lines }: Change): Schemas["Line"][] {
  if (lines?.length) return lines;
  return [...(kind === "added" ? [] : spelt("removed", before)), ...(kind === "removed" ? [] : spelt("added", after))];
}

/** As YAML, which tells 1 from "1". */
function spelt(kind: "added" | "removed", value: unknown): Schemas["Line"][] {
  const all = stringify(value, { lineWidth: 0 }).trimEnd().split("\n");
  const lines = all.slice(0, LINES_OF_A_VALUE).map((text) => ({ kind, text }));
  return all.length > lines.length ? [...lines, { kind: "gap", text: `${all.length - lines.length} more` }] : lines;
}
