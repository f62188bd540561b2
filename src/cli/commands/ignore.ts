import { existsSync } from "node:fs";
import type { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { jsonLine } from "../../core/json-line.ts";
import { DEFAULT_STORE } from "../../respond/settings.ts";
import {
  addIgnoreRule,
  type IgnoreRule,
  ignoreRules,
  type NewRule,
  parseRule,
  removeIgnoreRules,
} from "../../respond/silence/ignore-rules.ts";
import { addStoreFlags, type SettingFlags, settingsFrom } from "../detect-settings.ts";
import { repeated } from "../list-values.ts";
import { printNotice, printResult } from "../terminal.ts";
import { hasNoStore, useStore } from "../use-store.ts";
import { formatRules, ruleAsJson } from "../views/rules.ts";

interface Flags extends Pick<SettingFlags, "config" | "store" | "json"> {
  readonly all?: boolean;
}

function printRules(rules: readonly IgnoreRule[], { json }: Flags): void {
  if (rules.length === 0) printNotice("No ignore rules.");
  else printResult(json ? rules.map((rule) => jsonLine(ruleAsJson(rule))).join("\n") : formatRules(rules));
}

async function list(flags: Flags): Promise<void> {
  if (await hasNoStore(flags)) return printRules([], flags);
  printRules(await useStore(flags, (store) => ignoreRules(store, flags)), flags);
}

async function add({ config, store, json, ...rule }: Flags & NewRule): Promise<void> {
  const { store: path = DEFAULT_STORE } = await settingsFrom({ config, store });
  // A mistyped rule should not leave a new store behind.
  if (!existsSync(path)) parseRule(rule);
  printRules([await useStore({ store: path }, (store) => addIgnoreRule(store, rule), { create: true })], { json });
  printNotice(`It holds for every detector that uses the store ${path}.`);
}

async function remove(ids: string[], flags: Flags): Promise<void> {
  if (ids.length > 0 === Boolean(flags.all)) throw new InputError("give the numbers of the rules to remove, or --all");
  printRules(await useStore(flags, (store) => removeIgnoreRules(store, flags.all ? "all" : ids)), flags);
}

export default function define(command: Command): void {
  const subcommand = (usage: string, summary: string): Command =>
    addStoreFlags(command.command(usage).description(summary)).option("--json", "print one JSON object per rule");
  subcommand("list", "show the rules, and how many incidents each has hidden")
    .option("--all", "include rules that have expired")
    .action(list);
  subcommand("add", "neither report nor block the incidents that match all that is given")
    .option("--source <cidr>", "from this address or range", repeated)
    .option("--target <cidr>", "against this address or range", repeated)
    .option("--kind <kind>", "of this kind, like port-scan", repeated)
    .option("--name <domain>", "about this domain or names under it", repeated)
    .option("--for <duration>", "how long the rule lasts, like 7d (default: until it is removed)")
    .option("--reason <text>", "a note to keep with the rule")
    .action(add);
  subcommand("remove [rules...]", "remove rules by their numbers").option("--all", "remove every rule").action(remove);
}
