import type { Packet } from "../../capture/packet.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import { FlowMeter } from "./flow-meter.ts";
import type { Labeller } from "./label-rules.ts";
import type { FlowProfile } from "./profiles.ts";
import { DirectOutlet, type RowOutlet, ThreadedOutlet } from "./row-outlets.ts";
import type { RowCounts, RowSource } from "./row-source.ts";

export class FlowSource implements RowSource {
  private readonly meter: FlowMeter;
  private readonly outlet: RowOutlet;

  constructor(
    profile: FlowProfile,
    writer: RowWriter,
    { labeller, maxFlows, threaded }: { labeller?: Labeller; maxFlows?: number; threaded: boolean },
  ) {
    const { format } = writer;
    this.outlet =
      threaded && format !== "parquet"
        ? new ThreadedOutlet({ profile: profile.name, format, rules: labeller?.rules }, writer, labeller)
        : new DirectOutlet(profile, writer, labeller);
    this.meter = new FlowMeter(profile, (records, at) => this.outlet.add(records, at), maxFlows);
  }

  addPacket(packet: Packet): void {
    this.meter.addPacket(packet);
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
    return { rows: flows, ...counters };
  }
}
