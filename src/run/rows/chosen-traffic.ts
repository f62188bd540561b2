import type { Network } from "../../core/address.ts";
import type { RecordSink } from "../../input/records/record-sink.ts";
import type { TrafficSink } from "../../input/traffic-sink.ts";
import type { IncidentTraffic } from "../../respond/evidence/incident-traffic.ts";
import { behindProxies } from "../../traffic/messages/forwarded.ts";

/** Passes on only an incident's traffic. */
export function chosenTraffic(
  sink: TrafficSink,
  traffic: IncidentTraffic,
  proxies: readonly Network[] = [],
): TrafficSink {
  return {
    addPacket: (packet) => traffic.holdsPacket(packet) && sink.addPacket(packet),
    advanceTo: (time) => sink.advanceTo(time),
    openRecords(options): RecordSink {
      const records = sink.openRecords(options);
      return {
        addRecord: (record) => traffic.holdsRecord(record) && records.addRecord(record),
        addMessage(message) {
          const forwardedFor = message.type === "http" && message.forwardedFor;
          const ends = forwardedFor ? behindProxies(message.ends, forwardedFor, proxies) : message.ends;
          if (traffic.holdsMessage(message, ends)) records.addMessage(message);
        },
        advanceClock: (now) => records.advanceClock(now),
        finishing: () => records.finishing(),
        get counters() {
          return records.counters;
        },
      };
    },
  };
}
