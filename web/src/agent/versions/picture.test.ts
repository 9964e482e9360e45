import { expect, test } from "vitest";
import type { Schemas } from "@/api/client";
import { type Picture, pictureOf } from "./picture";

const change = (parts: Partial<Schemas["Change"]>): Schemas["Change"] => ({
  ...{ kind: "changed", subject: "value", name: "x", within: [], node: null, before: null, after: null },
  ...parts,
});
const node = (from: unknown) => ({ block: "data.value", links: { value: from } });
const marks = (picture: Picture | null) => [
  ...(picture?.boxes ?? []).map((box) => `${box.mark} ${box.id}`),
  ...(picture?.wires ?? []).map((wire) => `${wire.mark} ${wire.from} > ${wire.to}`),
];

test("a renamed node keeps its links, and a link's other spelling is no change", () => {
  const before = { nodes: { a: node('inputs["v1.2"]'), b: node("a.value"), gone: node("b.value") } };
  const after = { nodes: { z: node({ from: 'inputs["v1.2"]' }), b: node(["z.value.0"]) }, outputs: { o: "b.value" } };
  const changes = [
    change({ kind: "renamed", subject: "node", name: "z", before: "a", after: "z" }),
    change({ subject: "link", name: "value", node: "b", before: "z.value", after: "z.value.0" }),
  ];
  expect(marks(pictureOf(before, after, changes, []))).toEqual([
    ...["changed node:z", "same input:v1.2", "same node:b", "removed node:gone", "added output:o"],
    ...["same input:v1.2 > node:z", "changed node:z > node:b", "removed node:b > node:gone", "added node:b > output:o"],
  ]);
});

test("a change inside a loop marks the loop, and its body is found under its old name", () => {
  const loop = { block: "flow.for_each", body: { nodes: { constructor: node("inputs.item") } } };
  const within = [{ kind: "loop" as const, name: "each" }];
  const inner = change({ within, node: "constructor" });
  const rename = change({ kind: "renamed", subject: "node", name: "each", before: "old" });
  const after = { nodes: { each: loop } };
  expect(marks(pictureOf(after, after, [inner], []))).toEqual(["changed node:each"]);
  expect(marks(pictureOf({ nodes: { old: loop } }, after, [rename, inner], within))).toContain(
    "changed node:constructor",
  );
  expect(pictureOf(after, after, [], [{ kind: "agent", name: "agt_1@2" }])).toBeNull();
});

test("a large graph shows only what changed and its neighbours", () => {
  const nodes = Object.fromEntries([...Array(40).keys()].map((at) => [`n${at}`, node(`n${at + 1}.value`)]));
  const picture = pictureOf({ nodes }, { nodes }, [change({ node: "n7" })], []);
  expect([picture?.boxes.map((box) => box.name), picture?.leftOut]).toEqual([["n6", "n7", "n8"], 37]);
});
