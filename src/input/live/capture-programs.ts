import { networkInterfaces, totalmem } from "node:os";

/** How much of each packet is kept, and how much the kernel holds while Weir is busy. */
export interface CaptureDepth {
  readonly snapBytes: number;
  readonly bufferMegabytes: number;
}

/** Enough for the headers of a tunnelled packet and the first line of a request. The buffer holds 100,000 packets. */
export const HEADERS_ONLY: CaptureDepth = { snapBytes: 256, bufferMegabytes: 32 };

/**
 * Any ordinary frame, and a hello or a request's head where the network card has joined several. The kernel gives
 * even the smallest packet room for the snap length, so this is the most that fits a page, and the buffer takes a 32nd
 * of the machine's memory until it holds as many packets again.
 */
export const WITH_MESSAGES: CaptureDepth = {
  snapBytes: 4000,
  bufferMegabytes: Math.min(384, Math.max(32, Math.round(totalmem() / 2 ** 25))),
};

export interface LiveSource {
  /** A network interface, or `any` on Linux. */
  readonly interface: string;
  /** A BPF expression, as tcpdump takes. */
  readonly filter?: string;
}

export interface CaptureProgram {
  readonly name: string;
  args(source: LiveSource, depth: CaptureDepth): string[];
  /** Matches the line that says the capture has begun. */
  readonly started: RegExp;
  /** Captures the number of packets that the kernel has dropped since the program started. */
  readonly dropped: RegExp;
  /** Matches a line that tells of no fault. */
  readonly routine: RegExp;
  /** Makes the program print its counts and carry on. */
  readonly reportSignal?: NodeJS.Signals;
  /** The longest that the program holds a packet back. */
  readonly delayMs: number;
}

/** In order of preference. */
export const CAPTURE_PROGRAMS: readonly CaptureProgram[] = [
  {
    name: "tcpdump",
    args: (source, { snapBytes, bufferMegabytes }) => [
      ...["-i", source.interface, "-n", "-s", `${snapBytes}`, "-B", `${bufferMegabytes * 1024}`],
      ...["--immediate-mode", "-U", "-w", "-", ...(source.filter ? ["--", source.filter] : [])],
    ],
    started: /listening on/,
    dropped: /(\d+) packets? dropped by kernel/,
    routine: /listening on|data link type|\d+ packets? |^$/,
    reportSignal: process.platform === "linux" ? "SIGUSR1" : undefined,
    delayMs: 100,
  },
  {
    name: "dumpcap",
    args: (source, { snapBytes, bufferMegabytes }) => [
      ...["-i", source.interface, "-q", "-s", `${snapBytes}`, "-B", `${bufferMegabytes}`],
      ...["-w", "-", ...(source.filter ? ["-f", source.filter] : [])],
    ],
    started: /^File: /,
    dropped: /received\/dropped on .*: \d+\/(\d+)/,
    routine: /^(Capturing on|File: |Packets |$)/,
    delayMs: 600,
  },
];

export const NO_CAPTURE_PROGRAM = "live capture needs tcpdump or dumpcap on the PATH; install the tcpdump package";

function remedyFor(complaint: string): string {
  if (/permission|not permitted/i.test(complaint)) return "run as root or with CAP_NET_RAW";
  if (/no such device|no device named|not up/i.test(complaint)) {
    return `choose an interface that is up, such as ${[...Object.keys(networkInterfaces()), "any"].join(", ")}`;
  }
  if (/filter|syntax error|unknown (host|port)/i.test(complaint)) return "correct the filter (see man pcap-filter)";
  return "check the interface and the filter";
}

/** Why a capture could not begin, from what its program printed. */
export function explainCaptureFailure(source: LiveSource, complaints: readonly string[]): string {
  const cause = complaints[0] ?? "the capture program ended at once";
  return `cannot capture on ${source.interface} (${cause}); ${remedyFor(complaints.join(" "))}`;
}
