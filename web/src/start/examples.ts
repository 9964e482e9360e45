import { AlignLeft, type LucideIcon, MailCheck, Newspaper, Table2 } from "lucide-react";
import { parse } from "yaml";
import { http, raw, type Schemas } from "@/api/client";
import morningBrief from "../../../examples/morning-brief.yaml?raw";
import paymentReminder from "../../../examples/payment-reminder.yaml?raw";
import salesReport from "../../../examples/sales-report.yaml?raw";
import sampleFeed from "../../../examples/sample-feed.xml?raw";
import shortSummary from "../../../examples/short-summary.yaml?raw";

export type Example = {
  source: string;
  name: string;
  description: string;
  icon: LucideIcon;
  usesModel?: boolean;
  /** Those that have no default. */
  inputs?(): Promise<Record<string, unknown>>;
};

function example(source: string, rest: Omit<Example, "source" | "name" | "description">): Example {
  const { name, description } = parse(source);
  return { source, name, description, ...rest };
}

async function withSampleFeed() {
  const params = { path: { file_path: "treadle-sample-feed.xml" } };
  const { data } = await http.PUT("/api/v1/files/workspace/{file_path}", { params, ...raw(new Blob([sampleFeed])) });
  return { file: data?.handle };
}

export const EXAMPLES = [
  example(salesReport, { icon: Table2 }),
  example(paymentReminder, { icon: MailCheck }),
  example(shortSummary, { icon: AlignLeft, usesModel: true }),
  example(morningBrief, { icon: Newspaper, usesModel: true, inputs: withSampleFeed }),
];

/** Gives the id of the user's copy. One that they have not edited serves again. */
export async function addExample({ name, source }: Example): Promise<string> {
  const found = await http.GET("/api/v1/agents", { params: { query: { q: name, shared: false } } });
  for (const { id } of found.data?.items.filter((agent) => agent.name === name && agent.latest_version === 1) ?? []) {
    const params = { path: { agent_id: id, version: 1 } };
    if ((await http.GET("/api/v1/agents/{agent_id}/versions/{version}", { params })).data?.source === source) return id;
  }
  const { data } = await http.POST("/api/v1/agents", {
    params: { query: { message: "From the examples" } },
    ...raw(source),
  });
  return (data as Schemas["Saved"]).id;
}

/** Gives the run's id. */
export async function runExample(chosen: Example): Promise<string> {
  const [agent_id, inputs] = await Promise.all([addExample(chosen), chosen.inputs?.()]);
  const { data } = await http.POST("/api/v1/agents/{agent_id}/runs", {
    params: { path: { agent_id } },
    body: { inputs },
  });
  return (data as Schemas["RunRecord"]).id;
}
