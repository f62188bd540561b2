import { setTimeout as sleep } from "node:timers/promises";
import { DiscardPolicy, JetStreamApiCodes, JetStreamApiError } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { Objm } from "@nats-io/obj";
import { nanos } from "@nats-io/transport-node";
import * as v from "valibot";
import { parseDuration } from "../../core/duration.ts";
import { InputError, isInputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { Whole } from "../../incidents/fields.ts";
import {
  checkNumber,
  DEFAULT_PARTITIONS,
  DEFAULT_SENSOR_TIMEOUT,
  DEFAULT_STORAGE_MB,
  type FleetLayoutSettings,
} from "../settings.ts";
import { parseJson, STORED_VERSION } from "../wire/envelope.ts";
import { type Link, withLink } from "./link.ts";

const HOUR_MS = 3_600_000;
const MEGABYTE = 1 << 20;
const MOST_PARTITIONS = 256;
const LAYOUT_POLL_MS = 5000;
const DUPLICATE_WINDOW_MS = 120_000;

/** One subject's messages, in the order in which the server stored them. */
export interface Log {
  readonly stream: string;
  readonly subject: string;
}

export const windowsLog = (partition: number | "*"): Log => ({
  stream: "WEIR_WINDOWS",
  subject: `weir.windows.${partition}`,
});
export const findingsLog = (sender: number | "clock" | "*"): Log => ({
  stream: "WEIR_FINDINGS",
  subject: `weir.findings.${sender}`,
});
export const INCIDENTS: Log = { stream: "WEIR_INCIDENTS", subject: "weir.incidents" };
export const STATUSES: Log = { stream: "WEIR_STATUS", subject: "weir.status" };
export const BLOCKS_BUCKET = "weir-blocks";
export const CHECKPOINTS_BUCKET = "weir-checkpoints";

/** What all members must agree on. It is the description of the stream of windows. */
const Layout = v.object({
  version: v.literal(STORED_VERSION, "it was made by another release"),
  partitions: v.pipe(Whole, v.minValue(1), v.maxValue(MOST_PARTITIONS)),
  patienceSeconds: v.pipe(v.number(), v.minValue(1)),
});
export type FleetLayout = v.InferOutput<typeof Layout>;

function explain(error: unknown, link: Link): unknown {
  if (isInputError(error)) return error;
  const remedy = /not enabled/.test(`${error}`) ? "; start it with --jetstream" : "";
  return new InputError(`cannot use the fleet at ${link.label}: ${(error as Error).message}${remedy}`);
}

async function findLayout(link: Link): Promise<FleetLayout | undefined> {
  try {
    const { config } = await link.manager.streams.info(windowsLog("*").stream);
    return parseJson(Layout, Buffer.from(config.description ?? ""));
  } catch (error) {
    if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound) return undefined;
    throw explain(error, link);
  }
}

export async function readLayout(link: Link): Promise<FleetLayout> {
  const layout = await findLayout(link);
  if (!layout) throw new InputError(`there is no fleet at ${link.label}; make one with weir fleet init`);
  return layout;
}

/** Rejects if the fleet is made again with other partitions, which a running sensor or detector cannot follow. */
export async function watchLayout(link: Link, { partitions }: FleetLayout): Promise<never> {
  for (;;) {
    await sleep(LAYOUT_POLL_MS, undefined, { signal: link.closed });
    const found = await link.attempt(() => findLayout(link)).catch(() => undefined);
    if (found && found.partitions !== partitions) {
      throw new InputError(
        `the fleet at ${link.label} now has ${found.partitions} partitions, not ${partitions}; start this member again`,
      );
    }
  }
}

async function createStreams(link: Link, layout: FleetLayout, replicas: number, megabytes: number): Promise<void> {
  const add = ({ stream, subject }: Log, hours: number, share: number, description?: string) =>
    link.manager.streams.add({
      name: stream,
      subjects: [subject],
      description,
      num_replicas: replicas,
      discard: DiscardPolicy.Old,
      max_age: nanos(hours * HOUR_MS),
      max_bytes: Math.round(share * megabytes * MEGABYTE),
      duplicate_window: nanos(DUPLICATE_WINDOW_MS),
    });
  await new Kvm(link.js).create(BLOCKS_BUCKET, { history: 1, replicas });
  await new Objm(link.js).create(CHECKPOINTS_BUCKET, { replicas });
  // Each outlives the one that feeds it, so that a detector that reads old input again finds what it made of it.
  await add(INCIDENTS, 30 * 24, 1 / 4);
  await add(findingsLog("*"), 2 * 24, 1 / 4);
  await add(STATUSES, 1, 1 / 8);
  // Last, since its presence says that the rest is there.
  await add(windowsLog("*"), 24, 1, JSON.stringify(layout));
}

export async function initFleet(settings: FleetLayoutSettings, options: RunOptions): Promise<FleetLayout> {
  const layout = {
    version: STORED_VERSION,
    partitions: checkNumber("--partitions", settings.partitions ?? DEFAULT_PARTITIONS, 1, MOST_PARTITIONS),
    patienceSeconds: checkNumber(
      "--sensor-timeout, in seconds,",
      parseDuration(settings.patience ?? DEFAULT_SENSOR_TIMEOUT),
      1,
      120,
      false,
    ),
  } as const;
  const replicas = checkNumber("--replicas", settings.replicas ?? 1, 1, 5);
  const megabytes = checkNumber("--storage", settings.storage ?? DEFAULT_STORAGE_MB, 16, 1e7);
  return withLink(settings, options, async (link) => {
    const found = await findLayout(link);
    if (!found) {
      await createStreams(link, layout, replicas, megabytes).catch((error) => Promise.reject(explain(error, link)));
      return layout;
    }
    const differs =
      (settings.partitions !== undefined && found.partitions !== layout.partitions) ||
      (settings.patience !== undefined && found.patienceSeconds !== layout.patienceSeconds);
    if (differs) {
      throw new InputError(
        `the fleet at ${link.label} has ${found.partitions} partitions and a sensor timeout of ${found.patienceSeconds} s; ` +
          "to change them, stop its members and delete its streams and buckets",
      );
    }
    options.onNotice?.("The fleet exists already, and is left as it is.");
    return found;
  });
}
