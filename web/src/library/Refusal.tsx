import { ApiError, messageOf } from "@/api/client";
import { Notice } from "@/ui/tones";

/** Why a file was refused: each problem with its line. */
export function Refusal({ error }: { error: unknown }) {
  const problems = error instanceof ApiError ? error.problems : [];
  if (!problems.length) return <Notice tone="bad">{messageOf(error)}</Notice>;
  return (
    <ul aria-label="Problems" className="divide-y rounded-lg border">
      {problems.map(({ line, node, pin, message }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two may be alike, and none moves
        <li key={index} className="flex gap-3 px-3 py-2">
          {line !== null && <span className="w-16 shrink-0 font-medium text-bad tabular-nums">Line {line}</span>}
          <span className="min-w-0 whitespace-pre-line wrap-anywhere">
            {node && (
              <code className="mr-2 rounded bg-subtle px-1.5 py-0.5 text-xs">{pin ? `${node}.${pin}` : node}</code>
            )}
            {message}
          </span>
        </li>
      ))}
    </ul>
  );
}
