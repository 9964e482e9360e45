import { api, isMissing } from "@/api/client";
import { hasLibraryAgent } from "./drafts";
import type { Run } from "./useLiveRun";

/** A run outlasts its agent, and the share that allowed it. */
export function useAgentOf(run: Run) {
  const params = { path: { agent_id: run.agent } };
  const query = api.useQuery("get", "/api/v1/agents/{agent_id}", { params }, { enabled: hasLibraryAgent(run) });
  const isGone = isMissing(query.error);
  return { agent: isGone ? undefined : query.data, isGone };
}
