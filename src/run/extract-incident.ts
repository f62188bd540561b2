import { createWriteStream, existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { InputError } from "../core/errors.ts";
import { inputName, rereadableSize } from "../core/input.ts";
import { replaceFile } from "../core/output-file.ts";
import type { RunOptions } from "../core/run-options.ts";
import { formatMicroseconds } from "../core/time.ts";
import { kindOf } from "../detectors/list.ts";
import type { Incident } from "../incidents/incident.ts";
import { type Reading, readingOf } from "../input/input-settings.ts";
import { CaptureWriter } from "../input/packets/formats/capture-writer.ts";
import { SecondClock } from "../input/packets/mirror/second-clock.ts";
import type { ReadOptions } from "../input/read-options.ts";
import { readPackets } from "../input/read-packets.ts";
import { findSources } from "../input/sources/find-sources.ts";
import type { TrafficSink } from "../input/traffic-sink.ts";
import { IncidentTraffic } from "../respond/evidence/incident-traffic.ts";
import { readSample } from "../respond/evidence/samples.ts";
import type { IncidentReport } from "../respond/report.ts";
import type { Store } from "../respond/store/store.ts";
import { findNamedTraffic, NAMING } from "./named-conversations.ts";
import { chosenTraffic } from "./rows/chosen-traffic.ts";
import { type WriteFlowsOptions, writeChosenFlows } from "./rows/write-flows.ts";

const DNS_PORT = 53;
const TABLE_NAME = /\.(csv|jsonl?|ndjson|parquet)(\.gz)?$/i;
const CAPTURE_NAME = /^-$|\.(pcap|pcapng|cap)(\.gz)?$|^\/dev\//i;

export interface ExtractOptions extends RunOptions, Pick<WriteFlowsOptions, "profile" | "proxies" | Reading> {
  /** `.pcap` or `.pcapng` for packets, or `-` for pcap on standard output; `.csv`, `.jsonl` or `.parquet` for a table. */
  readonly output: string;
  /** Captures or logs. By default, those that the incident was found in, or else the packets that were kept of it. */
  readonly inputs?: readonly string[];
  /** It knows the sources beyond the report's hundred, and holds the kept packets. */
  readonly store?: Store;
}

export type Extracted = { readonly packets: number } | { readonly rows: number };

function nothingIn(inputs: readonly string[], { id, start, end }: Incident): InputError {
  const [from, to] = [start, end].map((time) => formatMicroseconds(time).slice(0, 19).replace("T", " "));
  return new InputError(
    `${inputs.map(inputName).join(", ")} holds nothing of incident ${id}, which ran from ${from} to ${to} UTC`,
  );
}

/** The frames go out as they were captured, with their own times, duplicates and tunnels. */
async function copyFrames(
  inputs: readonly string[],
  traffic: IncidentTraffic,
  stream: Writable,
  options: ExtractOptions,
): Promise<number> {
  const writer = new CaptureWriter(/\.pcapng(\.gz)?$/i.test(options.output) ? "pcapng" : "pcap");
  const clock = new SecondClock();
  const onFrame: ReadOptions["onFrame"] = (packet, frame) => {
    const stamped = packet.time;
    if (!options.asCaptured) clock.align(packet);
    const isWanted = traffic.holdsPacket(packet);
    packet.time = stamped;
    if (isWanted && !writer.add(frame, stamped)) {
      throw new InputError("the packets come from links of several types, which pcap cannot mix; write a .pcapng");
    }
  };
  const write = promisify<Buffer, void>(stream.write.bind(stream));
  const afterChunk = async (): Promise<void> => {
    const bytes = writer.take();
    if (bytes.length > 0) await write(/\.gz$/i.test(options.output) ? gzipSync(bytes) : bytes);
  };
  await readPackets(inputs, () => {}, { ...options, onFrame, afterChunk });
  await afterChunk();
  return writer.frames;
}

/** The messages that the incident consists of, where a log holds them; otherwise flows; otherwise what there is. */
function profileFor(
  given: ReadonlySet<string>,
  { kind, service, targetPort, names }: Incident,
  named?: ReadonlySet<string>,
): WriteFlowsOptions["profile"] {
  const isWeb = kindOf(kind)?.event === "request" && service === "http";
  const own = isWeb ? "http" : targetPort === DNS_PORT && names ? "dns" : undefined;
  if (own && given.has(own)) return own;
  if (given.has("flows")) return "weir";
  if (given.has("login") && !named && (kind === "password-guessing" || !given.has("http"))) return "logins";
  return (["http", "tls", "dns"] as const).find((type) => (named ?? given).has(type));
}

async function extractFrom(inputs: readonly string[], incident: Incident, options: ExtractOptions): Promise<Extracted> {
  const { output, store } = options;
  const traffic = new IncidentTraffic(incident, store?.index.culpritsOf(incident.id));
  const files = await findSources(inputs, { ...readingOf(options), signal: options.signal });
  const nothing = nothingIn(inputs, incident);
  const given = new Set(files.flatMap(({ kind, gives }) => (kind === "log" ? gives : ["flows" as const])));
  const hasPackets = files.some(({ kind }) => kind === "packets");
  const canReadTwice = !(await Promise.all(files.map(({ path }) => rereadableSize(path)))).includes(undefined);
  const showsNames = canReadTwice && (hasPackets || NAMING.some((type) => given.has(type)));
  const named = showsNames ? await findNamedTraffic(inputs, incident, traffic, options) : undefined;
  if (named) traffic.follow(named);
  if (TABLE_NAME.test(output)) {
    const profile = options.profile ?? profileFor(given, incident, named?.types);
    const narrow = (sink: TrafficSink): TrafficSink => chosenTraffic(sink, traffic, options.proxies);
    return { rows: (await writeChosenFlows(inputs, { ...options, profile }, { narrow, nothing })).rows };
  }
  if (!hasPackets) {
    throw new InputError(`${inputName(files[0].path)} holds records, not their packets; write a table, such as a .csv`);
  }
  const copy = async (stream: Writable): Promise<Extracted> => {
    const packets = await copyFrames(inputs, traffic, stream, options);
    if (packets === 0) throw nothing;
    return { packets };
  };
  if (output === "-") return copy(process.stdout);
  return replaceFile(output, async (draft) => {
    // Payloads may hold passwords.
    const stream = createWriteStream(draft, { mode: 0o600 });
    const [extracted] = await Promise.all([copy(stream).finally(() => stream.end()), finished(stream)]);
    return extracted;
  });
}

/** Writes an incident's packets as a capture, or its flows or messages as a table. */
export async function extractIncident(
  { incident, files }: IncidentReport,
  options: ExtractOptions,
): Promise<Extracted> {
  const { output, store } = options;
  if (!TABLE_NAME.test(output) && (!CAPTURE_NAME.test(output) || options.profile)) {
    const endings = `${options.profile ? "" : ".pcap or .pcapng for packets, or "}.csv, .jsonl or .parquet for a table`;
    throw new InputError(`cannot write ${output}: end its name with ${endings}`);
  }
  // Captures that have been rotated away may have left a sample.
  const inputs = options.inputs?.length ? options.inputs : files?.every((path) => existsSync(path)) && files;
  if (inputs) return extractFrom(inputs, incident, options);
  const sample = store && readSample(store, incident.id);
  if (!sample) {
    const gone = files?.find((path) => !existsSync(path));
    const why = gone ? `${gone} is gone` : "a live detector keeps packets only with --keep-packets";
    throw new InputError(`name the captures or logs of incident ${incident.id}; ${why}`);
  }
  options.onNotice?.("This is the sample that the detector kept, which may not be all of the incident.");
  const folder = await mkdtemp(join(tmpdir(), "weir-sample-"));
  try {
    await writeFile(join(folder, "sample.pcap"), sample);
    return await extractFrom([join(folder, "sample.pcap")], incident, { ...options, readAs: "packets" });
  } finally {
    await rm(folder, { recursive: true });
  }
}
