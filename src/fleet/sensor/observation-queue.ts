import { hashAddress, Network } from "../../core/address.ts";
import { PayloadFinder } from "../../detectors/web-attack/payload-finder.ts";
import type { HomeSide } from "../../incidents/direction.ts";
import { DESTINATION } from "../../input/packets/packet.ts";
import { isProbe } from "../../traffic/history/probe-history.ts";
import { isUse } from "../../traffic/history/use-history.ts";
import { visitOf } from "../../traffic/messages/visit.ts";
import { encodeObservation, observationParts, type SentObservation } from "../wire/observations.ts";
import { partitionOfClient } from "./partition.ts";

/** In one tick, of each sort, so that no sort crowds out another. */
const MOST = {
  login: 2000,
  use: 2000,
  probe: 2000,
  dns: 4000,
  tls: 2000,
  attack: 500,
  miss: 2000,
  request: 2000,
  other: 500,
};
/** Enough to show any scan. The rest of a flood is in the windows. */
const MOST_PROBES_OF_A_HOST = 200;

function sortOf(observation: SentObservation): keyof typeof MOST {
  if (observation.type === "http")
    return observation.digest?.payload ? "attack" : observation.digest?.visit.missed ? "miss" : "request";
  if (observation.type !== "conversation") return observation.type;
  return isProbe(observation) ? "probe" : isUse(observation) ? "use" : "other";
}

/** Holds one tick's logins, requests and conversations by their client's partition, which keeps that client's history. */
export class ObservationQueue {
  /** Names, requests and logins that were over a limit. */
  unsent = 0;
  private readonly held = new Map<number, string[]>();
  private readonly probed = new Map<number, number>();
  private readonly taken = new Map<keyof typeof MOST, number>();
  private readonly payloads = new PayloadFinder({});

  constructor(
    private readonly partitions: number,
    private readonly side: HomeSide,
  ) {}

  add(observation: SentObservation): void {
    // Only here are the secrets at hand in which an attack may hide.
    if (observation.type === "http")
      observation.digest = { visit: visitOf(observation), payload: this.payloads.find(observation) };
    const sort = sortOf(observation);
    const taken = this.taken.get(sort) ?? 0;
    if (taken >= MOST[sort]) {
      // The windows hold the conversations too.
      if (observation.type !== "conversation") this.unsent++;
      return;
    }
    const isConversation = observation.type === "conversation";
    if (isConversation && sort === "probe") {
      const host = hashAddress(observation.addresses, DESTINATION, 0);
      const count = this.probed.get(host) ?? 0;
      if (count >= MOST_PROBES_OF_A_HOST) return;
      this.probed.set(host, count + 1);
    }
    this.taken.set(sort, taken + 1);
    const client = isConversation ? observation.addresses : Network.parse(observation.ends.client).words;
    const partition = partitionOfClient(client, this.partitions);
    const held = this.held.get(partition) ?? [];
    this.held.set(partition, held);
    held.push(encodeObservation(observation));
  }

  drain(onPart: (partition: number, part: Uint8Array) => void): void {
    for (const [partition, held] of this.held) {
      for (const part of observationParts(this.side, held)) onPart(partition, part);
    }
    this.held.clear();
    this.probed.clear();
    this.taken.clear();
  }
}
