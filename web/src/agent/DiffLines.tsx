import clsx from "clsx";
import type { Schemas } from "@/api/client";

type Line = Schemas["Line"];

const LOOKS = {
  same: { mark: " ", row: "text-muted", Tag: "span" },
  gap: { mark: "…", row: "bg-subtle text-muted", Tag: "span" },
  added: { mark: "+", row: "bg-good-soft", Tag: "ins" },
  removed: { mark: "−", row: "bg-bad-soft", Tag: "del" },
} as const;

export function DiffLines({ lines }: { lines: Line[] }) {
  return (
    <div className="overflow-hidden rounded-lg border bg-canvas font-mono text-xs leading-5">
      {lines.map(({ kind, text }, index) => {
        const { mark, row, Tag } = LOOKS[kind];
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never move
          <div key={index} className={clsx("flex pr-2", row)}>
            <span className="w-6 shrink-0 select-none whitespace-pre text-center text-muted" aria-hidden>
              {mark}
            </span>
            <Tag className="min-w-0 whitespace-pre-wrap no-underline wrap-anywhere">{text}</Tag>
          </div>
        );
      })}
    </div>
  );
}
