import { InputError } from "../core/errors.ts";
import type { InputSettings } from "../input/input-settings.ts";
import type { NamedProtections } from "./blocking/protections.ts";
import type { BlockRules } from "./blocking/rules.ts";
import type { NotifySettings } from "./notify/settings.ts";
import type { UpstreamSettings } from "./upstream/settings.ts";

export const DEFAULT_STORE = "/var/lib/weir/weir.db";
export const DEFAULT_TABLE = "weir";
export const DEFAULT_RETENTION = "30d";
const MOST_KEPT_PACKETS = 10_000;

/** What is done with incidents. Durations are like `10m`. */
export interface ResponseSettings
  extends NamedProtections,
    BlockRules,
    NotifySettings,
    UpstreamSettings,
    Pick<InputSettings, "follow"> {
  /** The path of a model file; the bundled model by default. */
  readonly model?: string;
  readonly home?: readonly string[];
  readonly block?: boolean;
  readonly blockUnproven?: boolean;
  /** The nftables table that Weir owns. */
  readonly table?: string;
  /** The paths of MaxMind DB files, for the owner and country of addresses. */
  readonly geoip?: readonly string[];
  readonly eve?: string;
  readonly store?: string;
  /** How many of each incident's packets the store keeps; none by default. */
  readonly keepPackets?: number;
  readonly retention?: string;
  /** `PORT` on loopback, or `HOST:PORT`. */
  readonly metrics?: string;
}

export function checkKeptPackets(text: string): void {
  if (!/^\d+$/.test(text) || Number(text) > MOST_KEPT_PACKETS)
    throw new InputError(`give a whole number up to ${MOST_KEPT_PACKETS}`);
}

/** The prefix keeps a slip from replacing a table that belongs to something else. */
export function parseTableName(text = DEFAULT_TABLE): string {
  if (/^weir\w{0,24}$/.test(text)) return text;
  throw new InputError(`"${text}" cannot name Weir's table; use "weir" and up to 24 more letters, digits or _`);
}
