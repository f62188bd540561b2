import { SIGNATURES, type Signature, TECHNIQUES, type Technique } from "./signatures.ts";
import { Place, type Value } from "./values.ts";

export const WEB_ATTACK_PROFILE = "web-attack";

/** A bit for each character that some signature needs. */
const NEEDED = [...new Set(SIGNATURES.flatMap(({ needs }) => [...needs]))];
const BITS = Int32Array.from({ length: 256 }, (_, code) => {
  const at = NEEDED.indexOf(code === 9 ? " " : String.fromCharCode(code));
  return at < 0 ? 0 : 1 << (at % 31);
});
const charactersOf = (text: string): number => {
  let bits = 0;
  for (let at = 0; at < text.length; at++) bits |= BITS[text.charCodeAt(at) & 255];
  return bits;
};
const MASKS = SIGNATURES.map(({ needs }) => charactersOf(needs));

/** Languages take a comment for a space, and MySQL runs what a marked one holds. */
const COMMENT = /\/\*!\d{0,6}|\/\*.{0,60}?\*\/|\*\//gs;
/** As a database's console or a dashboard sends one. */
const STATEMENT = /^[\s(]*(?:select|with|insert|update|delete|create|alter|explain|show)\s/;

const GIST_START = 8;

/** What was found in one value. */
export interface Reading {
  readonly signatures: readonly Signature[];
  /** Where the weightiest signature begins, about. */
  readonly at: number;
  /** The value's start and its plainest signatures, so that a value which grows as it is typed stays one. */
  readonly gist: string;
  readonly features: Record<string, number>;
}

const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

function shapeOf(text: string, first: number, covered: number) {
  const { length } = text;
  return {
    length,
    first_sign_at: first,
    sign_share: Math.min(1, covered / length),
    lines: 1 + countOf(text, /\n/g),
    space_share: countOf(text, / /g) / length,
    wide_share: countOf(text, /[^\t-\r -~]/g) / length,
    prose_words: countOf(text, /\b(?:the|to|of|for|how|what|is|with|you|that|why|are|it|not|use|can)(?= [a-z])/g),
    elements: countOf(text, /<[a-z]/g),
    has_odd_quote: countOf(text, /'/g) % 2 || countOf(text, /"/g) % 2,
    is_statement: Number(STATEMENT.test(text)),
  };
}

/** Every feature, in the model's order. Copying it is far quicker than adding so many members one by one. */
const BLANK_FEATURES: Record<string, number> = Object.fromEntries(
  [
    ...["weight", "weight_in_all", "weightiest_sign", ...Object.keys(shapeOf("", 0, 0)), "has_comment", "in_path"],
    ...Object.keys(TECHNIQUES),
    ...SIGNATURES.map(({ name }) => name),
  ].map((name) => [name, 0]),
);

/** Nothing for a value with no signature in it, which is nearly every one. */
export function readValue({ text: written, place }: Value): Reading | undefined {
  const lower = written.toLowerCase();
  const text = lower.includes("/*") ? lower.replace(COMMENT, " ") : lower;
  const characters = charactersOf(text) | (text.includes("\n") ? BITS[32] : 0);
  let matches: [Signature, RegExpExecArray][] | undefined;
  for (let at = 0; at < SIGNATURES.length; at++) {
    const match = characters & MASKS[at] ? SIGNATURES[at].pattern.exec(text) : null;
    if (!match) continue;
    matches ??= [];
    matches.push([SIGNATURES[at], match]);
  }
  if (!matches) return undefined;
  matches.sort(([a], [b]) => b.weight - a.weight);
  const signatures = matches.map(([signature]) => signature);
  const weights = weightsOf(signatures);
  const first = Math.min(...matches.map(([, { index }]) => index));
  const covered = matches.reduce((sum, [, match]) => sum + match[0].length, 0);
  const features = Object.assign({ ...BLANK_FEATURES }, shapeOf(text, first, covered), {
    weight: Math.max(...weights.values()),
    weight_in_all: signatures.reduce((sum, { weight }) => sum + weight, 0),
    weightiest_sign: signatures[0].weight,
    has_comment: Number(text !== lower),
    in_path: Number(place === Place.path),
  });
  for (const [technique, weight] of weights) features[technique] = weight;
  for (const { name } of signatures) features[name] = 1;
  const gist = text.slice(0, GIST_START) + matches.map(([{ weight }, match]) => (weight > 1 ? match[0] : "")).join("");
  return { signatures, at: matches[0][1].index, gist: gist.replace(/\d+/g, "0"), features };
}

/** The summed weights of each technique that has any. */
export function weightsOf(signatures: readonly Signature[]): Map<Technique, number> {
  const weights = new Map<Technique, number>();
  for (const { technique, weight } of signatures) weights.set(technique, (weights.get(technique) ?? 0) + weight);
  return weights;
}
