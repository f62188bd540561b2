import type { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { jsonLine } from "../../core/json-line.ts";
import { formatDuration } from "../../core/time.ts";
import type { Store } from "../../respond/store/store.ts";
import { type Announcement, isInForce, keyOf } from "../../respond/upstream/announcements.ts";
import {
  type AnnounceOptions,
  announceUpstream,
  type ListedAnnouncement,
  listUpstream,
  upstreamApplied,
  withdrawUpstream,
} from "../../respond/upstream/manage-upstream.ts";
import { addStoreFlags, type SettingFlags } from "../detect-settings.ts";
import { printNotice, printResult } from "../terminal.ts";
import { useStore } from "../use-store.ts";
import { formatColumns } from "../views/columns.ts";

interface Flags extends SettingFlags, AnnounceOptions {
  readonly all?: boolean;
}

const HEADING = ["STATE", "LEFT", "ORIGIN", "INCIDENT", "RULE"];

function asRow(one: ListedAnnouncement): string[] {
  const left = isInForce(one) ? formatDuration((one.expires - Date.now()) / 1000) : "-";
  return [one.state, left, one.origin, one.incidentId ?? "-", one.description];
}

function asJson({ created, expires, withdrawn, ...rest }: ListedAnnouncement): string {
  return jsonLine({
    ...rest,
    created: new Date(created),
    expires: new Date(expires),
    withdrawn: withdrawn && new Date(withdrawn),
  });
}

async function show(
  flags: Flags,
  work: (store: Store) => Promise<ListedAnnouncement[]> | ListedAnnouncement[],
): Promise<void> {
  const rules = await useStore(flags, work);
  if (rules.length === 0) printNotice("No rules.");
  else printResult(flags.json ? rules.map(asJson).join("\n") : formatColumns([HEADING, ...rules.map(asRow)]));
}

function change(flags: Flags, edit: (store: Store) => Announcement[]): Promise<void> {
  return show(flags, async (store) => {
    const changed = edit(store);
    await upstreamApplied(store, changed);
    return listUpstream(store, { all: true }).filter((one) =>
      changed.some((other) => keyOf(other) === keyOf(one) && other.incidentId === one.incidentId),
    );
  });
}

function withdraw(subjects: string[], flags: Flags): Promise<void> {
  if (subjects.length > 0 === Boolean(flags.all)) throw new InputError("name incidents or addresses, or give --all");
  return change(flags, (store) => {
    const ended = withdrawUpstream(store, flags.all ? "all" : subjects);
    if (ended.length > 0 || flags.all) return ended;
    throw new InputError(`no rule is in force for ${subjects.join(" or ")}; see weir upstream list`);
  });
}

export default function define(command: Command): void {
  const subcommand = (usage: string, summary: string): Command =>
    addStoreFlags(command.command(usage).description(summary)).option("--json", "print one JSON object per rule");
  subcommand("list", "show the rules in force")
    .option("--all", "include rules that have ended")
    .action((flags: Flags) => show(flags, (store) => listUpstream(store, flags)));
  subcommand("announce <incident-or-address>", "have the routers filter a flood")
    .option("--blackhole", "have all of the target's traffic discarded, in place of a FlowSpec rule")
    .option("--for <duration>", "how long (default: the detector's upstream-time)")
    .action((subject: string, flags: Flags) => change(flags, (store) => announceUpstream(store, subject, flags)));
  subcommand("withdraw [incidents-or-addresses...]", "end rules").option("--all", "end every rule").action(withdraw);
}
