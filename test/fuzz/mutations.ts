import { gzipSync } from "node:zlib";

// A mutation takes bytes, a Random and the target's other seeds, and gives changed bytes.

const EDGES = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64].flatMap((bits) => [2n ** BigInt(bits) - 1n, 2n ** BigInt(bits)]);
const INTEGERS = [0n, 0n, 1n, 2n, 3n, 4n, 12n, -1n, -2n, ...EDGES];
const NUMBERS = [...INTEGERS.map(Number), 0.5, -0, 1e-40, 1e-300, 1e19, 3e38, -3e38, 1e300, NaN, Infinity, -Infinity];
const TOKENS = [
  ..."\t\n\r ,;|\"'\\{}[]()<>#%@:./-+=*?&\0\ufeff\u202eé😀",
  ...["", "\r\n", '""', "null", "true", "__proto__", "constructor", "\x1b[2J", "1e999", "0x10", "::", "0.0.0.0/0"],
  ...["0000-00-00 00:00:00", "9999-12-31T23:59:59Z", ...NUMBERS.map(String)],
];
/** Enough repeats that a cost which grows with their square shows as a slow case. */
const LONG_RUNS = [64_000, 200_000];

const replaced = (bytes, at, length, piece) =>
  Buffer.concat([bytes.subarray(0, at), piece, bytes.subarray(at + length)]);
const shortLength = (random) => 1 + random.below(2 ** random.below(8));

/** Headers and footers hold the lengths and counts, so the ends are favoured. */
function place(bytes, random) {
  const nearEnd = random.below(Math.min(bytes.length, 2 ** (4 + random.below(6))));
  return random.pick([
    nearEnd,
    Math.max(0, bytes.length - 1 - nearEnd),
    random.below(bytes.length),
    random.below(bytes.length),
  ]);
}

export function oneOf(...mutations) {
  return (bytes, random, seeds) => random.pick(mutations)(bytes, random, seeds);
}

/** Mostly once or twice, since a reader stops at the first fault that it minds. */
export function repeated(mutation) {
  return (bytes, random, seeds) => {
    let changed = bytes;
    for (let left = random.pick([1, 1, 1, 2, 2, 3, 8]); left > 0; left--) changed = mutation(changed, random, seeds);
    return changed;
  };
}

function randomByte(bytes, random) {
  return replaced(bytes, place(bytes, random), 1, Buffer.of(random.below(256)));
}

/** Takes some bytes for a length or count in either byte order, and moves it a little or to an edge. */
function field(bytes, random) {
  const width = random.pick([1, 2, 2, 4, 4, 8]);
  const start = place(bytes, random);
  const at = random.below(2) ? start - (start % Math.min(width, 4)) : start;
  const ordered = random.pick([(part) => part, (part) => Buffer.from(part).reverse()]);
  const old = BigInt(`0x0${ordered(bytes.subarray(at, at + width)).toString("hex")}`);
  const value = random.below(2) ? random.pick(INTEGERS) : old + BigInt(random.below(17) - 8);
  const digits = BigInt.asUintN(8 * width, value)
    .toString(16)
    .padStart(2 * width, "0");
  return replaced(bytes, at, width, ordered(Buffer.from(digits, "hex")));
}

function splice(bytes, random, seeds) {
  const donor = random.pick([bytes, random.pick(seeds)]);
  const from = place(donor, random);
  const piece = donor.subarray(from, from + shortLength(random));
  return replaced(bytes, place(bytes, random), random.pick([0, piece.length]), piece);
}

const remove = (bytes, random) => replaced(bytes, place(bytes, random), shortLength(random), Buffer.alloc(0));
const cutOff = (bytes, random) => bytes.subarray(0, place(bytes, random));

export const inPlace = repeated(oneOf(field, field, randomByte));
export const binary = repeated(oneOf(field, field, field, field, randomByte, randomByte, splice, remove, cutOff));

/** Changes text by its words and lines. `words` are those that mean something in the format. */
export function text(words = []) {
  const token = (random) => {
    const piece = random.pick(words.length > 0 && random.below(2) ? words : TOKENS);
    return Buffer.from(random.below(40) ? piece : piece.repeat(random.pick(LONG_RUNS) / Math.max(1, piece.length)));
  };
  const overMatch = (pattern, make) => (bytes, random) => {
    const matches = [...bytes.toString("latin1").matchAll(pattern)];
    const { 0: found = "", index = 0 } = matches[place(matches, random)] ?? {};
    return replaced(bytes, index, found.length, make(random, matches));
  };
  const insert = (bytes, random) => replaced(bytes, place(bytes, random), random.below(2), token(random));
  const word = overMatch(/[\w.:-]+/g, token);
  const number = overMatch(/\d+/g, (random) => Buffer.from(`${random.pick(NUMBERS)}`));
  const line = overMatch(/[^\n]+\n?/g, (random, lines) =>
    Buffer.from(random.pick(lines)?.[0].repeat(random.below(3)) ?? "", "latin1"),
  );
  return repeated(oneOf(insert, insert, word, word, number, number, line, oneOf(randomByte, splice, remove, cutOff)));
}

function slotsOf(parent) {
  if (typeof parent !== "object" || parent === null || ArrayBuffer.isView(parent)) return [];
  const keys = Array.isArray(parent) ? Object.keys(parent).slice(0, 4) : Object.keys(parent);
  return keys.flatMap((key) => [{ parent, key }, ...slotsOf(parent[key])]);
}

function changedNumber(value, random) {
  return random.pick([
    random.pick(NUMBERS),
    random.pick(NUMBERS),
    value + 1,
    value - 1,
    value ^ (1 << random.below(32)),
  ]);
}

function changedValue(value, random) {
  if (typeof value === "number") return changedNumber(value, random);
  if (typeof value === "string") return random.pick([random.pick(TOKENS), value + random.pick(TOKENS)]);
  if (typeof value === "boolean") return !value;
  if (Array.isArray(value)) return random.pick([[], value.slice(1), [...value, ...value], value.toReversed()]);
  if (!ArrayBuffer.isView(value)) return {};
  const [at, copy] = [random.below(value.length), value.slice()];
  if (random.below(6) === 0) return copy.slice(0, random.pick([at, -1]));
  return copy.fill(changedNumber(value[at], random), ...(random.below(5) ? [at, at + 1] : []));
}

/** Changes one value inside objects, lists and typed arrays: mostly to another of its type, so that it gets far. */
export function changeTree(root, random) {
  const slots = slotsOf(root);
  if (slots.length === 0) return root;
  const arrays = slots.filter(({ parent, key }) => ArrayBuffer.isView(parent[key]));
  const { parent, key } = random.pick(arrays.length > 0 && random.below(2) ? arrays : slots);
  const other = random.pick(slots);
  const strangers = [undefined, null, 0, "", [], { toString: 0 }, structuredClone(other.parent[other.key])];
  parent[key] = random.below(5) ? changedValue(parent[key], random) : random.pick(strangers);
  return root;
}

/** Changes a value of the JSON on one line, and leaves other text as it is. */
export function jsonLine(bytes, random) {
  const lines = bytes.toString().split("\n");
  const at = place(lines, random);
  try {
    return Buffer.from(lines.with(at, JSON.stringify(changeTree(JSON.parse(lines[at]), random))).join("\n"));
  } catch {
    return bytes;
  }
}

/** Now and then gzips the result of `mutation`, or damages the gzip stream in its place. */
export function sometimesGzipped(mutation) {
  return (bytes, random, seeds) => {
    if (random.below(16) > 0) return mutation(bytes, random, seeds);
    return random.below(2) ? gzipSync(mutation(bytes, random, seeds)) : binary(gzipSync(bytes), random, seeds);
  };
}
