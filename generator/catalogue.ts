import type { AttackKind } from "weir-ids";
import { ackFlood, icmpFlood, reflection, synFlood, udpFlood } from "./attacks/floods.ts";
import { passwordGuessing } from "./attacks/guessing.ts";
import { hostSweep, portScan } from "./attacks/probes.ts";
import { httpFlood, slowHttp } from "./attacks/web.ts";
import { datagramTransfer, media, transfer } from "./ordinary/bulk.ts";
import { discovery, monitoring, nameServer, peerToPeer, resolver, telemetry } from "./ordinary/datagrams.ts";
import {
  backgroundNoise,
  chattyService,
  deadServer,
  fileTransfers,
  loginSessions,
  shortCalls,
} from "./ordinary/services.ts";
import { browsing, busyClient, flashCrowd, heldConnections, polling, webServer } from "./ordinary/web.ts";
import type { Host, Scene } from "./scene.ts";

/** Adds traffic to or from `host`, drawing its rates, sizes and ports from the scene's seed. */
export type Behaviour = (scene: Scene, host: Host) => void;

export const ATTACKS: Record<AttackKind, Behaviour> = {
  "syn-flood": synFlood,
  "ack-flood": ackFlood,
  "udp-flood": udpFlood,
  "icmp-flood": icmpFlood,
  reflection,
  "http-flood": httpFlood,
  "slow-http": slowHttp,
  "port-scan": portScan,
  "host-sweep": hostSweep,
  "password-guessing": passwordGuessing,
};

/** Ordinary traffic, chosen for its likeness to one attack or another. */
export const ORDINARY = {
  webServer,
  flashCrowd,
  browsing,
  busyClient,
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
} satisfies Record<string, Behaviour>;
