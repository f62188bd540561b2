import { Network } from "../core/address.ts";
import { parseDuration } from "../core/duration.ts";
import { InputError } from "../core/errors.ts";
import { parseListenAddress } from "../core/listen-address.ts";
import type { InputSettings } from "../input/input-settings.ts";
import { inputOptions, parseCaptureReading, parseSampling } from "../input/input-settings.ts";
import type { TrafficInput } from "../input/open-traffic.ts";
import { openTraffic } from "../input/open-traffic.ts";
import { parseBlockScope, parseBlockTime } from "../respond/blocking/rules.ts";
import { NOTIFY_CHECKS, webhooksOf } from "../respond/notify/settings.ts";
import type { ResponseSettings } from "../respond/settings.ts";
import { checkKeptPackets, parseTableName } from "../respond/settings.ts";
import { UPSTREAM_CHECKS } from "../respond/upstream/settings.ts";
import { tableSizes } from "../traffic/table-sizes.ts";
import { ThreadedInput } from "./thread/threaded-input.ts";

/** The flags of `weir detect`, which are also the keys of its configuration file. */
export interface DetectSettings extends InputSettings, ResponseSettings {
  /** The paths of lists of addresses, ranges and names. */
  readonly intel?: readonly string[];
  /** The megabytes that the tables are sized for. */
  readonly memory?: number;
  /** With 1, large files and pipes are read and judged on the same thread. */
  readonly threads?: number;
}

const LIST_SETTINGS = ["home", "allow", "proxies", "exporters", "intel", "geoip"] as const;

function requireText(text: string): void {
  if (text.trim() === "" || text.includes("\0")) throw new InputError("the value is empty or not text");
}

function checkThreads(text: string): void {
  if (!/^[1-9]\d*$/.test(text)) throw new InputError("give a whole number, 1 or more");
}

const CHECKS: { [Name in keyof DetectSettings]?: (text: string) => unknown } = {
  interface: requireText,
  model: requireText,
  intel: requireText,
  geoip: requireText,
  eve: requireText,
  store: requireText,
  home: Network.parse,
  memory: (text) => tableSizes(Number(text)),
  threads: checkThreads,
  allow: Network.parse,
  proxies: Network.parse,
  blockTime: parseBlockTime,
  maxBlockTime: parseBlockTime,
  blockScope: parseBlockScope,
  retention: parseDuration,
  keepPackets: checkKeptPackets,
  table: parseTableName,
  ...NOTIFY_CHECKS,
  ...UPSTREAM_CHECKS,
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
  const checkAs = (name: string, check: () => unknown): void => {
    try {
      check();
    } catch (error) {
      throw new InputError(`${place}${settingKey(name)}: ${(error as Error).message}`);
    }
  };
  for (const [name, check] of Object.entries(CHECKS)) {
    for (const value of [settings[name as keyof DetectSettings] ?? []].flat()) checkAs(name, () => check(`${value}`));
  }
  checkAs("webhook", () => webhooksOf(settings));
  for (const [kind, rules] of Object.entries(settings.kind ?? {})) checkSettings(rules, `${place}kind.${kind}.`);
}

/** Later settings replace earlier ones, but lists add up, so that a flag never drops a protection. */
export function mergeSettings(earlier: DetectSettings, later: DetectSettings): DetectSettings {
  const given = Object.entries(later).filter(([, value]) => value !== undefined);
  const lists = LIST_SETTINGS.map((name) => [name, [...(earlier[name] ?? []), ...(later[name] ?? [])]]);
  const kinds = Object.entries(later.kind ?? {}).map(([name, rules]) => [name, { ...earlier.kind?.[name], ...rules }]);
  const kind = later.kind && { kind: { ...earlier.kind, ...Object.fromEntries(kinds) } };
  // The headers were meant for the webhook that is being replaced, and may hold its secret.
  const replaced = earlier.webhook && later.webhook && { webhookHeader: undefined, webhookFormat: undefined };
  return { ...earlier, ...replaced, ...Object.fromEntries([...given, ...lists]), ...kind };
}

/** The input that `weir detect` would read, given these files, folders or `-`, and these settings. */
export function chooseTrafficInput(paths: readonly string[], settings: DetectSettings): TrafficInput {
  const input = openTraffic(paths, inputOptions(settings));
  return paths.length > 0 ? new ThreadedInput(input, { paths, settings }) : input;
}
