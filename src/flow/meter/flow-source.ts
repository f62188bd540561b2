import type { Packet } from "../../capture/packet.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import { FlowMeter } from "./flow-meter.ts";
import { FlowRows } from "./flow-rows.ts";
import type { Labeller } from "./label-rules.ts";
import type { FlowProfile } from "./profiles.ts";
import type { RowCounts, RowSource } from "./row-source.ts";

const ROWS_PER_FLUSH = 1024;

export class FlowSource implements RowSource {
  private readonly meter: FlowMeter;
  private flushedRows = 0;

  constructor(
    profile: FlowProfile,
    private readonly writer: RowWriter,
    { labeller, maxFlows }: { labeller?: Labeller; maxFlows?: number; threads?: number },
  ) {
    const rows = new FlowRows(profile, writer.rows, labeller?.labelOf);
    this.meter = new FlowMeter(profile, (records, at) => rows.write(records, at), maxFlows);
  }

  addPacket(packet: Packet): void {
    this.meter.addPacket(packet);
  }

  advanceTo(time: number): void {
    this.meter.advanceTo(time);
  }

  flush(promptly: boolean): Promise<void> | undefined {
    const { flows } = this.meter.counters;
    if (!promptly && flows - this.flushedRows < ROWS_PER_FLUSH) return undefined;
    this.flushedRows = flows;
    return this.writer.flush();
  }

  async finish(): Promise<RowCounts> {
    for (const _ of this.meter.finishing()) await this.flush(false);
    const { flows, ...counters } = this.meter.counters;
    return { rows: flows, ...counters };
  }
}
