import type { Schemas } from "@/api/client";

type Right = Schemas["AgentSummary"]["right"];
const RIGHTS: Right[] = ["view", "run", "edit", "own"];

/** Each right includes those before it. */
export const allows = (agent: { right: Right }, right: Right) => RIGHTS.indexOf(agent.right) >= RIGHTS.indexOf(right);
