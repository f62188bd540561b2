import { realpath } from "node:fs/promises";
import { InputError } from "../../core/errors.ts";
import { expandInputs } from "../../core/expand-inputs.ts";
import { DamagedInputError } from "../../core/gunzip.ts";
import { inputName, openInput, peekInput, rereadableSize } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { CaptureParser } from "./capture-parser.ts";
import { CAPTURE_MAGIC_BYTES, explainNotCapture, isCapture } from "./formats/recognise.ts";

const PROBE_BYTES = 4096;
const NAMES_IN_NOTICE = 3;

export interface CaptureFile {
  path: string;
  /** Absent for a pipe. */
  size?: number;
  /** The time of its first packet. Absent when files are read in the order given. */
  start?: number;
}

/** Shows `isEnough` each packet's time until it returns true. */
export async function scanTimes(
  path: string,
  isEnough: (time: number) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  let enough = false;
  const parser = new CaptureParser(
    (packet) => {
      enough ||= isEnough(packet.time);
    },
    { name: path },
  );
  try {
    for await (const chunk of (await openInput(path)).chunks(signal)) {
      for (let at = 0; at < chunk.length && !enough; at += PROBE_BYTES)
        parser.push(chunk.subarray(at, at + PROBE_BYTES));
      if (enough || parser.damaged) break;
    }
  } catch (error) {
    if (!(error instanceof DamagedInputError)) throw error;
  }
}

/** Rotation reuses names and shells sort them as text, so only the packets tell which file comes first. */
async function inTimeOrder(files: CaptureFile[], signal?: AbortSignal): Promise<CaptureFile[]> {
  if (files.length === 1 || files.some(({ size }) => size === undefined)) return files;
  const timed = files.map((file) => ({ ...file, start: 0 }));
  for (const file of timed) {
    const takeFirst = (time: number): boolean => {
      file.start = time;
      return true;
    };
    await scanTimes(file.path, takeFirst, signal);
  }
  return timed.sort((a, b) => a.start - b.start);
}

export function notePassedOver(what: string, paths: readonly string[], { onNotice }: RunOptions): void {
  const more = paths.length > NAMES_IN_NOTICE ? ` and ${paths.length - NAMES_IN_NOTICE} more` : "";
  if (paths.length > 0) onNotice?.(`Passed over what ${what}: ${paths.slice(0, NAMES_IN_NOTICE).join(", ")}${more}.`);
}

/**
 * The captures among `inputs`, in the order to read them. A named file that is no capture is refused before any work
 * is done. One in a folder, and an empty one beside others, as rotation leaves behind, is passed over with a notice.
 */
export async function findCaptures(inputs: readonly string[], options: RunOptions): Promise<CaptureFile[]> {
  const paths = await expandInputs(inputs);
  const files: CaptureFile[] = [];
  const others: string[] = [];
  const seen = new Set<string>();
  for (const path of paths) {
    const size = await rereadableSize(path);
    // Rotation often keeps a link to the newest file, whose packets must not count twice.
    const place = size === undefined ? path : await realpath(path);
    if (seen.has(place)) continue;
    seen.add(place);
    // Looking at a pipe could mean a wait, so the parser judges it when its turn comes.
    const head = size === undefined ? undefined : await peekInput(path, CAPTURE_MAGIC_BYTES);
    if (!head || isCapture(head)) files.push({ path, size });
    else if (!inputs.includes(path) || (size === 0 && paths.length > 1)) others.push(path);
    else throw new InputError(explainNotCapture(inputName(path), head));
  }
  if (files.length === 0) throw new InputError(`there is no pcap or pcapng capture in ${inputs.join(", ")}`);
  notePassedOver("is not a capture", others, options);
  return inTimeOrder(files, options.signal);
}
