import { isMulticast, type Network } from "../core/address.ts";
import { MESSAGE_TYPES, type Message } from "../input/messages/message.ts";
import { DESTINATION, type Packet } from "../input/packets/packet.ts";
import type { RecordFormat } from "../input/records/flow-record.ts";
import type { RecordSink, RecordSinkOptions } from "../input/records/record-sink.ts";
import type { TrafficSink } from "../input/traffic-sink.ts";
import type { AnalysisCounters } from "./analyzers/analyzer.ts";
import { Clock } from "./clock.ts";
import { Conversations } from "./conversations/conversations.ts";
import { EndedConversation } from "./conversations/ended-conversation.ts";
import type { FlowKey } from "./flow-index.ts";
import { MessageRefiner } from "./messages/refiner.ts";
import type { Observation, ObservationType } from "./observation.ts";
import { describeRecord } from "./records/record-counts.ts";
import { RecordPart } from "./records/record-part.ts";
import type { HeldRecord } from "./records/record-table.ts";
import { RecordTimeline } from "./records/record-timeline.ts";
import { countPart } from "./records/record-windows.ts";
import type { TableSizes } from "./table-sizes.ts";
import { tableSizes } from "./table-sizes.ts";
import { type TrafficSecond, TrafficTotals } from "./traffic-totals.ts";
import { HostWindows, isWindowedProtocol } from "./windows/host-windows.ts";
import { PageVariety } from "./windows/page-variety.ts";
import { TICK } from "./windows/window-lengths.ts";
import type { WindowSummary } from "./windows/window-summary.ts";

/** A stage that few runs need, and so is made by whoever needs it: the flow meter. */
export interface FlowStage {
  addPacket(packet: Packet): void;
  addRecord(record: HeldRecord): void;
  /** May refuse the format. */
  onFormat(format: RecordFormat): void;
  advanceTo(time: number): void;
  finish(): void;
  readonly evicted: number;
}

export interface TrafficOptions {
  /** Nothing else is observed, or worked out. */
  readonly needs: readonly ObservationType[];
  readonly onObservation: (observation: Observation) => void;
  /** Called as each tick ends, after its observations. */
  readonly onTick?: (time: number) => void;
  readonly onTraffic?: (second: TrafficSecond) => void;
  /** Whose forwarded-for addresses are believed. */
  readonly proxies?: readonly Network[];
  /** Below 1 for a sensor that sees only a part of each host's traffic. */
  readonly leastEvidence?: number;
  readonly flows?: FlowStage;
  readonly sizes?: TableSizes;
}

export interface TrafficCounters extends Partial<Readonly<AnalysisCounters>> {
  readonly conversations: number;
  /** What no detector looks at, in packets or in flow records, whichever was read. */
  readonly unjudgedMulticast: number;
  readonly unjudgedProtocols: number;
  /** The rest count what a full table cost. */
  readonly evictedConversations: number;
  readonly activityOverflows: number;
  readonly crowdedOutWindows: number;
  readonly droppedActivities: number;
  readonly evictedBusyClients: number;
}

/** Packets, flow records and logged messages in; observations out, on one clock. */
export class Traffic implements TrafficSink {
  readonly refiner: MessageRefiner;
  private readonly clock: Clock;
  private readonly windows: HostWindows;
  private readonly pages: PageVariety;
  private readonly conversations: Conversations;
  private readonly flows?: FlowStage;
  private readonly totals?: TrafficTotals;
  private readonly part = new RecordPart();
  private readonly recorded?: EndedConversation;
  private readonly unjudged = { unjudgedMulticast: 0, unjudgedProtocols: 0 };
  private timeline?: RecordTimeline;
  /** Once packets set the time, logs beside them only follow it. */
  private hasPackets = false;

  constructor(private readonly options: TrafficOptions) {
    const { needs, onObservation, onTraffic, leastEvidence, sizes = tableSizes() } = options;
    this.flows = options.flows;
    this.totals = onTraffic && new TrafficTotals(onTraffic);
    this.pages = new PageVariety(sizes.busyClients);
    this.refiner = new MessageRefiner(needs, (message) => this.passMessage(message), options.proxies);
    this.clock = new Clock({ onTick: (time) => this.tick(time), onPacket: (packet) => this.count(packet) });
    this.windows = new HostWindows({
      leastEvidence,
      sizes,
      onWindows: needs.includes("windows") ? (windows, time) => this.passWindows(windows, time) : undefined,
    });
    // Logins are found in requests too, and windows count how they went.
    const implied = [needs.includes("login") && "http", needs.includes("windows") && "login"];
    const wanted = MESSAGE_TYPES.filter((type) => needs.includes(type) || implied.includes(type));
    const onMessage = (message: Message): void => this.refiner.add(message);
    const onEnded = needs.includes("conversation") ? onObservation : undefined;
    this.recorded = onEnded && new EndedConversation();
    this.conversations = new Conversations(this.windows, sizes.conversations, {
      onEnded,
      // Only detection asks for windows, and it does not judge multicast.
      skipsMulticast: needs.includes("windows"),
      analysis: wanted.length > 0 ? { wanted, onMessage } : undefined,
    });
  }

  get counters(): TrafficCounters {
    const { conversations, windows } = this;
    return {
      conversations: conversations.opened + (this.timeline?.counters.conversations ?? 0),
      ...this.unjudged,
      evictedConversations: conversations.evicted + (this.flows?.evicted ?? 0),
      activityOverflows: windows.overflows,
      crowdedOutWindows: windows.crowdedOut,
      droppedActivities: windows.dropped,
      evictedBusyClients: this.pages.evicted,
      ...conversations.analysis?.counters,
    };
  }

  addPacket(packet: Packet): void {
    this.hasPackets = true;
    this.clock.addPacket(packet);
  }

  openRecords(options?: RecordSinkOptions): RecordSink {
    this.timeline = new RecordTimeline(
      {
        reach: (time) => this.hasPackets || this.clock.advanceTo(time),
        take: (record, shift) => this.takePart(record, shift),
        onMessage: (message) => this.refiner.add(message),
        onFormat: (format) => this.flows?.onFormat(format),
        keepsEvery: this.flows !== undefined,
      },
      { capacity: this.options.sizes?.records, ...options },
    );
    return this.timeline;
  }

  advanceTo(time: number): void {
    this.hasPackets = true;
    this.clock.advanceTo(time);
  }

  /** Observes all that is still open. Finish the record sink first. */
  finish(): void {
    this.clock.release();
    this.totals?.finish();
    this.conversations.finish();
    this.refiner.advanceTo(Number.POSITIVE_INFINITY);
    this.flows?.finish();
    this.windows.finish();
    if (!Number.isNaN(this.clock.start)) this.options.onTick?.(this.clock.start + TICK);
  }

  private tick(time: number): void {
    if (this.hasPackets) this.timeline?.passUntil(time);
    this.totals?.advanceTo(time);
    this.conversations.advanceTo(time);
    this.refiner.advanceTo(time);
    this.flows?.advanceTo(time);
    this.windows.advanceTo(time);
    this.options.onTick?.(time);
  }

  private passMessage(message: Message): void {
    if (message.type === "http") this.pages.addRequest(message);
    this.options.onObservation(message);
  }

  private passWindows(windows: readonly WindowSummary[], time: number): void {
    this.pages.addWindows(windows, time);
    this.options.onObservation({ type: "windows", time, windows });
  }

  private count(packet: Packet): void {
    this.totals?.add(packet.time, 1, packet.ipLength);
    this.isWatched(packet);
    this.conversations.addPacket(packet);
    this.flows?.addPacket(packet);
  }

  /** Counts what is not. A model of flows judges everything. */
  private isWatched({ protocol, addresses }: FlowKey): boolean {
    const multicast = isMulticast(addresses, DESTINATION);
    if (!multicast && isWindowedProtocol(protocol)) return true;
    if (!this.flows) this.unjudged[multicast ? "unjudgedMulticast" : "unjudgedProtocols"]++;
    return false;
  }

  private takePart(record: HeldRecord, shift: number): number {
    const { part } = this;
    const { forward, backward } = record;
    part.cut(record);
    const scale = part.share * record.sampling;
    const bytes = forward.bytes + backward.bytes || 0;
    this.totals?.add(record.cursor + shift, (forward.packets + backward.packets) * scale, bytes * scale);
    countPart(this.windows, record, part, shift);
    if (Number.isNaN(part.next)) this.endRecord(record);
    return part.next;
  }

  private endRecord(record: HeldRecord): void {
    const { recorded } = this;
    this.flows?.addRecord(record);
    // A sample of packets does not show how a conversation went.
    if (!this.isWatched(record) || !recorded || record.sampling > 1) return;
    describeRecord(record, recorded);
    this.options.onObservation(recorded);
  }
}
