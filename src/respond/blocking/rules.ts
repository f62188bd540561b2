import { parseDuration } from "../../core/duration.ts";
import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { ATTACK_KINDS, kindOf } from "../../detectors/list.ts";
import { LONGEST_BLOCK_SECONDS } from "./block.ts";

export const DEFAULT_BLOCK_TIME = "10m";
export const DEFAULT_MAX_BLOCK_TIME = "1d";
/** Each offence is blocked this many times as long as the one before. */
const GROWTH = 4;

/** What may be set for one kind of attack. */
export interface KindRules {
  /** False leaves the kind's sources unblocked. */
  readonly block?: boolean;
  /** For a first offence, like `10m`. */
  readonly blockTime?: string;
  /** `service` or `host`. */
  readonly blockScope?: string;
}

/** For how long, and from what, a source is blocked. */
export interface BlockRules extends Omit<KindRules, "block"> {
  /** The most that repeated offences make of `blockTime`. */
  readonly maxBlockTime?: string;
  /** By the kind's name, such as `password-guessing`. */
  readonly kind?: Readonly<Record<string, KindRules>>;
}

export function parseBlockTime(text = DEFAULT_BLOCK_TIME): number {
  const seconds = parseDuration(text);
  if (seconds > LONGEST_BLOCK_SECONDS)
    throw new InputError(`${text} is longer than a block can last; use 365d or less`);
  return seconds;
}

export function parseBlockScope(text = "service"): "service" | "host" {
  if (text === "service" || text === "host") return text;
  throw new InputError(`"${text}" is not a scope; choose service or host`);
}

/** Only a user's model has kinds of its own, so without one an unknown name is a slip. */
export function checkKindNames(names: readonly string[], model: string | undefined, run: RunOptions): void {
  for (const name of names.filter((name) => !kindOf(name))) {
    const fault = `"${name}" is not one of Weir's kinds`;
    if (model === undefined) throw new InputError(`${fault}; choose from ${ATTACK_KINDS.join(", ")}`);
    run.onNotice?.(`${fault}, so its settings hold only if ${model} has such a class.`);
  }
}

export function blocksKind({ kind: kinds }: BlockRules, kind: string): boolean {
  return kinds?.[kind]?.block !== false;
}

/** A scanner attacks no one service, so only its kind's own setting narrows its block. */
export function scopeOf({ kind: kinds, blockScope }: BlockRules, kind: string): "service" | "host" {
  return parseBlockScope(kinds?.[kind]?.blockScope ?? (kindOf(kind)?.family === "probe" ? "host" : blockScope));
}

/** Gives the length of a block for this kind, in seconds, by the number of offences. */
export function blockTimes(rules: BlockRules, kind: string): (offences: number) => number {
  const first = parseBlockTime(rules.kind?.[kind]?.blockTime ?? rules.blockTime);
  const most = parseBlockTime(rules.maxBlockTime ?? DEFAULT_MAX_BLOCK_TIME);
  return (offences) => Math.max(first, Math.min(most, first * GROWTH ** (offences - 1)));
}
