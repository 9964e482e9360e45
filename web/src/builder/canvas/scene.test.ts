import { expect, test } from "vitest";
import { type Graph, graphsAlong, topGraph } from "../document/graph";
import { SIZE } from "./cards";
import { sceneOf } from "./scene";

test("a new loop's body has room for a node between its item and its result", () => {
  const top = topGraph({ nodes: { each: { block: "flow.for_each", body: { outputs: { result: null } } } } });
  const scene = sceneOf(graphsAlong(top, ["each"]).at(-1) as Graph, new Map());
  const leftOf = (name: string) => Number(scene.find(({ card }) => card.item.name === name)?.at.x);
  expect(leftOf("result") - leftOf("item")).toBeGreaterThan(SIZE.terminal + SIZE.node);
});
