import { useEffect, useReducer } from "react";
import type { Schemas } from "@/api/client";
import { duration } from "@/ui/format";

/** How long a run took. The server counts to its last record, so while it runs the clock here goes on. */
export function Elapsed({ run }: { run: Schemas["RunSummary"] }) {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  const isRunning = run.status === "running" && !run.interrupted;
  useEffect(() => {
    const timer = isRunning ? setInterval(tick, 1000) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);
  return duration(Math.max(run.seconds, isRunning ? Date.now() / 1000 - run.created_at : 0));
}
