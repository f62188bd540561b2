import type { Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { expandInputs } from "../../core/expand-inputs.ts";
import { rereadableSize } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { threadCount } from "../../core/workers.ts";
import type { LiveSource } from "../../input/live/capture-programs.ts";
import type { CaptureSummary } from "../../input/packets/summary.ts";
import { type RowOutput, type RowWriter, writeRows } from "../../table/write/write-rows.ts";
import { FLOW_PROFILES, findFlowProfile } from "../../traffic/meter/profiles.ts";
import type { FeedSummary } from "../../traffic/records/record-feed.ts";
import type { RecordOptions } from "../../traffic/records/record-sources.ts";
import { feedSource, isStored } from "./feed-source.ts";
import { flowColumns } from "./flow-rows.ts";
import { FlowSource } from "./flow-source.ts";
import { Labeller } from "./label-rules.ts";
import type { RowCounts } from "./row-source.ts";

export const ROW_PROFILES = [...FLOW_PROFILES, "host-windows"] as const;

/** The rows of less input are encoded sooner than a thread starts. */
const BYTES_WORTH_A_THREAD = 1 << 21;
/** They keep up with a flood, where each packet is a row. */
const MOST_HELPERS = 3;

export interface WriteFlowsOptions extends RecordOptions, RowOutput {
  /** `weir` by default. */
  profile?: (typeof ROW_PROFILES)[number];
  /** The path of a CSV file of label rules. */
  labels?: string;
  /** For `host-windows`: the networks whose hosts are of interest. */
  home?: readonly Network[];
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

/** A summary of flow records has `records`; one of packets has `frames`. */
export type FlowsSummary = RowsSummary & (CaptureSummary | FeedSummary);

async function chooseSource(options: WriteFlowsOptions, labeller: Labeller | undefined, helpers: number) {
  const { profile: name = "weir", home, maxFlows } = options;
  if (name === "host-windows") {
    if (maxFlows !== undefined) throw new InputError("--max-flows does not apply to host windows; leave it out");
    const { WINDOW_COLUMNS, WindowSource } = await import("./window-source.ts");
    return { columns: WINDOW_COLUMNS, open: (writer: RowWriter) => new WindowSource(writer, { labeller, home }) };
  }
  const profile = findFlowProfile(name);
  if (!profile) throw new InputError(`"${name}" is not a profile; choose from ${ROW_PROFILES.join(", ")}`);
  if (home?.length) throw new InputError("--home applies only to --profile host-windows; leave it out");
  const open = (writer: RowWriter) => new FlowSource(profile, writer, { labeller, maxFlows, helpers });
  return { columns: flowColumns(profile.name), open };
}

/** How many threads may encode rows. The metering thread waits for them when it is ahead, so they can have every core. */
async function countHelpers(from: readonly string[] | LiveSource, options: RecordOptions): Promise<number> {
  if ("interface" in from || !isStored(from, options) || threadCount(options) < 2) return 0;
  let bytes = 0;
  for (const path of await expandInputs(from)) bytes += (await rereadableSize(path)) ?? Infinity;
  if (bytes < BYTES_WORTH_A_THREAD) return 0;
  return Math.min(MOST_HELPERS, options.threads ? options.threads - 1 : threadCount(options));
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
 * Writes a row for each flow or host window of captures, flow records or of an interface. Aborting `signal` ends the input
 * of an interface or of standard input, and the open flows are written; on files it abandons the run.
 */
export async function writeFlows(
  from: readonly string[] | LiveSource,
  options: WriteFlowsOptions = {},
): Promise<FlowsSummary> {
  const { labels, profile = "weir" } = options;
  const labeller = labels === undefined ? undefined : await loadLabeller(labels, options);
  const { columns, open } = await chooseSource(options, labeller, await countHelpers(from, options));
  const summary = await writeRows(options, columns, async (writer) => {
    const source = open(writer);
    return { profile, ...(await feedSource(from, source, options)), ...(await source.finish()) };
  });
  if (labeller) warnOfIdleRules(labeller, options);
  return { ...summary, labels: labeller?.rowsByLabel() };
}
