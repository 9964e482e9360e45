import clsx from "clsx";
import { lazy, Suspense, useMemo } from "react";
import { canFormat, fileName, PLACEHOLDER } from "./kinds";
import { FileValue, Placeholder, useMore } from "./parts";

const Markdown = lazy(() => import("./Markdown"));

export function Text({ text, formatted, compact }: { text: string; formatted: boolean; compact?: boolean }) {
  const [shown, more] = useMore(text.length, compact ? 600 : 20_000, "characters");
  const part = more ? `${text.slice(0, shown)}…` : text;
  const plain = <p className={clsx("whitespace-pre-wrap wrap-anywhere", !compact && "leading-relaxed")}>{part}</p>;
  const isFormatted = useMemo(() => formatted && canFormat(text), [formatted, text]);
  if (!text) return <p className="text-muted">Empty text</p>;
  return (
    <div>
      {isFormatted ? (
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

/** A list of texts or files, as a loop's results often are. */
export function Texts({ texts, formatted, compact }: { texts: string[]; formatted: boolean; compact?: boolean }) {
  const [shown, more] = useMore(texts.length, compact ? 5 : 20, "items");
  return (
    <>
      <ol className="grid grid-cols-1 gap-1.5">
        {[...texts.slice(0, shown).entries()].map(([index, text]) => {
          const name = fileName(text);
          return (
            <li key={index} className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-2">
              <span className="min-w-4 select-none text-right font-mono text-muted text-xs" aria-hidden>
                {index}
              </span>
              <div>
                {name ? (
                  <FileValue handle={text} name={name} preview />
                ) : text === PLACEHOLDER ? (
                  <Placeholder />
                ) : (
                  <Text text={text} formatted={formatted} compact={compact} />
                )}
              </div>
            </li>
          );
        })}
      </ol>
      {more}
    </>
  );
}
