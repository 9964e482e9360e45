import { expect, test } from "vitest";
import { namesUsed, variablesOf } from "./templates";

test.each<[string, string[]]>([
  ["Hi {{ user.name | default(other) }}, {{ 'quoted' }}", ["user", "other"]],
  ["{% for key, row in rows %}{{ row[key] }}{{ loop.index }}{% endfor %}", ["rows"]],
  ["{% set n = size + 1e3 %}{{ n if x is not defined else range(n) | sum(start=y) }}", ["size", "x", "y"]],
  ["{# {{ a }} #}{% raw %}{{ b }}{% endraw %}{{ größe", ["größe"]],
])("%s reads %j", (text, names) => {
  expect(namesUsed(text, "template").map(({ from, to }) => text.slice(from, to))).toEqual(names);
});

test.each<[string, string, string[]]>([
  ["{{ a }} {{ a }} {{ context }} {{ half", "prompt", ["a", "context"]],
  ["item.total > least", "expression", ["item", "least"]],
  ["{{ a }}", "python", []],
])("%s as a %s has the pins %j", (text, format, names) => {
  expect(variablesOf(text, format)).toEqual(names);
});
