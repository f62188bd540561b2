import type { Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { expandInputs } from "../../core/expand-inputs.ts";
import { type FlowTimeouts, timeoutsOf } from "../../core/flow-timeouts.ts";
import { rereadableSize, STANDARD_INPUT } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { threadCount } from "../../core/workers.ts";
import type { Content } from "../../input/content.ts";
import type { LiveSource } from "../../input/live/capture-programs.ts";
import { openTraffic } from "../../input/open-traffic.ts";
import type { InputOptions } from "../../input/read-options.ts";
import type { InputSummary } from "../../input/traffic-feed.ts";
import type { TrafficSink } from "../../input/traffic-sink.ts";
import type { OutputColumn } from "../../table/write/row-encoder.ts";
import { type RowOutput, type RowWriter, writeRows } from "../../table/write/write-rows.ts";
import { FLOW_PROFILES, findFlowProfile } from "../../traffic/meter/profiles.ts";
import { flowColumns } from "./flow-rows.ts";
import { FlowSource } from "./flow-source.ts";
import { Labeller } from "./label-rules.ts";
import { MESSAGE_PROFILES } from "./message-profiles.ts";
import type { RowCounts, RowSource } from "./row-source.ts";

export const ROW_PROFILES = [...FLOW_PROFILES, "host-windows", "dns", "tls", "http", "logins"] as const;

/** The rows of less input are encoded sooner than a thread starts. */
const BYTES_WORTH_A_THREAD = 1 << 21;
/** They keep up with a flood, where each packet is a row. */
const MOST_HELPERS = 3;

export interface WriteFlowsOptions
  extends Omit<InputOptions, "wanted" | "recorded" | "mostBytes">,
    RowOutput,
    FlowTimeouts {
  /** `weir` by default. */
  profile?: (typeof ROW_PROFILES)[number];
  /** The path of a CSV file of label rules. */
  labels?: string;
  /** For `host-windows`: the networks whose hosts are of interest. */
  home?: readonly Network[];
  /** For `http` and `logins`: whose forwarded-for addresses are believed. */
  proxies?: readonly Network[];
  /** How many flows the table holds before it ends some early. */
  maxFlows?: number;
}

interface RowsSummary extends RowCounts {
  profile: string;
  /** Rows by label, when there are rules. */
  labels?: Record<string, number>;
  /** On an interface: packets lost because they were not read in time. */
  kernelDrops?: number;
}

/** A summary of flow records or logs has `records`; one of packets has `frames`. */
export type FlowsSummary = RowsSummary & InputSummary;

interface RowKind {
  readonly columns: readonly OutputColumn[];
  readonly wanted: readonly Content[];
  open(writer: RowWriter, helpers: number): RowSource;
}

async function chooseRows(options: WriteFlowsOptions, labeller: Labeller | undefined): Promise<RowKind> {
  const { profile: name = "weir", home, proxies, maxFlows } = options;
  if (!ROW_PROFILES.includes(name))
    throw new InputError(`"${name}" is not a profile; choose from ${ROW_PROFILES.join(", ")}`);
  if (home?.length && name !== "host-windows")
    throw new InputError("--home applies only to --profile host-windows; leave it out");
  const timeouts = timeoutsOf(options);
  const profile = findFlowProfile(name, timeouts);
  if (profile) {
    const open: RowKind["open"] = (writer, helpers) => new FlowSource(profile, writer, { labeller, maxFlows, helpers });
    return { columns: flowColumns(profile.name), wanted: ["flows"], open };
  }
  if (maxFlows !== undefined) throw new InputError(`--max-flows does not apply to the ${name} profile; leave it out`);
  if (timeouts) throw new InputError(`timeouts do not apply to the ${name} profile; leave them out`);
  if (name === "host-windows") {
    const { WINDOW_COLUMNS, windowSource } = await import("./window-source.ts");
    return { columns: WINDOW_COLUMNS, wanted: ["flows"], open: (writer) => windowSource(writer, labeller, home) };
  }
  const messages = MESSAGE_PROFILES[name as keyof typeof MESSAGE_PROFILES];
  const { messageColumns, messageSource } = await import("./message-source.ts");
  const open: RowKind["open"] = (writer) => messageSource(messages, writer, labeller, proxies);
  return { columns: messageColumns(messages), wanted: messages.wanted, open };
}

/** How many threads may encode rows. The metering thread waits for them when it is ahead, so they can have every core. */
async function countHelpers(paths: readonly string[], options: RunOptions): Promise<number> {
  if (threadCount(options) < 2) return 0;
  let bytes = 0;
  for (const path of await expandInputs(paths)) bytes += (await rereadableSize(path)) ?? Infinity;
  if (bytes < BYTES_WORTH_A_THREAD) return 0;
  return Math.min(MOST_HELPERS, options.threads ? options.threads - 1 : threadCount(options));
}

/** Live rows go out as they end, and also while the link is silent. */
function promptly(source: RowSource): TrafficSink {
  return {
    addPacket: (packet) => source.addPacket(packet),
    openRecords: (options) => source.openRecords(options),
    advanceTo(time) {
      source.advanceTo(time);
      // A failed write fails the next flush too, and that one is awaited.
      source.flush(true)?.catch(() => {});
    },
  };
}

async function loadLabeller(path: string, options: RunOptions): Promise<Labeller> {
  const { readLabelRules } = await import("./read-label-rules.ts");
  return new Labeller(await readLabelRules(path, options));
}

function warnOfIdleRules({ rules, counts }: Labeller, { onNotice }: RunOptions): void {
  const idle = rules.filter((_, at) => counts[at] === 0);
  if (idle.length === 0) return;
  const others = idle.length > 1 ? `, nor did ${idle.length - 1} more` : "";
  onNotice?.(`The rule at ${idle[0].place} labelled no row${others}. Times are UTC, and the first matching rule wins.`);
}

/**
 * Writes a row for each flow, host window or message of captures, logs or an interface. Aborting `signal` ends the input
 * of an interface or of standard input, and the open flows are written; on files it abandons the run.
 */
export function writeFlows(
  from: readonly string[] | LiveSource,
  options: WriteFlowsOptions = {},
): Promise<FlowsSummary> {
  return writeChosenFlows(from, options);
}

/** With `only`, the rows are of the traffic that it lets into the sink, and it is a fault if there are none. */
export async function writeChosenFlows(
  from: readonly string[] | LiveSource,
  options: WriteFlowsOptions,
  only?: { narrow(sink: TrafficSink): TrafficSink; readonly nothing: Error },
): Promise<FlowsSummary> {
  const { labels, profile = "weir" } = options;
  const labeller = labels === undefined ? undefined : await loadLabeller(labels, options);
  const { columns, wanted, open } = await chooseRows(options, labeller);
  const [paths, link] = "interface" in from ? [[], from] : [from, {}];
  // Ctrl-C on a named pipe, as on a file, must not put a part of the rows in place of an existing output.
  const recorded = paths.join() !== STANDARD_INPUT;
  // CICFlowMeter counts every copy.
  const asCaptured = options.asCaptured || profile.startsWith("cic-");
  const input = openTraffic(paths, { ...options, ...link, recorded, asCaptured, wanted: ["packets", ...wanted] });
  const helpers = input.live ? 0 : await countHelpers(paths, options);
  const summary = await writeRows(options, columns, async (writer) => {
    const source = open(writer, helpers);
    const read = await input.feed(input.live ? promptly(source) : (only?.narrow(source) ?? source), {
      afterChunk: async () => {
        await source.flush(input.live);
        await options.afterChunk?.();
      },
    });
    const counts = await source.finish();
    if (only && counts.rows === 0) throw only.nothing;
    return { profile, ...read, ...counts };
  });
  if (labeller) warnOfIdleRules(labeller, options);
  return { ...summary, labels: labeller?.rowsByLabel() };
}
