import clsx from "clsx";
import { lazy, Suspense } from "react";
import { useMore } from "./parts";

const Markdown = lazy(() => import("./Markdown"));

/** Markdown takes too long to parse beyond this. */
export const MOST_FORMATTED = 70_000;

export function Text({ text, formatted, compact }: { text: string; formatted: boolean; compact?: boolean }) {
  const [shown, more] = useMore(text.length, compact ? 600 : 20_000, "characters");
  const part = more ? `${text.slice(0, shown)}…` : text;
  const plain = <p className={clsx("whitespace-pre-wrap wrap-anywhere", !compact && "leading-relaxed")}>{part}</p>;
  if (!text) return <p className="text-muted">Empty text</p>;
  return (
    <div>
      {formatted ? (
        <Suspense fallback={plain}>
          <Markdown text={part} />
        </Suspense>
      ) : (
        plain
      )}
      {more}
    </div>
  );
}
