import { http, queries, raw, type Schemas } from "@/api/client";

/** Adds an agent file or an AutoGPT export to the library. A faulty one throws an `ApiError` with its `problems`. */
export async function importFile(file: File): Promise<Schemas["Saved"]> {
  const query = { message: `Imported from ${file.name}` };
  const { data } = await http.POST("/api/v1/agents", { params: { query }, ...raw(file) });
  void queries.invalidateQueries({ queryKey: ["pages", "agents"] });
  return data as Schemas["Saved"];
}
