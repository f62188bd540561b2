import { isIpv4, Network } from "../../core/address.ts";
import type { Incident } from "../../incidents/incident.ts";

// A term is something by which an incident can be found, spelt so that what one search wants lies side by side in an
// index: a letter for its role, then a range as hexadecimal digits and a length, or a name with its labels reversed.

export const ROLES = { source: "s", target: "t", name: "n", kind: "k" } as const;
export type Side = "source" | "target";

/** The terms from the first to the last. */
export type TermSpan = readonly [first: string, last: string];

const hex = (word: number): string => (word >>> 0).toString(16).padStart(8, "0");

function rangeTerm(side: Side, words: Int32Array, prefixBits: number, ipv4 = isIpv4(words)): string {
  const digits = ipv4 ? `4${hex(words[3])}` : `6${[...words].map(hex).join("")}`;
  return `${ROLES[side]}${digits}/${`${prefixBits}`.padStart(3, "0")}`;
}

export function rangeOfTerm(term: string): string {
  const [digits, bits] = term.slice(2).split("/");
  const all = term[1] === "4" ? `ffff${digits}`.padStart(32, "0") : digits;
  const words = Int32Array.from(all.match(/.{8}/g) ?? [], (word) => Number.parseInt(word, 16));
  return `${new Network(words, Number(bits))}`;
}

export const plainName = (name: string): string => name.toLowerCase().replace(/\.$/, "");
const nameTerm = (name: string): string => `${ROLES.name}${plainName(name).split(".").reverse().join(".")}.`;
const only = (term: string): TermSpan => [term, term];

/** Each with whether it is a source that takes part. */
export function termsOf({ sources, target, names = [], kind }: Incident): [term: string, culprit: boolean][] {
  const terms = new Map([ROLES.kind + kind, ...names.map(nameTerm)].map((term) => [term, false]));
  const addRange = (side: Side, text: string, culprit = false): void => {
    const range = Network.tryParse(text);
    if (range) terms.set(rangeTerm(side, range.words, range.prefixBits), culprit);
  };
  for (const { address, takesPart } of sources) addRange("source", address, takesPart);
  const attacked = sources.flatMap(({ attacked = [] }) => attacked.map(({ target }) => target));
  for (const host of new Set([target, ...attacked])) addRange("target", host);
  return [...terms];
}

/** The ranges within this one, and those that hold it. */
export function spansOfRange(side: Side, range: Network): TermSpan[] {
  const { words, prefixBits } = range;
  const hostBits = new Network(
    words.map(() => -1),
    prefixBits,
  ).words.map((mask) => ~mask);
  const last = words.map((word, at) => word | hostBits[at]);
  const wider = range.supernets().slice(1);
  return [
    [rangeTerm(side, words, prefixBits), rangeTerm(side, last, 128, isIpv4(words))],
    ...wider.map((other) => only(rangeTerm(side, other.words, other.prefixBits))),
  ];
}

/** The domain with the names under it, and the domains that it is under. */
export function spansOfName(name: string): TermSpan[] {
  const labels = name.split(".");
  const parents = labels.slice(1).map((_, at) => only(nameTerm(labels.slice(at + 1).join("."))));
  // The slash follows the dot in ASCII.
  return [[nameTerm(name), `${nameTerm(name).slice(0, -1)}/`], ...parents];
}
