import { expect, test } from "vitest";
import { startOfDay } from "./days";
import { LiveState, MOST_SCOPED_NODES, MOST_TEXT, type RunEvent } from "./liveState";
import { stepLabel, stepPath } from "./paths";

function after(events: RunEvent[], live = new LiveState()) {
  for (const event of events) {
    live.apply(["started", "text"].includes(event.kind) ? event : { seq: live.cursor + 1, ...event });
  }
  return live;
}
const ask = { scope: "/my loop:0:1", node: "ask", firing: 0 };

test("a step inside a loop lights up the loop, streams, waits and ends", () => {
  const live = after([
    { kind: "text", ...ask, text: "Hel" },
    { kind: "text", ...ask, text: "lo" },
  ]);
  expect(live.node("my loop")?.status).toBe("running");
  expect(live.node("ask", ["my loop"])).toMatchObject({ status: "running", running: 1, text: "Hello" });
  expect(live.node("ask")).toBeUndefined();
  after(
    [
      { kind: "review", ...ask, id: "rev" },
      { kind: "status", status: "waiting" },
    ],
    live,
  );
  expect([live.node("my loop")?.status, live.nodeIn(ask.scope, "ask")?.status]).toEqual(["waiting", "waiting"]);
  after([{ kind: "answer", review: "rev" }], live);
  expect(live.node("my loop")?.status).toBe("running");
  after([{ kind: "step", ...ask, outputs: { text: "Hello" } }], live);
  expect(live.nodeIn(ask.scope, "ask")).toMatchObject({ status: "succeeded", outputs: { text: "Hello" }, text: "" });
  after([{ kind: "status", status: "cancelled" }], live);
  expect([live.open.size, live.node("my loop")?.status]).toEqual([0, null]);
});

test("an event that comes again counts once, and a retry mends a failure", () => {
  const live = after([{ kind: "failure", ...ask, error: "No." }]);
  live.apply({ kind: "step", ...ask, seq: 1, outputs: {} });
  expect(live.node("ask", ["my loop"])).toMatchObject({ status: "failed", failed: 1, succeeded: 0, error: "No." });
  after([{ kind: "retry" }, { kind: "started", ...ask }, { kind: "step", ...ask, outputs: {} }], live);
  expect(live.node("ask", ["my loop"])).toMatchObject({ status: "succeeded", failed: 0, error: undefined });
});

test("an overview that is out of date does not reopen a step", () => {
  const live = after([{ kind: "start" }, { kind: "step", scope: "", node: "a", firing: 0, outputs: {} }]);
  live.assume(
    ["a", "__proto__"].map((node) => ({ node, firing: 0 })),
    1,
    "running",
  );
  expect([live.node("a")?.status, live.node("__proto__")?.status]).toEqual(["succeeded", "running"]);
});

test("a long run is counted in full, and kept in part", () => {
  const scopes = Array.from({ length: MOST_SCOPED_NODES * 3 }, (_, index) => `/each:0:${index}`);
  const live = after(scopes.map((scope) => ({ kind: "step", scope, node: "a", firing: 0, outputs: { n: scope } })));
  expect(live.node("a", ["each"])).toMatchObject({ succeeded: scopes.length, outputs: { n: scopes.at(-1) } });
  expect(scopes.filter((scope) => live.nodeIn(scope, "a"))).toEqual(scopes.slice(-MOST_SCOPED_NODES));
  after([{ kind: "text", ...ask, text: `${"a".repeat(MOST_TEXT)}z` }], live);
  expect(live.nodeIn(ask.scope, "ask")?.text).toBe(`${"a".repeat(MOST_TEXT - 1)}z`);
});

test("a step's path is spelt as Python's quote spells it", () => {
  expect(stepPath({ scope: "", node: "a b/é(1):*~", firing: 2 })).toBe("/a b%2F%C3%A9%281%29%3A%2A~:2:");
  expect(stepLabel({ scope: "/a%2Fb:0:3", node: "c", firing: 0 })).toBe("a/b[3].c");
});

test("a day starts in the user's time zone, also when the clocks change", () => {
  const start = (day: string, zone: string, later = 0) =>
    new Date((startOfDay(day, zone, later) ?? 0) * 1000).toISOString().slice(0, 16);
  expect(start("2026-03-29", "Europe/Berlin")).toBe("2026-03-28T23:00");
  expect(start("2026-03-29", "Europe/Berlin", 1)).toBe("2026-03-29T22:00");
  expect(start("2026-01-01", "Asia/Kathmandu")).toBe("2025-12-31T18:15");
  expect(startOfDay("soon", "UTC")).toBeUndefined();
});
