import type { Counters } from "../../core/counters.ts";
import type { NamedProtections } from "../blocking/protections.ts";
import type { UpstreamStatus } from "../upstream/status.ts";

const HEARTBEAT_LIMIT_MS = 15_000;
/** A detector that has been silent for this long has been retired, and is no longer worth a warning. */
export const STATUS_LIFE_MS = 86_400_000;

/** Why the firewall lacks every change to the blocks since a time, in milliseconds. */
export interface FirewallFault {
  readonly message: string;
  readonly since: number;
}

/** What a `weir detect` that uses the store last said of itself. */
export interface DetectorStatus extends NamedProtections {
  readonly input: string;
  /** Present if the status came through a fleet. Its `pid` then means nothing on this host. */
  readonly machine?: string;
  readonly role?: "sensor" | "detector" | "enforcer";
  readonly pid: number;
  /** Tells this run from an earlier one on the same input. Absent if the status came through a fleet. */
  readonly run?: string;
  /** Milliseconds since 1970; renewed every second while it runs. */
  readonly updated: number;
  readonly stopped: boolean;
  /** Present if it blocks: its table, and the block revision that the firewall holds. */
  readonly firewall?: { readonly table: string; readonly revision: number; readonly fault?: FirewallFault };
  /** The last sign of life of the run before it on this input, if that one died. */
  readonly followsDeath?: number;
  /** Present if it speaks BGP. */
  readonly upstream?: UpstreamStatus;
  readonly counters: Counters;
}

/** Whether the process that wrote `status` is still at work. */
export function isDetectorRunning({ stopped, updated, pid, machine }: DetectorStatus): boolean {
  if (stopped || Math.abs(Date.now() - updated) > HEARTBEAT_LIMIT_MS) return false;
  if (machine !== undefined) return true;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
