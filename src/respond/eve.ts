import { createHash } from "node:crypto";
import { jsonLine } from "../core/json-line.ts";
import { formatMicroseconds } from "../core/time.ts";
import { kindOf } from "../detectors/list.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Kind } from "../incidents/kind.ts";
import { CATEGORIES } from "../incidents/kind.ts";
import { Protocol, protocolName } from "../input/packets/packet.ts";
import { describeService } from "./blocking/service.ts";
import { groundsOf, kindTitle, ownersOf } from "./describe.ts";
import type { IncidentReport } from "./report.ts";

type MetadataKey =
  | "incident_id"
  | "state"
  | "kind"
  | "score"
  | "model"
  | "reasons"
  | "sources"
  | "block"
  | "filter"
  | "spared"
  | "target"
  | "source_count"
  | "conversations"
  | "packets_per_second";

type OwnerKey = "owners" | `${"src" | "dest"}_${"asn" | "owner" | "country"}`;

/** A Suricata EVE `alert` event. Its schema refuses unknown keys everywhere but in `alert.metadata`. */
export interface EveRecord {
  timestamp: string;
  flow_id: number;
  event_type: "alert";
  src_ip: string;
  src_port: number;
  dest_ip: string;
  dest_port: number;
  proto: string;
  app_proto: string;
  alert: {
    action: "allowed" | "blocked";
    gid: number;
    signature_id: number;
    rev: number;
    signature: string;
    category: string;
    severity: number;
    metadata: Record<MetadataKey, readonly string[]> &
      Partial<
        Record<
          "names" | "events" | "direction" | "grounds" | "blocked_from" | "mark" | "upstream" | OwnerKey,
          readonly string[]
        >
      >;
  };
  flow: { pkts_toserver: number; bytes_toserver: number; start: string };
}

/** Services that Suricata calls something else. */
const APP_PROTOCOLS = new Map([
  ["isakmp", "ike"],
  ["vnc", "rfb"],
  ["syn-ack", "failed"],
]);
const CUSTOM_SIGNATURES = { first: 1_910_000, count: 90_000 };

/** 48 bits, within the 51 that EVE allows. */
const hashOf = (text: string): number => createHash("sha256").update(text).digest().readUIntBE(0, 6);
const eveTime = (time: number): string => `${formatMicroseconds(time)}+0000`;
/** Address fields are indexed as IP addresses, so a range appears as its first address. */
const firstAddress = (range: string): string => range.split("/")[0];

function signatureOf({ kind }: Incident): Pick<Kind, "signature" | "category" | "severity"> {
  return (
    kindOf(kind) ?? {
      signature: CUSTOM_SIGNATURES.first + (hashOf(kind) % CUSTOM_SIGNATURES.count),
      ...CATEGORIES.other,
    }
  );
}

/** 1 is the highest, and 3 the lowest. */
export const severityOf = (incident: Incident): number => signatureOf(incident).severity;

function appProtocolOf({ service = "failed" }: Incident): string {
  return APP_PROTOCOLS.get(service) ?? service;
}

function ownerMetadata(report: IncidentReport): Partial<Record<OwnerKey, readonly string[]>> {
  const { incident, owners } = report;
  if (!owners) return {};
  const fields = Object.entries({ src: incident.sources[0].address, dest: incident.target }).flatMap(
    ([end, address]) => {
      const { asn, name: owner, country } = owners[address] ?? {};
      return Object.entries({ asn, owner, country }).flatMap(([key, value]) =>
        value ? [[`${end}_${key}`, [`${value}`]]] : [],
      );
    },
  );
  return { ...Object.fromEntries(fields), owners: ownersOf(report) };
}

function metadataOf(report: IncidentReport): EveRecord["alert"]["metadata"] {
  const { incident, block, spared, filter, enforced, placed } = report;
  const grounds = groundsOf(report).map(({ address, reason }) => `${address}: ${reason}`);
  const services = enforced && placed?.map(({ address, service }) => `${address}: ${describeService(service)}`);
  return {
    incident_id: [incident.id],
    state: [incident.state],
    kind: [incident.kind],
    score: [incident.score.toFixed(3)],
    model: [incident.model],
    reasons: incident.reasons,
    sources: incident.sources.map(({ address }) => address),
    block,
    ...(grounds.length > 0 && { grounds }),
    ...(services && { blocked_from: services }),
    filter: filter ? [filter.nftables, filter.bpf, filter.nftablesFragments ?? []].flat() : [],
    spared: spared.map(({ address, reason }) => `${address}: ${reason}`),
    target: [incident.target],
    source_count: [`${Math.round(incident.sourceCount)}`],
    conversations: [`${Math.round(incident.conversations)}`],
    packets_per_second: [incident.packetsPerSecond.toFixed(1)],
    ...(incident.names && { names: incident.names }),
    ...(incident.events !== undefined && { events: [`${Math.round(incident.events)}`] }),
    ...(incident.direction && { direction: [incident.direction] }),
    ...(report.mark && { mark: [report.mark] }),
    ...(report.upstream && { upstream: report.upstream }),
    ...ownerMetadata(report),
  };
}

export function toEveRecord(report: IncidentReport): EveRecord {
  const { incident } = report;
  const { signature, category, severity } = signatureOf(incident);
  return {
    timestamp: eveTime(incident.end),
    flow_id: hashOf(incident.id),
    event_type: "alert",
    src_ip: firstAddress(incident.sources[0].address),
    src_port: incident.sourcePort ?? 0,
    dest_ip: firstAddress(incident.target),
    dest_port: incident.targetPort ?? 0,
    proto: incident.protocol === Protocol.icmpv6 ? "IPv6-ICMP" : protocolName(incident.protocol),
    app_proto: appProtocolOf(incident),
    alert: {
      action: report.enforced ? "blocked" : "allowed",
      gid: 1,
      signature_id: signature,
      rev: 1,
      signature: `WEIR ${kindTitle(incident.kind)}`,
      category,
      severity,
      metadata: metadataOf(report),
    },
    flow: {
      pkts_toserver: Math.round(incident.packets),
      bytes_toserver: Math.round(incident.bytes),
      start: eveTime(incident.start),
    },
  };
}

export function toEveLine(report: IncidentReport): string {
  return jsonLine(toEveRecord(report));
}
