import { Network } from "../core/address.ts";
import { InputError } from "../core/errors.ts";
import { MOST_SAMPLING } from "../input/records/record-outlet.ts";
import { LONGEST_BLOCK_SECONDS } from "./blocking/block.ts";
import type { NamedProtections } from "./blocking/protections.ts";

export const DEFAULT_STORE = "/var/lib/weir/weir.db";
export const DEFAULT_TABLE = "weir";
export const DEFAULT_BLOCK_TIME = "10m";
export const DEFAULT_RETENTION = "30d";

/** The flags for flow records, which `weir detect` and `weir flows` share. */
export interface RecordSettings {
  /** Logs to read as they grow and rotate. */
  readonly follow?: readonly string[];
  /** UDP ports for flow exports: `PORT` on loopback, or `HOST:PORT`. */
  readonly listen?: readonly string[];
  /** The addresses whose exports are read; needed to listen beyond loopback. */
  readonly exporters?: readonly string[];
  /** For exporters that state no rate: one packet in this many. */
  readonly sampling?: string;
  readonly delay?: string;
  /** `packets` or `exports`. */
  readonly readAs?: string;
}

/** The flags of `weir detect`, which are also the keys of its configuration file. Durations are like `10m`. */
export interface DetectSettings extends NamedProtections, RecordSettings {
  readonly interface?: string;
  /** A BPF expression for `interface`. */
  readonly filter?: string;
  /** The path of a model file; the bundled model by default. */
  readonly model?: string;
  readonly home?: readonly string[];
  readonly block?: boolean;
  readonly blockTime?: string;
  readonly blockUnproven?: boolean;
  /** The nftables table that Weir owns. */
  readonly table?: string;
  readonly eve?: string;
  readonly store?: string;
  readonly retention?: string;
  readonly webhook?: string;
  /** `PORT` on loopback, or `HOST:PORT`. */
  readonly metrics?: string;
}

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const LIST_SETTINGS = ["home", "allow", "proxies", "exporters"] as const;

/** In seconds. A bare number is refused, since tools disagree on its unit. */
export function parseDuration(text: string): number {
  const [, count, unit] = /^(\d+(?:\.\d+)?) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)$/.exec(text.trim()) ?? [];
  const seconds = unit ? Number(count) * UNIT_SECONDS[unit[0]] : 0;
  if (seconds < 1)
    throw new InputError(`"${text}" is not a duration of a second or more; write it like 90s, 10m or 7d`);
  return seconds;
}

export function parseBlockTime(text = DEFAULT_BLOCK_TIME): number {
  const seconds = parseDuration(text);
  if (seconds > LONGEST_BLOCK_SECONDS)
    throw new InputError(`${text} is longer than a block can last; use 365d or less`);
  return seconds;
}

export function parseListenAddress(text: string): { host: string; port: number } {
  const [, ipv6, name, port] = /^(?:(?:\[(.+)\]|([^:]*)):)?(\d{1,5})$/.exec(text.trim()) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new InputError(`"${text}" is not a place to listen; write it like 9464, 192.0.2.1:9464 or [::1]:9464`);
  }
  return { host: ipv6 || name || "127.0.0.1", port: Number(port) };
}

export function parseSampling(text: string): number {
  const rate = Number(/^(?:1 ?[:/] ?)?(\d+)$/.exec(text.trim())?.[1]);
  if (rate >= 1 && rate <= MOST_SAMPLING) return rate;
  throw new InputError(`"${text}" is not a sampling rate; for one packet in 1,000, write 1000`);
}

export function parseCaptureReading(text: string): "packets" | "exports" {
  if (text === "packets" || text === "exports") return text;
  throw new InputError(`"${text}" is not a way to read captures; choose from packets, exports`);
}

export function parseWebhookUrl(text: string): URL {
  const url = URL.parse(text);
  // The text is not repeated, since such URLs often hold a secret.
  if (!url || !/^https?:$/.test(url.protocol)) throw new InputError("give a URL that starts with https:// or http://");
  return url;
}

/** The prefix keeps a slip from replacing a table that belongs to something else. */
export function parseTableName(text = DEFAULT_TABLE): string {
  if (/^weir\w{0,24}$/.test(text)) return text;
  throw new InputError(`"${text}" cannot name Weir's table; use "weir" and up to 24 more letters, digits or _`);
}

function requireText(text: string): void {
  if (text.trim() === "" || text.includes("\0")) throw new InputError("the value is empty or not text");
}

const CHECKS: { [Name in keyof DetectSettings]?: (text: string) => unknown } = {
  interface: requireText,
  model: requireText,
  eve: requireText,
  store: requireText,
  home: Network.parse,
  allow: Network.parse,
  proxies: Network.parse,
  blockTime: parseBlockTime,
  retention: parseDuration,
  table: parseTableName,
  webhook: parseWebhookUrl,
  metrics: parseListenAddress,
  follow: requireText,
  listen: parseListenAddress,
  exporters: Network.parse,
  sampling: parseSampling,
  delay: parseDuration,
  readAs: parseCaptureReading,
};

export function settingKey(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** Refuses the first unusable value. `place` starts the message, before the setting's name. */
export function checkSettings(settings: DetectSettings, place = "--"): void {
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      for (const value of [settings[name as keyof DetectSettings] ?? []].flat()) check(`${value}`);
    } catch (error) {
      throw new InputError(`${place}${settingKey(name)}: ${(error as Error).message}`);
    }
  }
}

/** Later settings replace earlier ones, but lists add up, so that a flag never drops a protection. */
export function mergeSettings(earlier: DetectSettings, later: DetectSettings): DetectSettings {
  const given = Object.entries(later).filter(([, value]) => value !== undefined);
  const lists = LIST_SETTINGS.map((name) => [name, [...(earlier[name] ?? []), ...(later[name] ?? [])]]);
  return { ...earlier, ...Object.fromEntries([...given, ...lists]) };
}
