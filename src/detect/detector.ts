import type { Packet } from "../capture/packet.ts";
import type { Network } from "../core/address.ts";
import { packageFile } from "../core/package-file.ts";
import type { RecordSink, RecordSinkOptions } from "../flow/records/record-sink.ts";
import { RecordWindows } from "../flow/records/record-windows.ts";
import { Conversations } from "../flow/windows/conversations.ts";
import { HostWindows } from "../flow/windows/host-windows.ts";
import { HOST_WINDOWS_PROFILE } from "../flow/windows/window-features.ts";
import type { Model } from "../model/model.ts";
import { loadModel } from "../model/model-file.ts";
import type { Incident } from "./incident.ts";
import { type TrafficSecond, TrafficTotals } from "./traffic-totals.ts";
import { WindowJudge } from "./window-judge.ts";

export interface DetectorOptions {
  /** The bundled model by default. */
  model?: Model;
  /** Only attacks on these networks are of interest. By default, all are. */
  home?: readonly Network[];
  onIncident: (incident: Incident) => void;
  onTraffic?: (second: TrafficSecond) => void;
}

export interface DetectorCounters {
  readonly conversations: number;
  /** Windows or flows that the model scored. */
  readonly judged: number;
  /** The rest count what a full table cost. */
  readonly evictedConversations: number;
  readonly activityOverflows: number;
  readonly droppedActivities: number;
  readonly displacedIncidents: number;
}

/** Packets in, incidents out. Time comes from the packets, so a file and a live link give one result. */
export interface Detector {
  addPacket(packet: Packet): void;
  /** Takes flow records in place of packets. Finish the sink before the detector. */
  openRecords(options?: RecordSinkOptions): RecordSink;
  /** Moves time on while the link is silent; in microseconds since 1970. */
  advanceTo(time: number): void;
  /** Swaps the model and keeps the open incidents. If the model is refused, nothing changes. */
  useModel(model: Model): void;
  /** Judges what is still open and closes every incident. */
  finish(): void;
  readonly counters: DetectorCounters;
}

export function loadBundledDetector(): Promise<Model> {
  return loadModel(packageFile("models/detector.weir"));
}

/** The default detector, which judges what hosts send and receive over time. */
export class HostDetector implements Detector {
  readonly windows: HostWindows;
  private readonly judge: WindowJudge;
  private readonly conversations: Conversations;
  private readonly traffic?: TrafficTotals;
  private records?: RecordSink;

  constructor(model: Model, { home, onIncident, onTraffic }: DetectorOptions) {
    this.judge = new WindowJudge(model, onIncident);
    this.windows = new HostWindows({ home, onWindows: (windows, now) => this.judge.addWindows(windows, now) });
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

  useModel(model: Model): void {
    this.judge.useModel(model);
  }

  finish(): void {
    this.traffic?.finish();
    this.windows.finish();
    this.judge.finish();
  }

  get counters(): DetectorCounters {
    return {
      conversations: this.conversations.opened + (this.records?.counters.conversations ?? 0),
      judged: this.judge.judged,
      evictedConversations: this.conversations.evicted,
      activityOverflows: this.windows.overflows,
      droppedActivities: this.windows.dropped,
      displacedIncidents: this.judge.tracker.displaced,
    };
  }
}

/** A model trained on flow rows gets a detector that meters flows with its profile. */
export async function createDetector(options: DetectorOptions): Promise<Detector> {
  const model = options.model ?? (await loadBundledDetector());
  if (model.profile === HOST_WINDOWS_PROFILE) return new HostDetector(model, options);
  const { FlowDetector } = await import("./flow-model/flow-detector.ts");
  return new FlowDetector(model, options);
}
