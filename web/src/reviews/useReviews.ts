import { http } from "@/api/client";
import { usePages } from "@/api/pages";

/** The inbox and its count share one query, so they never disagree. */
export const useReviews = (refetchInterval: number) =>
  usePages(
    ["reviews"],
    (cursor) => http.GET("/api/v1/reviews/overview", { params: { query: { cursor, limit: 20 } } }),
    {
      refetchInterval,
    },
  );
