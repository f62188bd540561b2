import { InputError } from "../../core/errors.ts";
import { DamagedInputError } from "../../core/gunzip.ts";
import { inputName, peekInput, rereadableSize } from "../../core/input.ts";
import { adviceOnPacked } from "../../core/packed-formats.ts";
import { SECOND } from "../../core/time.ts";
import type { Content } from "../content.ts";
import { isExport } from "../exports/export-decoder.ts";
import { isPresent } from "../live/present.ts";
import { CaptureParser } from "../packets/capture-parser.ts";
import { CAPTURE_MAGIC_BYTES, explainNotCapture, isCapture } from "../packets/formats/recognise.ts";
import { Fragment, type Packet, Protocol } from "../packets/packet.ts";
import { isWanted, type SourceOptions } from "../read-options.ts";
import { adviceOnUnread } from "./unread-formats.ts";

const HEAD_BYTES = 1 << 16;
const STEP_BYTES = 2048;
/** Live exports may take hours to fill the head. */
const LIVE_PROOF = 5 * SECOND;

export interface SourceFile {
  readonly path: string;
  readonly kind: "packets" | "exports" | "log";
  readonly gives: readonly Content[];
  /** A server wrote it, so it tells what no capture of the same traffic does. */
  readonly isServerLog?: boolean;
  /** Absent for a pipe. */
  readonly size?: number;
  /** Of its first packet or entry, if that is near its start. */
  readonly start?: number;
}

export interface Unreadable {
  readonly path: string;
  readonly refusal: InputError;
  /** Rotation leaves empty files, and Zeek writes many kinds of log, so beside others these are no mistake. */
  readonly harmless?: boolean;
  /** The refusal says how to make it readable. */
  readonly advises?: boolean;
}

type Verdict = Omit<SourceFile, "path" | "size"> | Omit<Unreadable, "path">;

export function notReadable(path: string): InputError {
  return new InputError(
    `${inputName(path)} is not a capture or a log that Weir reads; name a pcap or pcapng file, ` +
      "Zeek, EVE or Argus logs, a web access log or syslog",
  );
}

/** A capture filter for exports also lets through their later fragments, and the errors of an absent collector. */
function goesWithExports({ fragment, protocol, icmpType }: Packet): boolean {
  const unreachable = protocol === Protocol.icmp ? 3 : protocol === Protocol.icmpv6 ? 1 : -1;
  return fragment === Fragment.later || icmpType === unreachable;
}

function examineCapture(name: string, head: Buffer, whole: boolean, options: SourceOptions): Verdict | undefined {
  const readAs = isWanted(options, "flows") ? options.readAs : "packets";
  let start: number | undefined;
  let [exports, others, live] = [false, false, false];
  const examine = (packet: Packet): void => {
    start ??= packet.time;
    if (isExport(packet)) exports = true;
    else others ||= !goesWithExports(packet);
    live = isPresent(packet.time) && packet.time - start > LIVE_PROOF;
  };
  const parser = new CaptureParser(examine, { name });
  for (let at = 0; at < head.length && !others; at += STEP_BYTES) parser.push(head.subarray(at, at + STEP_BYTES));
  if (!(whole || others || live || (readAs && start !== undefined))) return undefined;
  const kind = readAs ?? (exports && !others ? "exports" : "packets");
  return { kind, start, gives: [kind === "exports" ? "flows" : "packets"] };
}

/** Undefined while more must come to tell. `whole` means that no more will. */
async function examineHead(
  path: string,
  head: Buffer,
  whole: boolean,
  options: SourceOptions,
): Promise<Verdict | undefined> {
  const name = inputName(path);
  if (isCapture(head)) return examineCapture(name, head, whole, options);
  if (!whole && head.length < CAPTURE_MAGIC_BYTES) return undefined;
  const onlyPackets = options.wanted?.join() === "packets";
  if (head.length === 0 || onlyPackets || adviceOnPacked(head)) {
    return { refusal: new InputError(explainNotCapture(name, head)), harmless: head.length === 0 };
  }
  const advice = adviceOnUnread(head);
  if (advice) return { refusal: new InputError(`${name} ${advice}`), advises: true };
  if (head.subarray(0, CAPTURE_MAGIC_BYTES).includes(0)) return { refusal: notReadable(path) };
  const log = (await import("../logs/probe-log.ts")).probeLog(name, head, whole);
  if (log.gives.length > 0) return { kind: "log", ...log };
  return whole ? { refusal: notReadable(path), harmless: log.isForeign } : undefined;
}

/** What a file holds, by its first bytes. A pipe is read until they tell, so it is judged as its file would be. */
export async function examine(path: string, options: SourceOptions): Promise<SourceFile | Unreadable> {
  const size = await rereadableSize(path);
  try {
    for (let bytes = size === undefined ? 1 : HEAD_BYTES; ; ) {
      const head = (await peekInput(path, bytes, { mayBeLog: true, signal: options.signal })).subarray(0, HEAD_BYTES);
      options.signal?.throwIfAborted();
      const verdict = await examineHead(path, head, head.length < bytes || head.length === HEAD_BYTES, options);
      if (verdict) return { path, size, ...verdict };
      bytes = head.length + 1;
    }
  } catch (error) {
    if (error instanceof DamagedInputError) return { path, refusal: error };
    throw error;
  }
}
