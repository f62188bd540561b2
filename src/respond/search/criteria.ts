import { domainToASCII } from "node:url";
import { parseDuration } from "../../core/duration.ts";
import { InputError } from "../../core/errors.ts";
import { hasAmbiguousDate, timeSpan } from "../../core/read-time.ts";
import { SECOND } from "../../core/time.ts";
import { ATTACK_KINDS } from "../../detectors/list.ts";
import { kindTitle } from "../describe.ts";
import type { Store } from "../store/store.ts";
import { plainName } from "../store/terms.ts";

// Readers of what an operator types, for searches and ignore rules alike.

/** One value or several, of which any may match. A text may hold several, with commas. */
export type Choices = string | readonly string[];

const DAY = 86_400 * SECOND;

/** Names the criterion in any fault. Blank is a fault too, or an unset shell variable would match everything. */
export function parseCriterion<Value>(name: string, text: string, parse: (text: string) => Value): Value {
  try {
    if (text.trim() === "") throw new InputError("the value is empty");
    return parse(text.trim());
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error;
  }
}

export function parseChoices<Value>(name: string, given: Choices = [], parse: (text: string) => Value): Value[] {
  const texts = [given].flat().flatMap((text) => text.replace(/,\s*$/, "").split(","));
  return [...new Set(texts.map((text) => parseCriterion(name, text, parse)))];
}

export function oneOf<Word extends string>(words: readonly Word[]): (text: string) => Word {
  return (text) => {
    const word = words.find((word) => word === text.toLowerCase());
    if (word === undefined) throw new InputError(`"${text}" is not one of ${words.join(", ")}`);
    return word;
  };
}

/** Takes a kind's name or title. A class of a user's model is known once the store holds an incident of it. */
export function parseKind(text: string, store?: Store): string {
  const isMeant = (kind: string): boolean =>
    [kind, kindTitle(kind)].some((name) => name.toLowerCase() === text.toLowerCase());
  const stored = (): string[] => store?.index.kinds() ?? [];
  const kind = ATTACK_KINDS.find(isMeant) ?? stored().find(isMeant);
  if (kind !== undefined) return kind;
  throw new InputError(
    `"${text}" is not a kind; choose from ${[...new Set([...ATTACK_KINDS, ...stored()])].join(", ")}`,
  );
}

/** Takes a domain as it is typed or pasted: in any case or script, in a URL, after `*.`, or with `[.]` for its dots. */
export function parseName(text: string): string {
  const bare = text.replaceAll("[.]", ".").replace(/^\*?\./, "");
  const host = bare.includes("://") ? URL.parse(bare.replace(/^hxxp/i, "http"))?.hostname : bare;
  const name = host && plainName(/^[ -~]*$/.test(host) ? host : domainToASCII(host));
  if (!name || /[\s/*]/.test(name)) throw new InputError(`"${text}" is not a name; write it like example.org`);
  return name;
}

/** The first and last microsecond that it names. A duration counts back from now, and a date is a whole day. */
export function parseMoment(text: string): readonly [first: number, last: number] {
  if (/^[\d.]+ ?[a-z]+( ago)?$/.test(text)) {
    const time = Date.now() * 1000 - parseDuration(text.replace(/ ago$/, "")) * SECOND;
    return [time, time];
  }
  if (hasAmbiguousDate(text))
    throw new InputError(`"${text}" could have its day or its month first; put the year first`);
  const [midnight] = timeSpan(`${text} 00:00`) ?? [];
  const span = midnight === undefined ? timeSpan(text) : ([midnight, midnight + DAY - 1] as const);
  if (!span)
    throw new InputError(`"${text}" is not a time; write it like 2h, 2026-01-31 or "2026-01-31 14:05", in UTC`);
  return span;
}
