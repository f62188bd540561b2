import { SECOND } from "../../core/time.ts";
import { IncidentTracker } from "../../incidents/incident-tracker.ts";
import { copyPacket, type Packet } from "../../input/packets/packet.ts";
import type { RecordFormat } from "../../input/records/flow-record.ts";
import type { Model } from "../../model/model.ts";
import { FlowMeter } from "../../traffic/meter/flow-meter.ts";
import {
  copyRecord,
  FLOW_FIELDS,
  FLOW_TIMEOUT,
  Flow,
  FlowRecords,
  packetCount,
  Side,
} from "../../traffic/meter/record.ts";
import { fullestFlow, RecordFlows } from "../../traffic/records/record-flows.ts";
import type { RecordSink, RecordSinkOptions } from "../../traffic/records/record-sink.ts";
import { TrafficTotals } from "../../traffic/traffic-totals.ts";
import type { Detector, DetectorCounters, DetectorOptions } from "../detector.ts";
import { FlowFindings } from "./flow-findings.ts";
import { FlowScorer } from "./flow-scorer.ts";

const BATCH_FLOWS = 4096;
/** A flow is judged up to a timeout after its last packet, so an incident waits that long and a minute more. */
const QUIET = FLOW_TIMEOUT + 60 * SECOND;

function nameOf({ provenance, profile }: Model): string {
  return `${provenance.learner} on ${profile} flows`;
}

/** Runs a model trained on any flow profile: meters with that profile, and groups flagged flows into incidents. */
export class FlowDetector implements Detector {
  private scorer: FlowScorer;
  private meter: FlowMeter;
  private readonly tracker: IncidentTracker;
  private readonly findings: FlowFindings;
  private readonly traffic?: TrafficTotals;
  private readonly batch = FlowRecords.ofSize(BATCH_FLOWS);
  /** The kinds of flow record that have come. */
  private readonly formats = new Set<RecordFormat>();
  private waiting = 0;
  private judged = 0;
  private evictedEarlier = 0;
  /** The start of the present second of traffic. */
  private now = Number.NaN;
  /** A packet far from `now`. The next one tells whether time has leapt or its stamp is wrong. */
  private doubted: Packet | undefined;

  constructor(model: Model, { home = [], onIncident, onTraffic }: DetectorOptions) {
    this.scorer = new FlowScorer(model);
    this.meter = this.createMeter();
    this.tracker = new IncidentTracker({ model: nameOf(model), onIncident, quiet: QUIET });
    this.traffic = onTraffic && new TrafficTotals(onTraffic);
    this.findings = new FlowFindings(home, QUIET);
  }

  addPacket(packet: Packet): void {
    this.traffic?.add(packet.time, 1, packet.ipLength);
    if (this.doubted) this.settleDoubt(this.isFar(packet));
    if (this.isFar(packet)) {
      this.doubted = copyPacket(packet);
      return;
    }
    this.reach(packet.time);
    this.meter.addPacket(packet);
  }

  openRecords(options?: RecordSinkOptions): RecordSink {
    const onFormat = (format: RecordFormat): void => {
      if (!this.formats.has(format)) this.scorer.requireValues(fullestFlow(format), format);
      this.formats.add(format);
    };
    const onFlow = (flows: FlowRecords): void => {
      const { fields } = flows;
      const bytes = fields[Flow.forward + Side.ipBytes] + fields[Flow.backward + Side.ipBytes];
      this.traffic?.add(fields[Flow.start], packetCount(fields, 0) || 0, bytes || 0);
      this.addFlow(flows, 0);
    };
    return new RecordFlows({ onFormat, onFlow, onTime: (time) => this.reach(time) }, options);
  }

  advanceTo(time: number): void {
    this.traffic?.advanceTo(time);
    this.settleDoubt(true);
    if (time - this.now >= SECOND) this.tick(time);
  }

  useModel(model: Model): void {
    const scorer = new FlowScorer(model);
    for (const format of this.formats) scorer.requireValues(fullestFlow(format), format);
    const sameProfile = scorer.profile === this.scorer.profile;
    if (!sameProfile) this.drain();
    this.scorer = scorer;
    this.tracker.model = nameOf(model);
    if (sameProfile) return;
    this.evictedEarlier += this.meter.counters.evicted;
    this.meter = this.createMeter();
  }

  finish(): void {
    this.traffic?.finish();
    this.settleDoubt(true);
    this.drain();
    this.tracker.finish();
  }

  get counters(): DetectorCounters {
    return {
      conversations: this.judged + this.waiting,
      judged: this.judged,
      evictedConversations: this.evictedEarlier + this.meter.counters.evicted,
      activityOverflows: 0,
      droppedActivities: 0,
      displacedIncidents: this.tracker.displaced,
    };
  }

  private createMeter(): FlowMeter {
    return new FlowMeter(this.scorer.profile, (flows, at) => this.addFlow(flows, at));
  }

  private addFlow(flows: FlowRecords, at: number): void {
    copyRecord(flows, at, this.batch, this.waiting * FLOW_FIELDS);
    if (++this.waiting === BATCH_FLOWS) this.judge();
  }

  private isFar({ time }: Packet): boolean {
    return Math.abs(time - this.now) > QUIET;
  }

  private settleDoubt(leapt: boolean): void {
    if (!this.doubted) return;
    if (leapt) this.reach(this.doubted.time);
    this.meter.addPacket(this.doubted);
    this.doubted = undefined;
  }

  private reach(time: number): void {
    const elapsed = time - this.now;
    // Joined recordings step back in time, and what came before must be judged on its own clock.
    if (elapsed < -QUIET) this.drain();
    if (!(elapsed < SECOND && elapsed >= -QUIET)) this.tick(time);
  }

  private tick(time: number): void {
    this.now = time - (time % SECOND);
    this.meter.advanceTo(this.now);
    this.judge();
    this.tracker.advanceTo(this.now);
  }

  private drain(): void {
    Array.from(this.meter.finishing());
    this.judge();
  }

  private judge(): void {
    if (this.waiting === 0) return;
    const findings = this.findings.find(this.scorer, this.batch, this.waiting, this.now);
    this.judged += this.waiting;
    this.waiting = 0;
    for (const finding of findings) this.tracker.add(finding);
  }
}
