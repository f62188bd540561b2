import { Network } from "../core/address.ts";
import { parseDuration } from "../core/duration.ts";
import { InputError } from "../core/errors.ts";
import { parseListenAddress } from "../core/listen-address.ts";
import type { InputOptions } from "./read-options.ts";
import { MOST_SAMPLING } from "./records/record-outlet.ts";

/** The flags that say what to read and how, as users write them. */
export interface InputSettings {
  readonly interface?: string;
  /** A BPF expression for `interface`. */
  readonly filter?: string;
  /** Logs to read as they grow and rotate. */
  readonly follow?: readonly string[];
  /** UDP ports for flow exports: `PORT` on loopback, or `HOST:PORT`. */
  readonly listen?: readonly string[];
  /** The addresses whose exports are read; needed to listen beyond loopback. */
  readonly exporters?: readonly string[];
  /** For exporters that state no rate: one packet in this many. */
  readonly sampling?: string;
  readonly delay?: string;
  /** `packets` or `exports`. */
  readonly readAs?: string;
  /** Keeps duplicates, and the times of a second clock. */
  readonly asCaptured?: boolean;
}

/** The settings that decide what a recording is taken to hold. Whatever reads it again needs the same ones. */
export type Reading = "readAs" | "exporters" | "sampling" | "asCaptured";

export function readingOf<Given extends Partial<Record<Reading, unknown>>>(given: Given): Pick<Given, Reading> {
  const { readAs, exporters, sampling, asCaptured } = given;
  return { readAs, exporters, sampling, asCaptured };
}

export function parseSampling(text: string): number {
  const rate = Number(/^(?:1 ?[:/] ?)?(\d+)$/.exec(text.trim())?.[1]);
  if (rate >= 1 && rate <= MOST_SAMPLING) return rate;
  throw new InputError(`"${text}" is not a sampling rate; for one packet in 1,000, write 1000`);
}

export function parseCaptureReading(text: string): "packets" | "exports" {
  if (text === "packets" || text === "exports") return text;
  throw new InputError(`"${text}" is not a way to read captures; choose from packets, exports`);
}

export function inputOptions(settings: InputSettings): InputOptions {
  const { follow, listen, exporters, sampling, delay, readAs } = settings;
  return {
    interface: settings.interface,
    filter: settings.filter,
    asCaptured: settings.asCaptured,
    follow,
    listen: listen?.map(parseListenAddress),
    exporters: exporters?.map(Network.parse),
    sampling: sampling === undefined ? undefined : parseSampling(sampling),
    delaySeconds: delay === undefined ? undefined : parseDuration(delay),
    readAs: readAs === undefined ? undefined : parseCaptureReading(readAs),
  };
}
