import { hostname } from "node:os";
import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import { MOST_NAME_LENGTH } from "../incidents/fields.ts";
import type { IncidentResponse } from "../respond/incident-response.ts";
import type { IncidentReport } from "../respond/report.ts";
import type { DetectSettings } from "../run/settings.ts";

export const DEFAULT_SERVER = "nats://127.0.0.1:4222";
export const DEFAULT_PARTITIONS = 4;
export const DEFAULT_SENSOR_TIMEOUT = "5s";
export const DEFAULT_STORAGE_MB = 1024;
/** Two conversations in a minute. Anything less would send a summary for every forged source. */
export const DEFAULT_LEAST_EVIDENCE = 0.2;
export const DEFAULT_BUFFER_MB = 64;
export const DEFAULT_CHECKPOINT = "30s";

/** How to reach the fleet's NATS server. */
export interface FleetConnection {
  /** `nats://` or `tls://` URLs, separated by commas. The first may hold `USER:PASSWORD@` or `TOKEN@`. */
  readonly server?: string;
  /** The path of a NATS credentials file or NKey seed. */
  readonly creds?: string;
  /** Paths of PEM files. Any of them turns TLS on. */
  readonly tlsCa?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

export interface FleetLayoutSettings extends FleetConnection {
  readonly partitions?: number;
  /** How long live windows wait for a sensor that has fallen silent or behind, like `5s`. */
  readonly patience?: string;
  readonly replicas?: number;
  /** The most megabytes of window summaries that the server keeps. */
  readonly storage?: number;
}

export interface FleetMemberSettings extends FleetConnection, DetectSettings {
  /** What the console calls this member. The host's name by default. */
  readonly name?: string;
}

export interface FleetSensorSettings extends FleetMemberSettings {
  /** The share of the evidence needed for judging at which a window is sent. */
  readonly leastEvidence?: number;
  /** The most megabytes to hold while the server is away. */
  readonly buffer?: number;
  /** Recordings that name one group are judged together, once `groupSize` sensors have joined it. */
  readonly group?: string;
  readonly groupSize?: number;
}

export interface FleetDetectorSettings extends FleetMemberSettings {
  /** The partitions to judge; all by default. Whoever has partition 0 also gathers the findings into incidents. */
  readonly partitions?: readonly number[];
  /** How often to save a place to resume from, like `30s`. */
  readonly checkpoint?: string;
}

export interface FleetResponseOptions extends RunOptions {
  /** Called at the start with the means to replace the allow list, proxies and GeoIP files, and to reopen the EVE file. */
  readonly onReady?: (controls: Pick<IncidentResponse, "protect" | "openGeoip" | "reopenLogs">) => void;
  /** A collector calls it as each incident opens, updates and closes. */
  readonly onReport?: (report: IncidentReport) => void;
}

export function checkNumber(flag: string, value: number, least: number, most: number, whole = true): number {
  if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
  throw new InputError(`${flag} must be a ${whole ? "whole " : ""}number from ${least} to ${most}`);
}

export function checkName(flag: string, name = hostname()): string {
  if (name.trim() !== "" && name.length <= MOST_NAME_LENGTH) return name;
  throw new InputError(`${flag} must have from 1 to ${MOST_NAME_LENGTH} characters`);
}
