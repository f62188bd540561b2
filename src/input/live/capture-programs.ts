import { networkInterfaces } from "node:os";

/** Enough for the headers of a tunnelled packet and the first line of a request. */
const SNAP_BYTES = 256;
const BUFFER_MEGABYTES = 32;

export interface LiveSource {
  /** A network interface, or `any` on Linux. */
  readonly interface: string;
  /** A BPF expression, as tcpdump takes. */
  readonly filter?: string;
}

export interface CaptureProgram {
  readonly name: string;
  args(source: LiveSource): string[];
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
    args: (source) => [
      ...["-i", source.interface, "-n", "-s", `${SNAP_BYTES}`, "-B", `${BUFFER_MEGABYTES * 1024}`],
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
    args: (source) => [
      ...["-i", source.interface, "-q", "-s", `${SNAP_BYTES}`, "-B", `${BUFFER_MEGABYTES}`],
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
