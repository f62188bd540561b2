import { InputError } from "../../core/errors.ts";
import { expandInputs } from "../../core/expand-inputs.ts";
import { DamagedInputError } from "../../core/gunzip.ts";
import { inputName, peekInput, rereadableSize } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { isExport } from "../exports/export-decoder.ts";
import { notePassedOver } from "../packets/capture-files.ts";
import { CaptureParser } from "../packets/capture-parser.ts";
import { CAPTURE_MAGIC_BYTES, isCapture } from "../packets/formats/recognise.ts";
import { Fragment, type Packet, Protocol } from "../packets/packet.ts";
import { adviceOnUnread } from "./unread-formats.ts";

const HEAD_BYTES = 1 << 16;
const STEP_BYTES = 2048;

export interface FindRecordsOptions extends RunOptions {
  /** How to take captures. By default, a file that starts with nothing but flow exports is read for their records. */
  readonly readAs?: "packets" | "exports";
}

export interface RecordFile {
  readonly path: string;
  readonly kind: "log" | "exports";
  /** Absent for a pipe. */
  readonly size?: number;
  /** Of its first record or datagram. */
  readonly time: number;
}

type Finding = Pick<RecordFile, "kind" | "time"> | "packets" | "other log" | "other" | InputError;

/** A capture filter for exports also lets through their later fragments, and the errors of an absent collector. */
function goesWithExports({ fragment, protocol, icmpType }: Packet): boolean {
  const unreachable = protocol === Protocol.icmp ? 3 : protocol === Protocol.icmpv6 ? 1 : -1;
  return fragment === Fragment.later || icmpType === unreachable;
}

function examineCapture(name: string, head: Buffer, { readAs }: FindRecordsOptions): Finding {
  let time: number | undefined;
  let others = false;
  const examine = (packet: Packet): void => {
    if (isExport(packet)) time ??= packet.time;
    else others ||= !goesWithExports(packet);
  };
  const parser = new CaptureParser(examine, { name });
  const end = readAs === "packets" ? 0 : Math.min(head.length, HEAD_BYTES);
  for (let at = 0; at < end && !others; at += STEP_BYTES) parser.push(head.subarray(at, at + STEP_BYTES));
  return readAs === "exports" || (time !== undefined && !others) ? { kind: "exports", time: time ?? 0 } : "packets";
}

/** A pipe is judged by its first bytes alone, since more could mean a long wait. */
async function examine(path: string, isPipe: boolean, options: FindRecordsOptions): Promise<Finding> {
  const name = inputName(path);
  const head = await peekInput(path, isPipe ? CAPTURE_MAGIC_BYTES : HEAD_BYTES, options.signal);
  if (isCapture(head)) return examineCapture(name, isPipe ? Buffer.alloc(0) : head, options);
  const advice = adviceOnUnread(head);
  if (advice) return new InputError(`${name} ${advice}`);
  if (head.length === 0 || head.subarray(0, CAPTURE_MAGIC_BYTES).includes(0)) return "other";
  const { firstLogTime } = await import("../logs/log-parser.ts");
  const time = firstLogTime(name, head.subarray(0, HEAD_BYTES));
  if (time !== undefined) return { kind: "log", time };
  if (!/^\s*[#{]/.test(head.toString("utf8", 0, STEP_BYTES))) return "other";
  return isPipe ? { kind: "log", time: 0 } : "other log";
}

export function notFlowLog(path: string): InputError {
  return new InputError(
    `${inputName(path)} is not a capture or a flow log; name a Zeek conn.log, an EVE file or Argus flows`,
  );
}

/**
 * The flow logs and captures of exports among `inputs`, in the order to read them, or undefined if `inputs` is for the
 * packet reader. In a folder that holds both, the packets are read.
 */
export async function findRecordFiles(
  inputs: readonly string[],
  options: FindRecordsOptions = {},
): Promise<RecordFile[] | undefined> {
  const files: RecordFile[] = [];
  const others: string[] = [];
  let packets: string | undefined;
  let unread: InputError | undefined;
  for (const path of new Set(await expandInputs(inputs))) {
    if (packets && !inputs.includes(path)) continue;
    const size = await rereadableSize(path);
    const found = await examine(path, size === undefined, options).catch((error) => {
      if (error instanceof DamagedInputError) return "other" as const;
      throw error;
    });
    if (found === "packets") packets ??= path;
    else if (found === "other log" && inputs.includes(path)) throw notFlowLog(path);
    else if (found instanceof InputError) {
      if (inputs.includes(path)) throw found;
      unread ??= found;
      others.push(path);
    } else if (typeof found === "object") files.push({ path, size, ...found });
    else if (size !== 0) others.push(path);
  }
  const namedLog = files.find(({ path, kind }) => kind === "log" && inputs.includes(path));
  if (packets && namedLog) {
    throw new InputError(
      `${packets} holds packets and ${inputName(namedLog.path)} flow records; read them in two runs`,
    );
  }
  if (unread && !packets && files.length === 0) throw unread;
  if (packets || files.length === 0) return undefined;
  const named = others.find((path) => inputs.includes(path));
  if (named) throw notFlowLog(named);
  notePassedOver("holds no flow records", others, options);
  return files.sort((a, b) => a.time - b.time);
}
