import { Network } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import type { OutputColumn } from "../../table/write/row-encoder.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import { WINDOW_FEATURES } from "../../traffic/windows/window-features.ts";
import type { HostWindowRow } from "../../traffic/windows/window-rows.ts";
import { NO_LABEL } from "./flow-rows.ts";
import { FlowIdentity } from "./identity.ts";
import type { Labeller } from "./label-rules.ts";
import { observedRows } from "./observed-rows.ts";
import { windowRowsOf } from "./read-host-windows.ts";
import type { RowSource } from "./row-source.ts";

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

export function windowSource(writer: RowWriter, labeller?: Labeller, home?: readonly Network[]): RowSource {
  const { rows } = writer;
  return observedRows(writer, (endRow) =>
    windowRowsOf((row) => {
      for (const text of [new Date(row.start / 1000).toISOString(), row.view, row.source, row.target]) rows.text(text);
      for (const value of [row.protocol, row.sourcePort, row.targetPort]) rows.number(value);
      for (const name of WINDOW_FEATURES) rows.number(row.features[name]);
      rows.text(labeller?.labelOf(identityOf(row)) ?? NO_LABEL);
      endRow();
    }, home),
  );
}
