import type { Packet } from "../input/packets/packet.ts";
import { Conversations } from "../traffic/conversations/conversations.ts";
import type { RecordSink, RecordSinkOptions } from "../traffic/records/record-sink.ts";
import { RecordWindows } from "../traffic/records/record-windows.ts";
import { TrafficTotals } from "../traffic/traffic-totals.ts";
import { type HostWindowOptions, HostWindows } from "../traffic/windows/host-windows.ts";
import type { DetectorCounters, DetectorOptions } from "./detector.ts";

/** All of the default detector but the judging: packets or flow records in, closed host windows out. */
export class HostMeter {
  readonly windows: HostWindows;
  private readonly conversations: Conversations;
  private readonly traffic?: TrafficTotals;
  private records?: RecordSink;

  constructor({ onTraffic, ...options }: HostWindowOptions & Pick<DetectorOptions, "onTraffic">) {
    this.windows = new HostWindows(options);
    this.conversations = new Conversations(this.windows);
    this.traffic = onTraffic && new TrafficTotals(onTraffic);
  }

  addPacket(packet: Packet): void {
    this.traffic?.add(packet.time, 1, packet.ipLength);
    this.conversations.addPacket(packet);
  }

  openRecords(options?: RecordSinkOptions): RecordSink {
    this.records = new RecordWindows(this.windows, { ...options, traffic: this.traffic });
    return this.records;
  }

  advanceTo(time: number): void {
    this.traffic?.advanceTo(time);
    this.windows.advanceTo(time);
  }

  finish(): void {
    this.traffic?.finish();
    this.windows.finish();
  }

  get counters(): DetectorCounters {
    return {
      conversations: this.conversations.opened + (this.records?.counters.conversations ?? 0),
      judged: 0,
      evictedConversations: this.conversations.evicted,
      activityOverflows: this.windows.overflows,
      droppedActivities: this.windows.dropped,
      displacedIncidents: 0,
    };
  }
}
