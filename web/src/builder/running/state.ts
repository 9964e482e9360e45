import { useSearchParams } from "react-router";
import { create } from "zustand";
import type { BuilderState } from "../store";
import type { Mark } from "./marks";

type Running = {
  /** By card, for the graph on screen. A mark that has not changed stays the same object. */
  marks: ReadonlyMap<string, Mark>;
  /** The run form is open, perhaps because a start without it was refused. */
  form: { dryRun: boolean; refusal?: unknown } | undefined;
  tab: "run" | "node";
  isCollapsed: boolean;
};

export const useRunning = create<Running>(() => ({
  marks: new Map(),
  form: undefined,
  tab: "run",
  isCollapsed: false,
}));

export const selectedNode = ({ selection }: BuilderState) =>
  selection.length === 1 && selection[0]?.kind === "node" ? selection[0].name : undefined;

/** The run that is shown is in the address, so it survives a reload. */
export function useShownRun() {
  const [search, setSearch] = useSearchParams();
  const showRun = (run?: string, tab: Running["tab"] = "run") => {
    useRunning.setState({ tab, isCollapsed: false });
    setSearch(run ? { run } : {}, { replace: true });
  };
  return { runId: search.get("run") || undefined, showRun };
}
