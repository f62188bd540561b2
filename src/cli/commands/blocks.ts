import { existsSync } from "node:fs";
import type { Command } from "commander";
import { parseAddress } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { STANDARD_INPUT } from "../../core/input.ts";
import { jsonLine } from "../../core/json-line.ts";
import { readRanges } from "../../input/lists/read-list.ts";
import { type Block, MOST_BLOCKS } from "../../respond/blocking/block.ts";
import { addBlocks, parseBlocks, removeBlocks } from "../../respond/blocking/manage-blocks.ts";
import { DEFAULT_BLOCK_TIME } from "../../respond/blocking/rules.ts";
import type { Store } from "../../respond/store/store.ts";
import type { DetectSettings } from "../../run/settings.ts";
import { addStoreFlags, type SettingFlags } from "../detect-settings.ts";
import { wordList } from "../list-values.ts";
import { printNotice, printResult, terminalOptions } from "../terminal.ts";
import { enforceChange, hasNoStore, useStore } from "../use-store.ts";
import { blockAsJson, formatBlocks } from "../views/blocks.ts";

interface Flags extends SettingFlags {
  readonly all?: boolean;
  readonly reason?: string;
  readonly port?: string[];
  readonly target?: string;
}

function printBlocks(blocks: readonly Block[], { json }: Flags): void {
  if (blocks.length === 0) printNotice("No blocks.");
  else printResult(json ? blocks.map((block) => jsonLine(blockAsJson(block))).join("\n") : formatBlocks(blocks));
}

async function list(flags: Flags): Promise<void> {
  if (await hasNoStore(flags)) return printBlocks([], flags);
  printBlocks(await useStore(flags, (store) => store.blocks({ endedSince: flags.all ? 0 : undefined })), flags);
}

function change(
  flags: Flags,
  create: boolean,
  edit: (store: Store, settings: DetectSettings) => Block[] | Promise<Block[]>,
): Promise<void> {
  const work = async (store: Store, settings: DetectSettings): Promise<void> => {
    const blocks = await edit(store, settings);
    await enforceChange(store, settings, blocks);
    printBlocks(blocks, flags);
  };
  return useStore(flags, work, { create });
}

/** What has only an address's characters is one, if mistyped, unless there is such a file. */
async function rangesIn(text: string): Promise<string[]> {
  const isRange = parseAddress(text.split("/")[0].trim()) || (!existsSync(text) && /^[\da-f.:]*(\/\d*)?$/i.test(text));
  if (isRange) return [text];
  if (text !== STANDARD_INPUT && !existsSync(text))
    throw new InputError(`"${text}" is not an address or range, nor a file`);
  return readRanges(text, { ...terminalOptions(), most: MOST_BLOCKS });
}

async function add(named: string[], flags: Flags): Promise<void> {
  const ranges = (await Promise.all(named.map(rangesIn))).flat();
  if (ranges.length === 0) throw new InputError("there is no address to block");
  const asked = { reason: flags.reason, ports: flags.port, target: flags.target };
  // A mistyped address should not leave a new store behind.
  parseBlocks(ranges, asked);
  return change(flags, true, (store, settings) => addBlocks(store, ranges, { ...settings, ...asked }));
}

function remove(ranges: string[], flags: Flags): Promise<void> {
  if (ranges.length > 0 === Boolean(flags.all)) throw new InputError("name the addresses to unblock, or give --all");
  return change(flags, false, (store) => removeBlocks(store, flags.all ? "all" : ranges));
}

export default function define(command: Command): void {
  const subcommand = (usage: string, summary: string): Command =>
    addStoreFlags(command.command(usage).description(summary)).option("--json", "print one JSON object per block");
  subcommand("list", "show the blocks in force").option("--all", "include blocks that have ended").action(list);
  subcommand("add <addresses...>", "block addresses or ranges, or those in a file or on standard input (-)")
    .option("--block-time <duration>", `how long to block (default: ${DEFAULT_BLOCK_TIME})`)
    .option("--port <port>", "block only this service, like 22 or 53/udp", wordList)
    .option("--target <address>", "block the port only at this address or range")
    .option("--reason <text>", "a note to keep with the block")
    .option("--allow <cidr>", "never block these addresses", wordList)
    .action(add);
  subcommand("remove [addresses...]", "lift every block of these addresses or ranges")
    .option("--all", "remove every block")
    .action(remove);
}
