import type { Packet } from "../../capture/packet.ts";
import { InputError } from "../../core/errors.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import { RecordFlows } from "../records/record-flows.ts";
import type { RecordSink, RecordSinkOptions } from "../records/record-sink.ts";
import { FlowMeter } from "./flow-meter.ts";
import type { Labeller } from "./label-rules.ts";
import type { FlowProfile } from "./profiles.ts";
import type { FlowRecords } from "./record.ts";
import { DirectOutlet, type RowOutlet, ThreadedOutlet } from "./row-outlets.ts";
import type { RowCounts, RowSource } from "./row-source.ts";

export class FlowSource implements RowSource {
  private readonly meter: FlowMeter;
  private readonly outlet: RowOutlet;
  private recordRows = 0;

  constructor(
    private readonly profile: FlowProfile,
    writer: RowWriter,
    { labeller, maxFlows, threaded }: { labeller?: Labeller; maxFlows?: number; threaded: boolean },
  ) {
    const { format } = writer;
    this.outlet = threaded
      ? new ThreadedOutlet({ profile: profile.name, format, rules: labeller?.rules }, writer, labeller)
      : new DirectOutlet(profile, writer, labeller);
    this.meter = new FlowMeter(profile, (records, at) => this.outlet.add(records, at), maxFlows);
  }

  addPacket(packet: Packet): void {
    this.meter.addPacket(packet);
  }

  openRecords(options: RecordSinkOptions): RecordSink {
    const { name } = this.profile;
    if (name !== "weir")
      throw new InputError(`the ${name} profile needs packets; use weir or host-windows for flow records`);
    const onFlow = (flows: FlowRecords): void => {
      this.outlet.add(flows, 0);
      this.recordRows++;
    };
    return new RecordFlows({ onFlow }, options);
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
    const { flows, ...counters } = this.meter.counters;
    return { rows: flows + this.recordRows, ...counters };
  }
}
