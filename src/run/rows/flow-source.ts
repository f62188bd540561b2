import { InputError } from "../../core/errors.ts";
import type { Packet } from "../../input/packets/packet.ts";
import type { RecordSink, RecordSinkOptions } from "../../input/records/record-sink.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import { FlowMeter } from "../../traffic/meter/flow-meter.ts";
import { type FlowProfile, flowProfile } from "../../traffic/meter/profiles.ts";
import type { FlowRecords } from "../../traffic/meter/record.ts";
import { recordFlows } from "../../traffic/records/record-flows.ts";
import { FlowIdentity } from "./identity.ts";
import type { Labeller } from "./label-rules.ts";
import { DirectOutlet, type RowOutlet, ThreadedOutlet } from "./row-outlets.ts";
import type { RowCounts, RowSource } from "./row-source.ts";

export class FlowSource implements RowSource {
  private readonly meter: FlowMeter;
  private readonly outlet: RowOutlet;
  private readonly labeller: Labeller | undefined;
  private readonly identity = new FlowIdentity();
  private rows = 0;

  constructor(
    private readonly profile: FlowProfile,
    writer: RowWriter,
    { labeller, maxFlows, helpers }: { labeller?: Labeller; maxFlows?: number; helpers: number },
  ) {
    this.labeller = labeller;
    this.outlet = helpers > 0 ? new ThreadedOutlet(profile, writer, helpers) : new DirectOutlet(profile, writer);
    this.meter = new FlowMeter(profile, (records, at) => this.addFlow(records, at), maxFlows);
  }

  addPacket(packet: Packet): void {
    this.meter.addPacket(packet);
  }

  openRecords(options: RecordSinkOptions): RecordSink {
    const { name } = this.profile;
    if (name !== "weir")
      throw new InputError(`the ${name} profile needs packets; use weir or host-windows for flow records`);
    if (this.profile !== flowProfile(name))
      throw new InputError("timeouts need packets; flow records have ended already");
    return recordFlows((flows) => this.addFlow(flows, 0), options);
  }

  advanceTo(time: number): void {
    this.meter.advanceTo(time);
  }

  flush(promptly: boolean): Promise<void> | undefined {
    return this.outlet.flush(promptly);
  }

  async finish(): Promise<RowCounts> {
    for (const _ of this.meter.finishing()) await this.outlet.flush(false);
    await this.outlet.flush(true);
    const { evicted, droppedPackets } = this.meter.counters;
    return { rows: this.rows, evicted, droppedPackets };
  }

  private addFlow(records: FlowRecords, at: number): void {
    this.outlet.add(records, at, this.labeller?.labelOf(this.identity.load(records, at)));
    this.rows++;
  }
}
