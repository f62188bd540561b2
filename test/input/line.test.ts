import fc from "fast-check";
import { expect, test } from "vitest";
import { readAddressText } from "../../src/core/read-address.ts";
import { numberFrom } from "../../src/input/logs/cells.ts";
import { AccessFields, Part } from "../../src/input/logs/formats/access-fields.ts";
import { KnownValues } from "../../src/input/logs/known-values.ts";
import { Line } from "../../src/input/logs/line.ts";
import { LineSplitter } from "../../src/input/logs/line-splitter.ts";
import { SeparatedCells } from "../../src/input/logs/separated-cells.ts";
import { memoryWords, staged } from "../../src/input/logs/staged-text.ts";

const textFrom = (characters, maxLength) => fc.string({ unit: fc.constantFrom(...characters), maxLength });
/** What lies around a line in its chunk must not matter, and nor must the chunk's end. */
const around = textFrom(',"0\xff', 5);
const lineOf = (text, before = "", after = "") =>
  new Line().set(Buffer.from(before + text + after, "latin1"), before.length, before.length + text.length);

test("cells are what splitting the line gives", () => {
  const cell = fc.oneof(textFrom("0123456789.", 15), textFrom("019./:e\xac\xf9", 40), fc.constant(""));
  fc.assert(
    fc.property(
      fc.array(cell, { minLength: 1, maxLength: 90, size: "max" }),
      around,
      around,
      (values, before, after) => {
        const line = lineOf(values.join(), before, after);
        const cells = new SeparatedCells(",".charCodeAt(0), values.length);
        expect(new SeparatedCells(",".charCodeAt(0), values.length + 1).cut(line)).toBe(false);
        expect(cells.cut(line)).toBe(true);
        expect(values.map((_, at) => cells.bytes(at))).toEqual(values);
        expect(values.map((_, at) => cells.number(at))).toEqual(values.map(numberFrom));
      },
    ),
    { numRuns: 500 },
  );
});

function cellOf(text, after = "") {
  const cells = new SeparatedCells(",".charCodeAt(0), 1);
  cells.cut(lineOf(text, "", after));
  return cells;
}

test("a number of any length is read as JavaScript reads it", () => {
  const digits = "17672255991234567890";
  for (let length = 1; length <= digits.length; length++) {
    for (let point = 0; point <= length; point++) {
      const text = `${digits.slice(0, point)}.${digits.slice(point, length)}`.replace(/\.$/, "");
      expect(cellOf(text, "7").number(0)).toBe(Number(text));
      expect(cellOf(` "${text}"`).number(0)).toBe(Number(text));
    }
  }
});

test("a cell is the address that its text is", () => {
  const part = fc.oneof({ arbitrary: fc.nat(270), weight: 8 }, textFrom("0129/:a", 5));
  const dotted = fc.array(part, { minLength: 3, maxLength: 5 }).map((parts) => parts.join("."));
  fc.assert(
    fc.property(fc.oneof(dotted, fc.ipV4(), fc.ipV6()), textFrom("1.", 3), (text, after) => {
      const [words, expected] = [new Int32Array(4), new Int32Array(4)];
      expect(cellOf(text, after).address(0, words, 0)).toBe(readAddressText(text, expected, 0));
      expect(words).toEqual(expected);
    }),
    { numRuns: 3000 },
  );
});

test("logs that take turns each keep their own lines, however long", () => {
  const logs = ["a", "b"].map((letter) => {
    const written = Array.from({ length: 300 }, (_, at) => `${letter.repeat(at % 50 === 9 ? 70 * at : at)},${at}`);
    const [line, cells, read] = [new Line(), new SeparatedCells(",".charCodeAt(0), 2), []];
    const splitter = new LineSplitter((bytes, start, end) => {
      cells.cut(line.set(bytes, start, end));
      read.push(`${cells.bytes(0)},${cells.number(1)}`);
    }, staged);
    splitter.load(Buffer.from(`${written.join("\n")}\n`));
    return { written, read, splitter };
  });
  for (let turn = 0; turn < 100; turn++) for (const { splitter } of logs) for (const _ of "abc") splitter.next();
  for (const { written, read } of logs) expect(read).toEqual(written);
});

test("the kernel keeps no copy of a chunk that is left half read, and the rest can still be read", async () => {
  const isKept = () => Buffer.from(memoryWords.buffer).includes("pw=hunter2");
  const lengths = [];
  const splitter = new LineSplitter((_, start, end) => lengths.push(end - start), staged);
  splitter.load(Buffer.from("GET /\nGET /?pw=hunter2\n"));
  for (const _ of "ab") {
    splitter.next();
    expect(isKept()).toBe(true);
    await Promise.resolve();
    expect(isKept()).toBe(false);
  }
  expect(lengths).toEqual([5, 16]);
});

test("known values never stand for another stretch, however few their places", () => {
  const known = new KnownValues(2, 35, (text) => text);
  fc.assert(
    fc.property(fc.nat(32), textFrom("a\0\xff", 3), fc.nat(17), around, (lead, middle, rest, after) => {
      const text = "a".repeat(lead) + middle + "a".repeat(rest);
      const line = lineOf(text, after, after);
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
