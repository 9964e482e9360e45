import { expect, test } from "vitest";
import { canFormat, columnsOf, fileName, isRaster, isShortened, safeLink, startOfText } from "./kinds";

test("a shortened text is readable wherever it was cut", () => {
  const text = 'a "b"\n\\ \u0001 é 😀 \u0085';
  const encoded = JSON.stringify(text);
  for (let end = 1; end < encoded.length; end++) {
    expect(text.startsWith(startOfText({ $shortened: encoded.slice(0, end), bytes: 1 }) ?? "?")).toBe(true);
  }
  expect(startOfText({ $shortened: encoded.slice(0, -1), bytes: 1 })).toBe(text);
  expect(startOfText({ $shortened: '[{"a":', bytes: 1 })).toBeNull();
  expect(isShortened({ $shortened: "a", bytes: 1, more: 1 })).toBe(false);
});

test("a link is only ever to the web or to mail", () => {
  const good = ["https://example.org/a", "HTTP://example.org", "mailto:a@example.org"];
  const bad = ["javascript:alert(1)", " javascript:1", "data:text/html,a", "/api/v1/me", "//example.org", "http:a", ""];
  expect([...good, ...bad].filter(safeLink)).toEqual(good);
});

test("a file is known by its handle, and only raster images are previewed", () => {
  const handle = (name: string) => `treadle-file:${"a".repeat(64)}/${name}`;
  expect([handle("a%20b.PNG"), handle("%E0"), "a.png"].map(fileName)).toEqual(["a b.PNG", null, null]);
  expect(["a.PNG", "a.svg", "a.png.html"].map(isRaster)).toEqual([true, false, false]);
});

test("a table has every row's columns", () => {
  expect(columnsOf(JSON.parse('[{"a": 1}, {"__proto__": 2}]'))).toEqual(["a", "__proto__"]);
  expect([[], [{}], [{ a: 1 }, 2], [[1]]].map(columnsOf)).toEqual([null, null, null, null]);
});

test("text that would hold the parser up stays plain", () => {
  const slow = [
    ">".repeat(9000),
    `${"- ".repeat(9000)}a*`,
    "[".repeat(9000),
    "*a _b ".repeat(3000),
    "# a\n".repeat(30_000),
  ];
  expect(slow.filter(canFormat)).toEqual([]);
  expect(canFormat("> - **A** [b](https://example.org)\n\n".repeat(1000))).toBe(true);
  expect(canFormat("Just words.")).toBe(false);
});
