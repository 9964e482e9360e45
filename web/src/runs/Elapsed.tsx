import { useEffect, useReducer } from "react";
import type { Schemas } from "@/api/client";
import { duration } from "@/ui/format";

type Summary = Schemas["RunSummary"];

const isRunning = (run: Summary) => run.status === "running" && !run.interrupted;

/** The server counts to a run's last record, so while it runs the clock here goes on. */
export const secondsOf = (run: Summary) =>
  Math.max(run.seconds, isRunning(run) ? Date.now() / 1000 - run.created_at : 0);

export function Elapsed({ run }: { run: Summary }) {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  const ticks = isRunning(run);
  useEffect(() => {
    const timer = ticks ? setInterval(tick, 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticks]);
  return duration(secondsOf(run));
}
