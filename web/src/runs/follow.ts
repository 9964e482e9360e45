import type { LiveState, RunEvent } from "./liveState";
import { isOver } from "./paths";

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 8000;

type Listener = { onEvent(event: RunEvent): void; onConnection(isConnected: boolean): void };

/** Feeds a run's events to `state` from its cursor, coming back after any loss. Returns the way to stop. */
export function follow(runId: string, state: LiveState, { onEvent, onConnection }: Listener): () => void {
  let source: EventSource | undefined;
  let timer: number | undefined;
  let delay = FIRST_DELAY_MS;
  let hasEnded = false;

  function hangUp() {
    source?.close();
    clearTimeout(timer);
    state.markGap();
  }

  // A browser's own reconnecting gives up at the first 502.
  function comeBack() {
    hangUp();
    if (!hasEnded) onConnection(false);
    timer = window.setTimeout(connect, delay);
    delay = Math.min(delay * 2, LONGEST_DELAY_MS);
  }

  function connect() {
    hangUp();
    // A browser has six connections to a server for all its tabs, so a hidden one gives its own up.
    if (document.hidden) return;
    source = new EventSource(`/api/v1/runs/${encodeURIComponent(runId)}/events?cursor=${state.cursor}`);
    source.onopen = () => onConnection(true);
    source.onerror = comeBack;
    source.onmessage = ({ data }) => {
      const event: RunEvent = JSON.parse(data);
      delay = FIRST_DELAY_MS;
      hasEnded = event.kind === "status" && isOver(event.status ?? "");
      state.apply(event);
      onEvent(event);
    };
  }

  const listening = new AbortController();
  window.addEventListener("offline", comeBack, listening);
  window.addEventListener("online", connect, listening);
  document.addEventListener("visibilitychange", connect, listening);
  connect();
  return () => {
    listening.abort();
    hangUp();
  };
}
