import { dirname, resolve } from "node:path";
import type { GenericSchema } from "valibot";
import { InputError } from "../core/errors.ts";
import { readInput } from "../core/input.ts";
import type { DetectSettings } from "./settings.ts";
import { checkSettings, settingKey } from "./settings.ts";

const MOST_BYTES = 4 << 20;

async function parseToml(path: string): Promise<Record<string, unknown>> {
  const text = new TextDecoder().decode(await readInput(path, MOST_BYTES));
  const { parse, TomlError } = await import("smol-toml");
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the first line: the rest quotes the file, which may hold a webhook's secret.
    const fault = error.message.split("\n")[0].replace("Invalid TOML document: ", "");
    throw new InputError(`${path}, line ${error.line}: ${fault}; write UTF-8 TOML, like allow = ["192.0.2.0/24"]`);
  }
}

async function settingsSchema(folder: string) {
  const v = await import("valibot");
  const text = v.pipe(v.string("must be text in quotes"), v.trim());
  const path = v.pipe(
    text,
    v.transform((name) => name && resolve(folder, name)),
  );
  const listOfText = 'must be a list, like ["192.0.2.0/24"]';
  const ranges = v.array(v.string(listOfText), listOfText);
  const flag = v.boolean("must be true or false, without quotes");
  const duration = v.string('must be a duration in quotes, like "10m"');
  const textOrNumber = (message: string) => v.pipe(v.union([v.string(), v.number()], message), v.transform(String));
  const place = textOrNumber('must be a port or "HOST:PORT"');
  const oneOrMore = (item: GenericSchema<unknown, string>) =>
    v.pipe(
      v.unknown(),
      v.transform((given) => [given].flat()),
      v.array(item),
    );
  const tableOfKinds = "must be a table, like kind.port-scan.block = false";
  const kindRules = v.pipe(
    v.strictObject(
      { block: v.optional(flag), "block-time": v.optional(duration), "block-scope": v.optional(text) },
      "must be one of a kind's block, block-time and block-scope",
    ),
    v.transform(({ block, "block-time": blockTime, "block-scope": blockScope }) => ({ block, blockTime, blockScope })),
  );
  const severity = textOrNumber('must be "low", "medium" or "high"');
  const webhookTable = v.strictObject(
    {
      url: text,
      format: v.optional(text),
      headers: v.optional(oneOrMore(text)),
      kinds: v.optional(oneOrMore(text)),
      severity: v.optional(severity),
    },
    "must be given as a url, with any of format, headers, kinds and severity",
  );
  const webhook = v.lazy((given) => (typeof given === "object" ? webhookTable : text));
  const entries = {
    interface: text,
    filter: text,
    model: path,
    intel: oneOrMore(path),
    geoip: oneOrMore(path),
    home: ranges,
    memory: v.number("must be a number of megabytes, without quotes"),
    threads: v.number("must be a number, without quotes"),
    allow: ranges,
    proxies: ranges,
    block: flag,
    blockTime: duration,
    maxBlockTime: duration,
    blockScope: text,
    blockUnproven: flag,
    kind: v.record(v.string(), kindRules, tableOfKinds),
    table: text,
    eve: path,
    store: path,
    retention: duration,
    keepPackets: v.number("must be a number of packets, without quotes"),
    webhook: v.lazy((given) => (Array.isArray(given) ? v.array(webhook) : webhook)),
    webhookFormat: text,
    webhookHeader: oneOrMore(text),
    notifyKinds: oneOrMore(text),
    notifySeverity: severity,
    syslog: text,
    syslogFormat: text,
    syslogFacility: text,
    upstream: text,
    upstreamAbove: textOrNumber('must be a rate, like "500M"'),
    upstreamLimit: textOrNumber('must be a rate, like "10M"'),
    upstreamTime: duration,
    upstreamMax: textOrNumber("must be a number"),
    bgpPeer: oneOrMore(text),
    bgpAs: textOrNumber("must be a number"),
    bgpPeerAs: textOrNumber("must be a number"),
    bgpRouterId: text,
    bgpPassword: v.string("must be text in quotes"),
    bgpCommunity: oneOrMore(text),
    bgpNextHop: oneOrMore(text),
    metrics: place,
    listen: oneOrMore(place),
    follow: oneOrMore(path),
    exporters: ranges,
    sampling: textOrNumber("must be a number"),
    delay: duration,
    readAs: text,
    asCaptured: flag,
  } satisfies Record<keyof DetectSettings, unknown>;
  return { names: Object.keys(entries), check: v.safeParser(v.partial(v.object(entries))) };
}

/** Reads a TOML file whose keys are the flags of `weir detect`. Paths in it are relative to the file. */
export async function readConfiguration(path: string): Promise<DetectSettings> {
  const [given, { names, check }] = await Promise.all([parseToml(path), settingsSchema(dirname(path))]);
  const nameOf = (key: string): string => {
    const name = names.find((known) => settingKey(known) === key);
    if (name) return name;
    throw new InputError(`${path}: "${key}" is not a setting; choose from ${names.map(settingKey).join(", ")}`);
  };
  const result = check(Object.fromEntries(Object.entries(given).map(([key, value]) => [nameOf(key), value])));
  if (!result.success) {
    const [issue] = result.issues;
    const [name, ...inner] = issue.path?.flatMap(({ key }) => (typeof key === "string" ? key : [])) ?? [];
    throw new InputError(`${path}: ${[settingKey(name), ...inner].join(".")} ${issue.message}`);
  }
  checkSettings(result.output, `${path}: `);
  return result.output;
}
