import { api, type Schemas } from "@/api/client";
import { useMe } from "@/api/me";
import { UNSAVED } from "@/runs/drafts";
import { isOver } from "@/runs/paths";
import type { Run } from "@/runs/useLiveRun";
import { Select } from "@/ui/fields";
import { useBuilder } from "../store";
import { useMemory } from "./memory";
import { useShownRun } from "./state";

type Summary = Schemas["RunSummary"];
const LOOK_MILLISECONDS = 5000;

function useRunsOf(agent: string | undefined): Summary[] {
  const { data } = api.useQuery(
    "get",
    "/api/v1/runs",
    { params: { query: { agent, limit: 50 } } },
    {
      enabled: !!agent,
      refetchInterval: ({ state }) => !!state.data?.items.some((run) => !isOver(run.status)) && LOOK_MILLISECONDS,
    },
  );
  return (agent && data?.items) || [];
}

/** The open agent's latest runs, newest first. */
export function useEarlierRuns(shown: Run | undefined): Summary[] {
  const unsaved = useMemory((memory) => memory.unsavedRuns);
  const runs = [
    ...useRunsOf(useBuilder((state) => state.base?.id)),
    ...useRunsOf(unsaved.length ? UNSAVED : undefined).filter((run) => unsaved.includes(run.id)),
  ].filter((run) => run.id !== shown?.id);
  return (shown ? [shown, ...runs] : runs).sort((one, other) => other.created_at - one.created_at);
}

export function RunChoice({ runs }: { runs: Summary[] }) {
  const { runId, showRun } = useShownRun();
  const time = new Intl.DateTimeFormat(undefined, {
    timeZone: useMe().timezone,
    ...({ month: "short", day: "numeric", hour: "numeric", minute: "numeric", second: "numeric" } as const),
  });
  const isListed = runs.some((run) => run.id === runId);
  return (
    <Select
      aria-label="Run shown"
      className="h-7! w-70! py-0! text-xs"
      value={isListed ? runId : ""}
      onChange={({ target }) => showRun(target.value)}
    >
      {!isListed && <option value="">Show an earlier run</option>}
      {runs.map(({ id, created_at, version, status }) => (
        <option key={id} value={id}>
          {[time.format(created_at * 1000), version === null ? "draft" : `version ${version}`, status].join(" · ")}
        </option>
      ))}
    </Select>
  );
}
