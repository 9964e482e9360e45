import type { Schemas } from "@/api/client";

export type Agent = Schemas["AgentSummary"];
