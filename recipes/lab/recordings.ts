import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import type { AttackKind } from "weir-ids";

export type Truth = "ordinary" | AttackKind | "connection-flood" | "web-scan" | "web-attack" | "dns-tunnel";

/** Every time in a run is in seconds since 1970, on the capture's clock. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface PathConditions {
  readonly ipVersion: 4 | 6;
  /** 0 on a plain veth pair, whose segments may be larger than the MTU. */
  readonly roundTripMs: number;
  /** In each direction. */
  readonly lossPercent: number;
}

export interface Port {
  readonly service: string;
  readonly transport: "tcp" | "udp";
  readonly port: number;
}

/** A password that the server judged, or a key that it accepted. */
export interface Login {
  readonly time: number;
  readonly outcome: "wrong-password" | "right-password" | "right-key";
  readonly user?: string;
}

export interface Client {
  readonly address: string;
  readonly role: "attacker" | "innocent";
  /** Differs from the run's program for the innocent clients of an attack. */
  readonly program: string;
  readonly wrongPasswords: number;
  readonly rightPasswords: number;
  readonly logins: readonly Login[];
}

export interface Log {
  /** Relative to the run's folder. */
  readonly file: string;
  /** Such as `sshd`, `nginx-access`, `apache-error` or `postgres`. */
  readonly format: string;
}

export interface Ban {
  readonly time: number;
  readonly address: string;
  readonly jail: string;
}

/** What `run.json` holds. */
export interface RunFacts extends Span {
  /** The unit to leave out of training. */
  readonly program: string;
  readonly scenario: string;
  readonly seed: number;
  readonly truth: Truth;
  /** What the scenario drew from the seed. */
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly path: PathConditions;
  /** The first address serves `ports`. A subnet's other live hosts follow it. */
  readonly server: { readonly addresses: readonly string[]; readonly ports: readonly Port[] };
  readonly clients: readonly Client[];
  /** From the attackers' first packet to their last before the tool ended. */
  readonly attack?: Span;
  readonly packets: number;
  /** Absent when packets are whole. */
  readonly snapLength?: number;
  readonly logs: readonly Log[];
  /** Absent when the server wrote no log that one of the jails reads. */
  readonly fail2ban?: { readonly jails: readonly string[]; readonly bans: readonly Ban[] };
}

export interface LabRecording extends RunFacts {
  readonly name: string;
  readonly folder: string;
  readonly capturePath: string;
}

export const FACTS_FILE = "run.json";
export const CAPTURE_FILE = "traffic.pcap.gz";

export function labFolder(): string {
  return resolve(process.env.WEIR_LAB ?? join(homedir(), ".cache/weir/lab"));
}

/** The finished runs, by name. A run's folder appears whole, so this is safe while the lab is recording. */
export function labRecordings(lab = labFolder()): LabRecording[] {
  if (!existsSync(lab)) throw new Error(`${lab} holds no recordings; make them with "npm run lab"`);
  return readdirSync(lab)
    .filter((name) => existsSync(join(lab, name, FACTS_FILE)))
    .sort()
    .map((name) => {
      const folder = join(lab, name);
      const facts: RunFacts = JSON.parse(readFileSync(join(folder, FACTS_FILE), "utf8"));
      return { ...facts, name, folder, capturePath: join(folder, CAPTURE_FILE) };
    });
}

export function readLabCapture({ capturePath }: LabRecording): Buffer {
  return gunzipSync(readFileSync(capturePath));
}

/** The paths of a run's logs of these formats. */
export function logPaths({ folder, logs }: LabRecording, ...formats: string[]): string[] {
  return logs.filter(({ format }) => formats.includes(format)).map(({ file }) => join(folder, file));
}

/** Whether its client's password was changed before the recording began. */
export const isStale = ({ parameters }: RunFacts): boolean => parameters.stale === true;
