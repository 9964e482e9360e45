import { expect, test } from "vitest";
import { LiveState } from "@/runs/liveState";
import { topGraph } from "../document/graph";
import { marksOf, type Seen } from "./marks";

const graph = topGraph({
  nodes: { check: {}, yes: { links: { text: "check.found.title" } }, no: { after: "check.else" } },
});

function run() {
  const live = new LiveState();
  live.apply({ kind: "step", node: "check", outputs: { found: { title: "Hi" } } });
  live.apply({ kind: "started", node: "yes" });
  const skipped = new Map([["no", "Nothing came on 'after'."]]);
  const seen: Seen = { stateOf: (node) => live.node(node), skipped, inputs: {}, edited: new Set(), pinned: new Set() };
  return { live, seen, marks: marksOf(graph, seen, {}, new Map()) };
}

test("pins show their values, and a skipped node names the branch not taken", () => {
  const { marks } = run();
  expect(marks.get("node:check")?.values).toEqual({ "out found": "1 field" });
  expect(marks.get("node:yes")?.values).toEqual({ "in text": "Hi" });
  expect(marks.get("node:no")?.why).toBe("Nothing came on 'after'. Node 'check' gave nothing on 'else'.");
});

test("only the card that changed gets a new mark", () => {
  const { live, seen, marks } = run();
  live.apply({ kind: "text", node: "yes", text: "Once" });
  const changed = [...marksOf(graph, seen, {}, marks)].filter(([id, mark]) => mark !== marks.get(id));
  expect(changed.map(([id]) => id)).toEqual(["node:yes"]);
});
