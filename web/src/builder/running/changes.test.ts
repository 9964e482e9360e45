import { expect, test } from "vitest";
import { changesSince } from "./changes";

const get = { block: "http.request", with: { url: "a", name: "x" } };
const ran = { treadle: 1, name: "One", nodes: { get }, outputs: { body: "get.body" } };

test("moving, naming, noting and borrowing change nothing", () => {
  const now = { ...ran, name: "Two", nodes: { get: { ...get, title: "Fetch" } }, layout: {}, notes: { a: "b" } };
  expect(changesSince({ ...ran, agents: { "agt_1@1": {} } }, now, false).isEdited).toBe(false);
});

test("a value marks its node, even one that is called name", () => {
  const now = { ...ran, nodes: { get: { ...get, with: { url: "a", name: "y" } } } };
  expect(changesSince(ran, now, false)).toEqual({ isEdited: true, nodes: new Set(["get"]) });
});

test("a node or output that the run lacked is an edit, unless the run tried one node", () => {
  const now = { ...ran, nodes: { get, more: get }, outputs: {} };
  expect([false, true].map((isTrial) => changesSince(ran, now, isTrial).isEdited)).toEqual([true, false]);
});
