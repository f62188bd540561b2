import type { AttackKind } from "weir-ids";
import { connectionFlood } from "./attacks/connections.ts";
import { ackFlood, faintFlood, icmpFlood, reflection, socketFlood, synFlood, udpFlood } from "./attacks/floods.ts";
import { passwordGuessing } from "./attacks/guessing.ts";
import { hostSweep, portScan, radiation } from "./attacks/probes.ts";
import { httpFlood, slowHttp, slowRead } from "./attacks/web.ts";
import { datagramTransfer, media, transfer } from "./ordinary/bulk.ts";
import { discovery, monitoring, nameServer, peerToPeer, pingTest, resolver, telemetry } from "./ordinary/datagrams.ts";
import {
  backgroundNoise,
  chattyService,
  deadServer,
  fileTransfers,
  loginSessions,
  portChecks,
  shortCalls,
} from "./ordinary/services.ts";
import { busySite, keepAlives, loadBalancer, loneAnswers, mailServer, natGateway } from "./ordinary/site.ts";
import {
  browsing,
  burst,
  busyClient,
  busyScript,
  crawling,
  flashCrowd,
  heldConnections,
  longPolls,
  polling,
  webServer,
} from "./ordinary/web.ts";
import type { Host, Scene } from "./scene.ts";

/** Adds traffic to or from `host`, drawing its rates, sizes and ports from the scene's seed. */
export type Behaviour = (scene: Scene, host: Host) => void;

const sometimes =
  (share: number, rare: Behaviour, usual: Behaviour): Behaviour =>
  (scene, host) =>
    (scene.chance(share) ? rare : usual)(scene, host);

const onOneSocket = (kind: "syn" | "ack" | "udp", usual: Behaviour): Behaviour =>
  sometimes(0.15, (scene, host) => socketFlood(scene, host, kind), usual);

export const ATTACKS = {
  "syn-flood": sometimes(0.2, (scene, host) => faintFlood(scene, host, "tcp"), onOneSocket("syn", synFlood)),
  "ack-flood": onOneSocket("ack", ackFlood),
  "udp-flood": sometimes(0.25, (scene, host) => faintFlood(scene, host, "udp"), onOneSocket("udp", udpFlood)),
  "icmp-flood": icmpFlood,
  reflection,
  "http-flood": httpFlood,
  "slow-http": sometimes(0.25, slowRead, slowHttp),
  "port-scan": portScan,
  "host-sweep": sometimes(0.15, radiation, hostSweep),
  "password-guessing": passwordGuessing,
  "connection-flood": connectionFlood,
} satisfies Partial<Record<AttackKind, Behaviour>>;
export type GeneratedKind = keyof typeof ATTACKS;
export const GENERATED_KINDS = Object.keys(ATTACKS) as GeneratedKind[];

/** Ordinary traffic, chosen for its likeness to one attack or another. */
export const ORDINARY = {
  webServer,
  flashCrowd,
  browsing,
  busyClient,
  crawling,
  burst,
  pingTest,
  polling,
  heldConnections,
  transfer,
  datagramTransfer,
  media,
  nameServer,
  resolver,
  peerToPeer,
  monitoring,
  telemetry,
  discovery,
  chattyService,
  shortCalls,
  loginSessions,
  fileTransfers,
  deadServer,
  backgroundNoise,
  busySite,
  natGateway,
  loadBalancer,
  mailServer,
  keepAlives,
  loneAnswers,
  busyScript,
  longPolls,
  portChecks,
} satisfies Record<string, Behaviour>;
