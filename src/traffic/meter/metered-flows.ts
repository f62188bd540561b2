import { isDeepStrictEqual } from "node:util";
import { SECOND } from "../../core/time.ts";
import type { Packet } from "../../input/packets/packet.ts";
import type { MeteredFlow } from "../observation.ts";
import { writeFlow } from "../records/record-flows.ts";
import type { HeldRecord } from "../records/record-table.ts";
import type { FlowStage } from "../traffic.ts";
import { FlowMeter } from "./flow-meter.ts";
import type { FlowProfile } from "./profiles.ts";
import { FLOW_TIMEOUT, FlowRecords } from "./record.ts";

const LONG_STEP_BACK = FLOW_TIMEOUT + 60 * SECOND;

/** The flow meter as a stage of traffic, which takes flow records too and can change its profile. */
export class MeteredFlows implements FlowStage {
  private meter: FlowMeter;
  private readonly recorded = FlowRecords.ofSize(1);
  private evictedEarlier = 0;
  private now = Number.NaN;

  constructor(
    private profile: FlowProfile,
    private readonly onFlow: (flow: MeteredFlow) => void,
    readonly onFormat: FlowStage["onFormat"],
  ) {
    this.meter = this.createMeter();
  }

  get evicted(): number {
    return this.evictedEarlier + this.meter.counters.evicted;
  }

  addPacket(packet: Packet): void {
    this.meter.addPacket(packet);
  }

  addRecord(record: HeldRecord): void {
    writeFlow(this.recorded, record);
    this.onFlow({ type: "flow", records: this.recorded, at: 0 });
  }

  advanceTo(time: number): void {
    // Joined recordings step back in time, and what came before must end on its own clock.
    if (time < this.now - LONG_STEP_BACK) this.finish();
    this.now = time;
    this.meter.advanceTo(time - (time % SECOND));
  }

  /** Another profile ends the open flows. */
  useProfile(profile: FlowProfile): void {
    // A profile with its own timeouts is a new object each time that its model is loaded.
    if (isDeepStrictEqual(profile, this.profile)) return;
    this.finish();
    this.evictedEarlier = this.evicted;
    this.profile = profile;
    this.meter = this.createMeter();
  }

  finish(): void {
    Array.from(this.meter.finishing());
  }

  private createMeter(): FlowMeter {
    return new FlowMeter(this.profile, (records, at) => this.onFlow({ type: "flow", records, at }));
  }
}
