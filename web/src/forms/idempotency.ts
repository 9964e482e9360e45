import { useRef } from "react";

// Not randomUUID, which a page served over plain HTTP lacks.
export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36) as string;

const DOUBLE_CLICK_MS = 1000;

/** The same request keeps its key until just after it succeeded, so a double click or a resend starts one run. */
export function useIdempotencyKey() {
  const last = useRef({ request: "", key: "", expires: 0 });
  return {
    keyFor(body: unknown): string {
      const request = JSON.stringify(body);
      if (request !== last.current.request || performance.now() > last.current.expires)
        last.current = { request, key: randomId() + randomId(), expires: Number.POSITIVE_INFINITY };
      return last.current.key;
    },
    succeeded() {
      last.current.expires = performance.now() + DOUBLE_CLICK_MS;
    },
  };
}
