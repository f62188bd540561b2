import { isIP } from "node:net";
import * as v from "valibot";

export const MOST_NAME_LENGTH = 200;
export const MOST_SENTENCE_LENGTH = 2000;

export const Name = v.pipe(v.string(), v.nonEmpty(), v.maxLength(MOST_NAME_LENGTH));
export const Sentence = v.pipe(v.string(), v.maxLength(MOST_SENTENCE_LENGTH));
export const Finite = v.pipe(v.number(), v.finite());
export const Whole = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
/** Microseconds since 1970, or milliseconds for a block. */
export const Time = v.pipe(v.number(), v.minValue(0), v.maxValue(Number.MAX_SAFE_INTEGER));
export const Score = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
export const Port = v.pipe(Whole, v.maxValue(65_535));
/** JSON spells a missing amount as null. */
export const Amount = v.pipe(
  v.nullable(v.pipe(Finite, v.minValue(0))),
  v.transform((amount) => amount ?? Number.NaN),
);

/** Ranges reach filter suggestions and logs, so nothing but an address's own characters may pass. */
function isRange(text: string): boolean {
  const [, address = "", bits = 0] = /^([\da-f.:]{2,39})(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const family = isIP(address);
  return family > 0 && Number(bits) <= (family === 4 ? 32 : 128);
}

export const Range = v.pipe(v.string(), v.check(isRange, "an address is not valid"));

export function listOf<Item extends v.GenericSchema>(item: Item, most: number, least = 0) {
  return v.pipe(v.array(item), v.minLength(least), v.maxLength(most));
}
