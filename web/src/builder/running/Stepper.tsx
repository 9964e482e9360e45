import { ChevronLeft, ChevronRight } from "lucide-react";
import { Button, IconButton } from "@/ui/Button";
import { count } from "@/ui/format";
import type { Level } from "./place";

type Props = { noun: string; total: number; at: number | undefined; onChange(at: number): void };

/** Goes through things numbered from 0. With none chosen, it stands for all. */
export function Stepper({ noun, total, at, onChange }: Props) {
  return (
    <div className="flex shrink-0 items-center gap-0.5 text-xs tabular-nums">
      <IconButton
        small
        icon={ChevronLeft}
        label={`Previous ${noun}`}
        onClick={() => onChange(((at ?? 0) + total - 1) % total)}
      />
      <span aria-live="polite" className="first-letter:uppercase">
        {at === undefined ? `All ${count(total, noun)}` : `${noun} ${at + 1} of ${total.toLocaleString("en")}`}
      </span>
      <IconButton small icon={ChevronRight} label={`Next ${noun}`} onClick={() => onChange(((at ?? -1) + 1) % total)} />
    </div>
  );
}

type ItemsProps = { levels: Level[]; choices: (number | undefined)[]; onChoose(depth: number, at?: number): void };

/** Which item of each loop around the graph on screen is shown. */
export function Items({ levels, choices, onChoose }: ItemsProps) {
  return [...levels.entries()].map(([depth, { node, total, failed }]) => {
    const chosen = choices[depth];
    const nextFailed = failed.find((at) => at > (chosen ?? -1)) ?? failed[0];
    return (
      total > 1 && (
        <fieldset key={depth} aria-label={`Items of ${node}`} className="flex items-center gap-1 text-xs">
          <span className="max-w-32 truncate font-medium">{node}</span>
          <Stepper noun="item" total={total} at={chosen} onChange={(at) => onChoose(depth, at)} />
          {nextFailed !== undefined && (
            <Button small look="quiet" onClick={() => onChoose(depth, nextFailed)}>
              Next failed
            </Button>
          )}
          <Button small look="quiet" disabled={chosen === undefined} onClick={() => onChoose(depth)}>
            All items
          </Button>
        </fieldset>
      )
    );
  });
}
