import type { Schemas } from "@/api/client";
import { Status } from "@/ui/tones";
import { DiffLines } from "./DiffLines";

/** A version's result on each test, as a save or a replay answers it. */
export function TestResults({ results }: { results: Schemas["TestResult"][] }) {
  return (
    <ul aria-label="Test results" className="grid grid-cols-1 gap-3">
      {results.map((result) => (
        <li key={result.test_id} className="grid grid-cols-1 gap-2">
          <div className="flex items-center gap-2">
            <Status status={result.status} />
            <span className="min-w-0 font-medium wrap-anywhere">{result.name}</span>
          </div>
          <Differences differences={result.differences} />
        </li>
      ))}
    </ul>
  );
}

export function Differences({ differences = [] }: { differences?: Schemas["TestDifference"][] }) {
  return differences.map(({ step, summary, detail }, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: two may be alike, and none moves
    <div key={index} className="grid grid-cols-1 gap-1.5">
      <p className="whitespace-pre-line wrap-anywhere">
        {step && <code className="mr-2 rounded bg-subtle px-1.5 py-0.5 text-xs">{step}</code>}
        {summary}
      </p>
      {detail && <DiffLines lines={detail.trimEnd().split("\n").map(markedLine)} />}
    </div>
  ));
}

function markedLine(line: string): Schemas["Line"] {
  const kind = line.startsWith("+ ") ? "added" : line.startsWith("- ") ? "removed" : "same";
  return { kind, text: line.replace(/^[-+ ] /, "") };
}
