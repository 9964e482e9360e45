import { useLayoutEffect, useRef } from "react";
import { useLocation, useNavigationType } from "react-router";

const offsets = new Map<string, number>();

/** What a browser does on a new page, for the element that scrolls here: the top, or on Back the place that was left. */
export function useArrival() {
  const main = useRef<HTMLElement>(null);
  const { key } = useLocation();
  const way = useNavigationType();
  useLayoutEffect(() => {
    const element = main.current;
    if (!element) return;
    if (way !== "REPLACE") {
      element.scrollTop = (way === "POP" && offsets.get(key)) || 0;
      // The link that led here has gone with its page.
      if (document.activeElement === document.body) element.focus({ preventScroll: true });
    }
    offsets.set(key, element.scrollTop);
  }, [key, way]);
  return { ref: main, onScroll: () => void offsets.set(key, main.current?.scrollTop ?? 0) };
}
