import { InputError } from "../core/errors.ts";
import { findColumn } from "./columns.ts";
import { tableDataSet } from "./labels.ts";
import type { Table } from "./table.ts";

export const TABLE_PROFILES = ["weir", "cic-2017", "cic-v4", "cic-corrected", "host-windows"];

const SAMPLE_ROWS = 20_000;

/** Reads numbers from rows spread over the table. An absent column reads as undefined. */
function sampler(table: Table): (name: string) => number[] | undefined {
  const length = Math.min(table.rows, SAMPLE_ROWS);
  return (name) => {
    const column = findColumn(table, name);
    if (column?.type !== "number") return undefined;
    return Array.from({ length }, (_, at) => column.values[Math.floor((at * table.rows) / length)]);
  };
}

/** The CICFlowMeter builds print the same names, so they are told apart by the traces of their defects. */
function cicProfile(table: Table): string | undefined {
  const sample = sampler(table);
  const equal = (first: string, second: string): boolean | undefined => {
    const [a, b] = [sample(first), sample(second)];
    return a && b && a.every((value, row) => !(Math.abs(value - b[row]) > 1e-4 * Math.abs(value)));
  };
  if (findColumn(table, "Fwd RST Flags")) return "cic-corrected";
  const copiedSubflows = equal("Subflow Fwd Packets", "Total Fwd Packet");
  if (copiedSubflows && equal("SYN Flag Count", "Fwd PSH Flags") !== false) return "cic-2017";
  const noForwardBulk = sample("Fwd Bytes/Bulk Avg")?.every((value) => !(value > 0));
  return copiedSubflows === false && noForwardBulk !== false ? "cic-v4" : undefined;
}

/** The flow profile that would compute a table's columns from traffic: the one named, or the one that it shows. */
export function findProfile(table: Table, name?: string): string | undefined {
  if (name !== undefined) {
    if (TABLE_PROFILES.includes(name)) return name;
    throw new InputError(`there is no flow profile "${name}"; choose from ${TABLE_PROFILES.join(", ")}`);
  }
  return tableDataSet(table)?.profile ?? (findColumn(table, "Flow IAT Mean") && cicProfile(table));
}
