import { Network } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, type Packet, SOURCE } from "../../input/packets/packet.ts";
import type { OutputColumn } from "../../table/write/row-encoder.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import { Conversations } from "../../traffic/conversations/conversations.ts";
import type { RecordSink, RecordSinkOptions } from "../../traffic/records/record-sink.ts";
import { RecordWindows } from "../../traffic/records/record-windows.ts";
import type { HostWindows } from "../../traffic/windows/host-windows.ts";
import { WINDOW_FEATURES } from "../../traffic/windows/window-features.ts";
import { type HostWindowRow, hostWindowRows } from "../../traffic/windows/window-rows.ts";
import { NO_LABEL } from "./flow-rows.ts";
import { FlowIdentity } from "./identity.ts";
import type { Labeller } from "./label-rules.ts";
import type { RowCounts, RowSource } from "./row-source.ts";

export const WINDOW_COLUMNS: readonly OutputColumn[] = [
  ...["window_start", "view", "src_ip", "dst_ip"].map((name) => ({ name, type: "text" as const })),
  ...["protocol", "src_port", "dst_port"].map((name) => ({ name, type: "whole" as const })),
  ...WINDOW_FEATURES.map((name) => ({ name, type: "number" as const })),
  { name: "label", type: "text" },
];

/** A range of addresses is matched by its first. */
function identityOf(row: HostWindowRow): FlowIdentity {
  const identity = new FlowIdentity();
  identity.addresses.set(Network.parse(row.source).words, SOURCE);
  identity.addresses.set(Network.parse(row.target).words, DESTINATION);
  const { protocol, sourcePort, targetPort: destinationPort, start } = row;
  const end = start + row.features.window_seconds * SECOND - 1;
  return Object.assign(identity, { protocol, sourcePort, destinationPort, start, end });
}

export class WindowSource implements RowSource {
  private readonly windows: HostWindows;
  private readonly conversations: Conversations;
  private readonly labeller: Labeller | undefined;
  private rows = 0;

  constructor(
    private readonly writer: RowWriter,
    { labeller, home }: { labeller?: Labeller; home?: readonly Network[] },
  ) {
    this.labeller = labeller;
    this.windows = hostWindowRows((row) => this.write(row), home);
    this.conversations = new Conversations(this.windows);
  }

  addPacket(packet: Packet): void {
    this.conversations.addPacket(packet);
  }

  openRecords(options: RecordSinkOptions): RecordSink {
    return new RecordWindows(this.windows, options);
  }

  advanceTo(time: number): void {
    this.windows.advanceTo(time);
  }

  flush(): Promise<void> {
    return this.writer.flush();
  }

  async finish(): Promise<RowCounts> {
    this.windows.finish();
    return { rows: this.rows, evicted: this.conversations.evicted + this.windows.dropped, droppedPackets: 0 };
  }

  private write(row: HostWindowRow): void {
    const { rows } = this.writer;
    for (const text of [new Date(row.start / 1000).toISOString(), row.view, row.source, row.target]) rows.text(text);
    for (const value of [row.protocol, row.sourcePort, row.targetPort]) rows.number(value);
    for (const name of WINDOW_FEATURES) rows.number(row.features[name]);
    rows.text(this.labeller?.labelOf(identityOf(row)) ?? NO_LABEL);
    rows.endRow();
    this.rows++;
  }
}
