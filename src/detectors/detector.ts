import type { Network } from "../core/address.ts";
import { packageFile } from "../core/package-file.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Packet } from "../input/packets/packet.ts";
import type { Model } from "../model/model.ts";
import { loadModel } from "../model/model-file.ts";
import type { RecordSink, RecordSinkOptions } from "../traffic/records/record-sink.ts";
import type { TrafficSecond } from "../traffic/traffic-totals.ts";
import { HOST_WINDOWS_PROFILE } from "../traffic/windows/window-features.ts";
import { HostMeter } from "./host-meter.ts";
import { WindowJudge } from "./windows/window-judge.ts";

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
class HostDetector extends HostMeter implements Detector {
  private readonly judge: WindowJudge;

  constructor(model: Model, { home, onIncident, onTraffic }: DetectorOptions) {
    const judge = new WindowJudge(model, onIncident);
    super({ home, onTraffic, onWindows: (windows, now) => judge.addWindows(windows, now) });
    this.judge = judge;
  }

  useModel(model: Model): void {
    this.judge.useModel(model);
  }

  override finish(): void {
    super.finish();
    this.judge.finish();
  }

  override get counters(): DetectorCounters {
    return { ...super.counters, judged: this.judge.judged, displacedIncidents: this.judge.tracker.displaced };
  }
}

/** A model trained on flow rows gets a detector that meters flows with its profile. */
export async function createDetector(options: DetectorOptions): Promise<Detector> {
  const model = options.model ?? (await loadBundledDetector());
  if (model.profile === HOST_WINDOWS_PROFILE) return new HostDetector(model, options);
  const { FlowDetector } = await import("./flows/flow-detector.ts");
  return new FlowDetector(model, options);
}
