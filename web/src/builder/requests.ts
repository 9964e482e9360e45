import { http } from "@/api/client";

export async function agentOf(id: string) {
  const { data } = await http.GET("/api/v1/agents/{agent_id}", { params: { path: { agent_id: id } } });
  return data as NonNullable<typeof data>;
}

export async function versionOf(id: string, version: number) {
  const params = { path: { agent_id: id, version } };
  const { data } = await http.GET("/api/v1/agents/{agent_id}/versions/{version}", { params });
  return data as NonNullable<typeof data>;
}
