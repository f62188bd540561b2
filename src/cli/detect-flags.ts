import type { Command } from "commander";
import { InputError } from "../core/errors.ts";
import type { TrafficInput } from "../input/open-traffic.ts";
import { DEFAULT_BLOCK_TIME, DEFAULT_MAX_BLOCK_TIME } from "../respond/blocking/rules.ts";
import { DEFAULT_RETENTION, DEFAULT_TABLE } from "../respond/settings.ts";
import type { DetectSettings } from "../run/settings.ts";
import { chooseTrafficInput, mergeSettings } from "../run/settings.ts";
import { DEFAULT_MEMORY_MB } from "../traffic/table-sizes.ts";
import { addStoreFlags, type SettingFlags, settingsFrom } from "./detect-settings.ts";
import { repeated, wordList } from "./list-values.ts";
import { addRecordFlags, withFollowed } from "./record-flags.ts";

// The flags of `weir detect`, in the groups that the members of a fleet divide among them.

export function addInputFlags(command: Command): Command {
  command
    .argument("[inputs...]", "captures or logs, folders of them, or - for standard input")
    .option("-i, --interface <name>", "watch a network interface")
    .option("-f, --filter <expression>", "capture filter for -i, as tcpdump takes")
    .option("--home <cidr>", "report only attacks on these networks, and their compromised hosts", wordList);
  return addRecordFlags(command);
}

export function addModelFlag(command: Command): Command {
  return command.option("--model <file>", "use this model in place of the bundled one");
}

export function addIntelFlag(command: Command): Command {
  return command.option("--intel <file>", "report traffic with the addresses, ranges and names of this list", repeated);
}

function collectKindRules(text: string, earlier: DetectSettings["kind"]): DetectSettings["kind"] {
  const [, name, key, value] = /^(.+)\.(block|block-time|block-scope) *=(.*)$/.exec(text.trim()) ?? [];
  const given = value?.trim().replace(/^"(.*)"$/, "$1");
  if (!name || (key === "block" && given !== "true" && given !== "false")) {
    const forms = "KIND.block=false, KIND.block-time=1h or KIND.block-scope=host";
    throw new InputError(`--kind: write "${text}" like ${forms}`);
  }
  const rules =
    key === "block" ? { block: given === "true" } : { [key === "block-time" ? "blockTime" : "blockScope"]: given };
  return mergeSettings({ kind: earlier }, { kind: { [name]: rules } }).kind;
}

export function addMemoryFlag(command: Command): Command {
  return command.option(
    "--memory <megabytes>",
    `the memory that the tables are sized for (default: ${DEFAULT_MEMORY_MB})`,
    Number,
  );
}

export function addOutputFlags(command: Command): Command {
  return command
    .option("--json", "print EVE records, one per line")
    .option("--eve <file>", "append EVE records to a file")
    .option("--geoip <file>", "name each network's owner and country from this MaxMind DB file", repeated)
    .option("--webhook <url>", "post incidents to Slack, Discord or Teams, or EVE records elsewhere", repeated)
    .option("--webhook-format <format>", "eve, slack, discord or teams (default: by the URL)")
    .option(
      "--webhook-header <header>",
      'add an HTTP header to a single webhook, like "Authorization: Bearer TOKEN"',
      repeated,
    )
    .option("--syslog <server>", "log incidents to udp://HOST:PORT, tcp://HOST:PORT or tls://HOST:PORT")
    .option("--syslog-format <format>", "text for one line an incident, or eve for each record (default: text)")
    .option("--syslog-facility <name>", "user, daemon, auth, authpriv, or local0 to local7 (default: daemon)")
    .option("--notify-kinds <kinds>", "notify webhooks and syslog only of these kinds", wordList)
    .option("--notify-severity <least>", "notify only from this severity up: low, medium or high (default: low)");
}

export function addBlockFlags(command: Command): Command {
  return command
    .option("--block", "block attackers in live traffic")
    .option("--no-block", "only report, whatever the configuration file says")
    .option("--block-time <duration>", `how long a block outlasts the attack (default: ${DEFAULT_BLOCK_TIME})`)
    .option(
      "--max-block-time <duration>",
      `the longest block for a repeat offender (default: ${DEFAULT_MAX_BLOCK_TIME})`,
    )
    .option("--block-scope <scope>", "block from the attacked service, or from the whole host (default: service)")
    .option(
      "--kind <kind.setting=value>",
      "set block, block-time or block-scope for one kind, like port-scan.block=false",
      collectKindRules,
    )
    .option("--block-unproven", "also block sources whose address may be forged");
}

export function addRetentionFlags(command: Command): Command {
  return addStoreFlags(command).option(
    "--retention <duration>",
    `how long the store keeps records (default: ${DEFAULT_RETENTION})`,
  );
}

export function addProtectionFlags(command: Command): Command {
  return command
    .option("--allow <cidr>", "never block these addresses", wordList)
    .option(
      "--proxies <cidr>",
      "proxies, CDN ranges and load balancers: never block them, and trust their forwarded-for addresses",
      wordList,
    );
}

export function addFirewallTableFlag(command: Command): Command {
  return command.option("--table <name>", `the nftables table that Weir owns (default: ${DEFAULT_TABLE})`);
}

export function addMetricsFlag(command: Command): Command {
  return command.option("--metrics <[host:]port>", "serve Prometheus metrics, on loopback unless a host is given");
}

export async function inputFrom(
  inputs: string[],
  given: SettingFlags,
): Promise<{ input: TrafficInput; settings: DetectSettings; flags: SettingFlags }> {
  const [paths, flags] = withFollowed(inputs, given);
  const settings = await settingsFrom(flags);
  // An input named on the command line takes the place of the configuration file's.
  const { interface: link, follow, listen } = flags;
  const named = paths.length > 0 || link || follow || listen;
  const filter = link ? settings.filter : flags.filter;
  const input = chooseTrafficInput(paths, named ? { ...settings, interface: link, filter, follow, listen } : settings);
  return { input, settings, flags };
}
