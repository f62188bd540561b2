import fc from "fast-check";
import { expect, test } from "vitest";
import { numberFrom } from "../../src/input/logs/cells.ts";
import { AccessFields, Part } from "../../src/input/logs/formats/access-fields.ts";
import { KnownValues } from "../../src/input/logs/known-values.ts";
import { Line } from "../../src/input/logs/line.ts";
import { SeparatedCells } from "../../src/input/logs/separated-cells.ts";

const textFrom = (characters, maxLength) => fc.string({ unit: fc.constantFrom(...characters), maxLength });
/** What lies around a line in its chunk must not matter, and nor must the chunk's end. */
const around = textFrom(',"0\xff', 5);
const lineOf = (text, before = "", after = "") =>
  new Line().set(Buffer.from(before + text + after, "latin1"), before.length, before.length + text.length);

test("cells are what splitting the line gives", () => {
  const cell = fc.oneof(textFrom("0123456789.", 15), textFrom("019./:e\xac\xf9", 40));
  fc.assert(
    fc.property(fc.array(cell, { minLength: 1 }), around, around, (values, before, after) => {
      const line = lineOf(values.join(), before, after);
      const cells = new SeparatedCells(",".charCodeAt(0), values.length);
      expect(new SeparatedCells(",".charCodeAt(0), values.length + 1).cut(line)).toBe(false);
      expect(cells.cut(line)).toBe(true);
      expect(values.map((_, at) => cells.bytes(at))).toEqual(values);
      for (const [at, value] of values.entries())
        if (value !== "." && value.length < 16) expect(cells.number(at)).toBe(numberFrom(value));
    }),
    { numRuns: 500 },
  );
});

test("known values never stand for another stretch, however few their places", () => {
  const known = new KnownValues(2, 9, (text) => text);
  fc.assert(
    fc.property(textFrom("a\0\xff", 11), around, around, (text, before, after) => {
      const line = lineOf(text, before, after);
      for (let turn = 0; turn < 3; turn++) expect(known.of(line, line.start, line.end)).toBe(text);
    }),
    { numRuns: 1000 },
  );
});

test("a stretch that keeps coming is converted twice, unless it may hold a password", () => {
  const converted = [];
  const known = new KnownValues(16, 40, (text) => converted.push(text));
  for (let turn = 0; turn < 5; turn++) known.of(lineOf("curl/8"), 0, 6);
  expect(converted.filter(Boolean)).toEqual(["curl/8", "curl/8"]);
  for (let turn = 0; turn < 5; turn++) known.of(lineOf("/?pw=a"), 0, 6);
  expect(converted.filter((text) => text === "/?pw=a")).toHaveLength(5);
});

const TIME = "01/Jan/2026:00:00:01 +0000";
test.each([
  [`- [${TIME}] "GET /" 200 5`, { user: "-", time: TIME, request: "GET /", status: "200", size: "5", agent: "" }],
  [`"" [${TIME}] "" - - "r" "a" "f"`, { user: '""', request: "", referrer: "r", agent: "a", forwardedFor: "f" }],
  [`a [${TIME}] \\"b [${TIME}] "\\"\\\\" 200 5`, { user: `a [${TIME}] \\"b`, request: '\\"\\\\' }],
  [`- [${TIME}] "GET /" 200 5 "r" "cut off`, { referrer: "", agent: "" }],
  [`- [${TIME}] "GET /" 2000 5`, undefined],
  [`- [${TIME}] "GET /\\`, undefined],
  [`a"b [${TIME}] "GET /" 200 5`, undefined],
  ['- [noon] "GET /" 200 5', undefined],
])("the parts of an access log's line that goes on %s", (rest, expected) => {
  const [line, fields] = [lineOf(`192.0.2.1 - ${rest}`, '"', '" 200 5'), new AccessFields()];
  expect(fields.cut(line, line.start)).toBe(expected !== undefined);
  for (const [name, text] of Object.entries(expected ?? {}))
    expect(line.text(fields.starts[Part[name]], fields.ends[Part[name]])).toBe(text);
});
