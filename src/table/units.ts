import { sampleNumbers } from "./columns.ts";
import type { Table } from "./table.ts";

const TICKS_A_SECOND = { seconds: 1, milliseconds: 1e3, microseconds: 1e6, nanoseconds: 1e9 };
const TIME_UNITS = Object.keys(TICKS_A_SECOND) as (keyof typeof TICKS_A_SECOND)[];
export const UNITS = [...TIME_UNITS, "rescaled"] as const;
/** The unit of a table's times, or `rescaled` if its columns have been standardised or the like. */
export type Units = (typeof UNITS)[number];
/** Those of every flow profile. */
export const METER_UNITS = "microseconds";

/** Rates that are rounded to a few digits still come this near. */
const TOLERANCE = 0.1;
const ROWS = 200;

/**
 * The units of a table with CICFlowMeter's columns, whose ports to other languages do not all keep its microseconds.
 * Rates are by the second in all of them, so rate times duration over packets gives the unit.
 */
export function findUnits(table: Table): Units | undefined {
  const names = ["Flow Duration", "Flow Packets/s", "Total Fwd Packets", "Total Bwd Packets"];
  const [durations, rates, forward, backward] = names.map(sampleNumbers(table, ROWS));
  if (!durations || !rates || !forward || !backward) return undefined;
  if (forward.filter((packets) => packets < 1 && packets !== 0).length * 10 > forward.length) return "rescaled";
  const ticks = durations
    .map((duration, row) => (duration * rates[row]) / (forward[row] + backward[row]))
    .filter((count) => count > 0 && count < Infinity);
  const agreeing = (each: number) => ticks.filter((count) => Math.abs(count / each - 1) < TOLERANCE);
  return TIME_UNITS.find((unit) => agreeing(TICKS_A_SECOND[unit]).length * 2 > ticks.length);
}
