import { InputError } from "../core/errors.ts";
import { findColumn, sampleNumbers } from "./columns.ts";
import { tableDataSet } from "./labels.ts";
import type { Table } from "./table.ts";
import { findUnits, METER_UNITS } from "./units.ts";

const TABLE_PROFILES = ["weir", "cic-2017", "cic-v4", "cic-corrected", "host-windows"];

const SAMPLE_ROWS = 5000;
/** In fewer rows, two columns may agree throughout by chance. */
const TELLING_ROWS = 20;
const FEWEST_CIC_COLUMNS = 70;
const UDP_HEADER_BYTES = 8;
const HEADER_LENGTHS = ["Fwd Header Length", "Bwd Header Length", "Fwd Header Length.1", "Fwd Seg Size Min"];

const sampler = (table: Table) => sampleNumbers(table, SAMPLE_ROWS);

/** Whether two columns agree in every sampled row; undefined if either is absent. */
function areEqual(table: Table, first: string, second: string): boolean | undefined {
  const [a, b] = [first, second].map(sampler(table));
  return a && b && a.every((value, row) => !(Math.abs(value - b[row]) > 1e-4 * Math.abs(value)));
}

const copiesSubflows = (table: Table) => areEqual(table, "Subflow Fwd Packets", "Total Fwd Packet");
const swapsFlags = (table: Table) => areEqual(table, "SYN Flag Count", "Fwd PSH Flags");

/** The CICFlowMeter builds print the same names, so they are told apart by the traces of their defects. */
function cicProfile(table: Table): string | undefined {
  if (findColumn(table, "Fwd RST Flags")) return "cic-corrected";
  const copiedSubflows = copiesSubflows(table);
  if (copiedSubflows && swapsFlags(table) !== false) return "cic-2017";
  const noForwardBulk = sampler(table)("Fwd Bytes/Bulk Avg")?.every((value) => !(value > 0));
  return copiedSubflows === false && noForwardBulk !== false ? "cic-v4" : undefined;
}

export function hasCicColumns(table: Table): boolean {
  return findColumn(table, "Flow IAT Mean") !== undefined;
}

/** The flow profile that would compute a table's columns from traffic: the one named, or the one that it shows. */
export function findProfile(table: Table, name?: string): string | undefined {
  if (name !== undefined) {
    if (TABLE_PROFILES.includes(name)) return name;
    throw new InputError(`there is no flow profile "${name}"; choose from ${TABLE_PROFILES.join(", ")}`);
  }
  if ((findUnits(table) ?? METER_UNITS) !== METER_UNITS) return undefined;
  const { profile: listed, spelt } = tableDataSet(table) ?? {};
  // The builds of May 2018 to January 2020 kept the short spellings but count differently, and have no profile.
  if (spelt && listed === "cic-2017" && swapsFlags(table) === false) return undefined;
  return listed ?? (hasCicColumns(table) ? cicProfile(table) : undefined);
}

/** Whether the table shows that `profile` did not write it. A few rows, or a few columns, may show nothing. */
export function contradictsProfile(table: Table, profile: string): boolean {
  if (!profile.startsWith("cic-") && profile !== "weir") return false;
  if (tableDataSet(table)?.profile === "weir") return profile !== "weir";
  const copiedSubflows = copiesSubflows(table);
  const isLaterBuild = findColumn(table, "Fwd RST Flags") !== undefined;
  if (profile === "cic-2017") return isLaterBuild || copiedSubflows === false || swapsFlags(table) === false;
  if (profile === "cic-v4" && isLaterBuild) return true;
  if (table.rows < TELLING_ROWS) return false;
  const found = findProfile(table);
  if (profile !== "weir") return !!found && found !== profile;
  // Weir's own rows pass for a CICFlowMeter build's once they lose columns, so only a whole table of one counts.
  return !!found && table.columns.length >= FEWEST_CIC_COLUMNS && !findColumn(table, "Fwd IP Bytes");
}

/** The 2017 build gave UDP packets the header length of some earlier TCP packet; later builds and Weir write 8. */
function hasTrueUdpHeaders(table: Table): boolean {
  const sample = sampler(table);
  const windows = sample("Fwd Init Win Bytes");
  const lengths = sample("Fwd Seg Size Min")?.filter((length, row) => windows?.[row] === -1 && length !== 0) ?? [];
  return lengths.filter((length) => length === UDP_HEADER_BYTES).length * 2 > lengths.length;
}

/** The columns of a published table that its profile would compute differently from traffic. */
export function unreproducibleColumns(table: Table, profile?: string): readonly string[] {
  if (findProfile(table, profile) === "cic-2017") return hasTrueUdpHeaders(table) ? [] : HEADER_LENGTHS;
  return tableDataSet(table)?.unreproducible ?? [];
}
