import type { ListenAddress } from "../core/listen-address.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Content } from "./content.ts";
import type { ExportOptions } from "./exports/export-decoder.ts";
import type { Frame } from "./packets/frame-sink.ts";
import type { Packet } from "./packets/packet.ts";
import type { RecordSinkOptions } from "./records/record-sink.ts";

export interface ReadOptions extends RunOptions {
  /** Awaited between chunks of input, so that a slow consumer can hold the reader back. */
  afterChunk?: () => Promise<void> | void;
  /** Sees each packet with its frame, before duplicates are removed. */
  onFrame?: (packet: Packet, frame: Frame) => void;
  /** Aborting `signal` ends the input, as Ctrl-C ends a capture, where it would otherwise throw. */
  abortEndsInput?: boolean;
}

export interface ReadRecordsOptions extends ReadOptions, ExportOptions {
  /** How to take captures. By default, one that starts with nothing but flow exports is read for their records. */
  readonly readAs?: "packets" | "exports";
}

export interface SourceOptions extends ReadRecordsOptions {
  /** By default, everything. */
  readonly wanted?: readonly Content[];
  /** Keeps duplicates, and the times of a second clock. */
  readonly asCaptured?: boolean;
  /** A file that unpacks to more is refused. */
  readonly mostBytes?: number;
}

export interface InputOptions extends SourceOptions, RecordSinkOptions {
  readonly interface?: string;
  /** A BPF expression for `interface`. */
  readonly filter?: string;
  /** Logs to read as they grow and rotate. */
  readonly follow?: readonly string[];
  /** Where to collect NetFlow, IPFIX and sFlow. */
  readonly listen?: readonly ListenAddress[];
  /** Even a pipe is a recording. */
  readonly recorded?: boolean;
}

export function isWanted({ wanted }: SourceOptions, ...contents: readonly Content[]): boolean {
  return !wanted || contents.some((content) => wanted.includes(content));
}
