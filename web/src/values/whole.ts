import { http } from "@/api/client";

/** The place of a value in a run. With `step`, a step's path, it is that step's. */
export type Whole = {
  run: string;
  of: "inputs" | "outputs" | "writes" | "reviews";
  step?: string;
  name?: string;
  index?: number;
};

/** A larger value is only ever downloaded. */
export const MOST_LOADED_BYTES = 5 * 2 ** 20;

export function wholeAddress({ run, ...place }: Whole): string {
  const given = Object.entries(place).flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]]));
  return `/api/v1/runs/${encodeURIComponent(run)}/value?${new URLSearchParams(given)}`;
}

export async function loadWhole({ run, ...query }: Whole): Promise<unknown> {
  const { data, response } = await http.GET("/api/v1/runs/{run_id}/value", {
    params: { path: { run_id: run }, query },
    parseAs: "text",
  });
  return response.headers.get("Content-Type")?.startsWith("text/") ? (data ?? "") : JSON.parse(data as string);
}
