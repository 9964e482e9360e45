import { expect, test } from "vitest";
import { parseJson, parseNumber } from "./parse";

test.each([
  [" 1.50 ", 1.5],
  ["1.", 1],
  ["-.5e3", -500],
  ["0", 0],
  ["1000000000000000000000", 1e21],
  ["", undefined],
])("%j is the number %j", (text, number) => expect(parseNumber(text)).toBe(number));

test.each(["1,5", "-", "0x10", "1e", "Infinity", "1e999", "1e-999", "9007199254740993"])(
  "%j is refused, not turned into another number",
  (text) => expect(() => parseNumber(text)).toThrow(),
);

test("JSON that would lose a digit or a key is refused", () => {
  expect(() => parseJson('{"id": 12345678901234567890}')).toThrow("too many digits");
  expect(() => parseJson('{"a": {"b": 1}, "a": 2}')).toThrow('"a" is there twice');
  expect(parseJson('{"a": {"a": "12345678901234567890 \\" }"}, "b": "a"}')).toEqual({
    a: { a: '12345678901234567890 " }' },
    b: "a",
  });
});
