import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import { InputError, isInputError } from "../../core/errors.ts";
import { jsonLine } from "../../core/json-line.ts";
import { formatDuration } from "../../core/time.ts";
import { type Block, isActive } from "../../respond/blocking/block.ts";
import { addBlocks, enforceBlocks, parseBlocks, removeBlocks } from "../../respond/blocking/manage-blocks.ts";
import { DEFAULT_BLOCK_TIME } from "../../respond/blocking/rules.ts";
import { describeService } from "../../respond/blocking/service.ts";
import { DEFAULT_STORE } from "../../respond/settings.ts";
import { openStore, type Store } from "../../respond/store/store.ts";
import type { DetectSettings } from "../../run/settings.ts";
import { addStoreFlags, collectRanges, type SettingFlags, settingsFrom } from "../detect-settings.ts";
import { printNotice, printResult, terminalOptions } from "../terminal.ts";
import { formatColumns } from "../views/columns.ts";

interface Flags extends SettingFlags {
  readonly all?: boolean;
  readonly reason?: string;
  readonly port?: string[];
  readonly target?: string;
}

const HEADING = ["ADDRESS", "SINCE (UTC)", "LEFT", "ORIGIN", "REASON"];

/** Other programs write to the store too, and a time of theirs that is no date must not hide every block. */
const isoTime = (time: number): string => new Date(time).toJSON() ?? "unknown";

function asJson({ address, service, origin, reason, incidentId, offences, created, expires, lifted }: Block): string {
  return jsonLine({
    address,
    service,
    origin,
    reason,
    incidentId,
    offences,
    created: isoTime(created),
    expires: isoTime(expires),
    lifted: lifted && isoTime(lifted),
  });
}

function asRow(block: Block): string[] {
  const ended = block.lifted === undefined ? "expired" : "removed";
  const left = isActive(block) ? formatDuration((block.expires - Date.now()) / 1000) : ended;
  const since = isoTime(block.created).slice(0, 19).replace("T", " ");
  return [block.address, since, left, block.origin, block.reason];
}

function asTable(blocks: readonly Block[]): string {
  const rows = [HEADING, ...blocks.map(asRow)];
  if (!blocks.some(({ service }) => service)) return formatColumns(rows);
  const services = ["KEPT FROM", ...blocks.map(({ service }) => describeService(service))];
  return formatColumns(rows.map((row, at) => row.toSpliced(-1, 0, services[at])));
}

function printBlocks(blocks: readonly Block[], { json }: Flags): void {
  if (blocks.length === 0) printNotice("No blocks.");
  else printResult(json ? blocks.map(asJson).join("\n") : asTable(blocks));
}

async function list(flags: Flags): Promise<void> {
  const { store: path } = await settingsFrom(flags);
  // Nothing has ever been blocked on this host.
  if (path === undefined && !existsSync(dirname(DEFAULT_STORE))) return printBlocks([], flags);
  const store = await openStore(path ?? DEFAULT_STORE);
  printBlocks(store.blocks({ endedSince: flags.all ? 0 : undefined }), flags);
  store.close();
}

async function change(
  flags: Flags,
  create: boolean,
  edit: (store: Store, settings: DetectSettings) => Block[] | Promise<Block[]>,
): Promise<void> {
  const settings = await settingsFrom(flags);
  const store = await openStore(settings.store ?? DEFAULT_STORE, { create });
  try {
    const blocks = await edit(store, settings);
    await enforceBlocks(store, settings, terminalOptions()).catch((error) => {
      throw isInputError(error) ? new InputError(`recorded, but not yet in force: ${error.message}`) : error;
    });
    printBlocks(blocks, flags);
  } finally {
    store.close();
  }
}

function add(ranges: string[], flags: Flags): Promise<void> {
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
  subcommand("add <addresses...>", "block addresses or ranges")
    .option("--block-time <duration>", `how long to block (default: ${DEFAULT_BLOCK_TIME})`)
    .option("--port <port>", "block only this service, like 22 or 53/udp", collectRanges)
    .option("--target <address>", "block the port only at this address or range")
    .option("--reason <text>", "a note to keep with the block")
    .option("--allow <cidr>", "never block these addresses", collectRanges)
    .action(add);
  subcommand("remove [addresses...]", "lift every block of these addresses or ranges")
    .option("--all", "remove every block")
    .action(remove);
}
