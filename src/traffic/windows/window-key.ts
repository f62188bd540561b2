import { ADDRESS_WORDS, hashAddress, isIpv4 } from "../../core/address.ts";
import { mix32, SECRET_SEED } from "../../core/random.ts";
import { INITIATOR, PROTOCOL, RESPONDER } from "./activity.ts";

/**
 * The three ways to group one protocol's conversations. Floods show in what a target receives; scans and guessing in
 * what one source sends one target, undiluted by its other clients; sweeps in what a source sends everywhere.
 */
export const HOST_VIEWS = ["target", "pair", "source"] as const;
/** A flood that is spread over a network shows only in what the whole prefix leaves unanswered. */
export const VIEWS = [...HOST_VIEWS, "prefix"] as const;
export enum View {
  target = 0,
  pair = 1,
  source = 2,
  prefix = 3,
}

/** An IPv6 sender owns a whole /64, so it counts as one source, except on the responder's own link. */
export function isGroupedSource(words: Int32Array, at: number): boolean {
  return (
    !isIpv4(words, at + INITIATOR) &&
    (words[at + INITIATOR] !== words[at + RESPONDER] || words[at + INITIATOR + 1] !== words[at + RESPONDER + 1])
  );
}

export function hashSource(words: Int32Array, at: number, seed: number): number {
  if (!isGroupedSource(words, at)) return hashAddress(words, at + INITIATOR, seed);
  return mix32(mix32(seed ^ words[at + INITIATOR]) ^ words[at + INITIATOR + 1]);
}

/** Writes the hash of an activity row's key in each view. */
export function hashViews(words: Int32Array, at: number, hashes: readonly Int32Array[], row: number): void {
  const seed = SECRET_SEED + words[at + PROTOCOL];
  const target = hashAddress(words, at + RESPONDER, seed);
  const source = hashSource(words, at, seed + 256);
  // Thirty bits are small integers on every build of V8, which a Map takes without allocating.
  hashes[View.target][row] = target >>> 2;
  hashes[View.pair][row] = mix32((target + source) | 0) >>> 2;
  hashes[View.source][row] = source >>> 2;
}

/** A key is laid out like the start of an activity row: initiator, responder, protocol. */
export const WINDOW_KEY_WORDS = PROTOCOL + 1;

/** Writes the key of an activity row's window, with 0 for whatever the view ignores. */
export function writeWindowKey(view: number, words: Int32Array, at: number, key: Int32Array, to: number): void {
  const initiatorWords = view === View.target ? 0 : isGroupedSource(words, at) ? 2 : ADDRESS_WORDS;
  for (let word = 0; word < ADDRESS_WORDS; word++) {
    key[to + INITIATOR + word] = word < initiatorWords ? words[at + INITIATOR + word] : 0;
    key[to + RESPONDER + word] = view === View.source ? 0 : words[at + RESPONDER + word];
  }
  key[to + PROTOCOL] = words[at + PROTOCOL];
}
