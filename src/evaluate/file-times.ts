import { basename } from "node:path";
import { tableDataSet } from "../table/labels.ts";
import type { Table } from "../table/table.ts";

const DATE =
  /(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-2]\d|3[01])(?:[-_.T ]?([01]\d|2[0-3])[-_.:]?([0-5]\d))?/;
const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

function dateIn(name: string): number {
  const [year, month, day, hour, minute] = (DATE.exec(name) ?? []).slice(1).map((field) => Number(field ?? 0));
  return Date.UTC(year, month - 1, day, hour, minute);
}

function weekdayIn(name: string): number {
  const day = WEEKDAYS.findIndex((weekday) => name.toLowerCase().includes(weekday));
  return day < 0 ? NaN : day + (/afternoon/i.test(name) ? 0.5 : 0);
}

/**
 * A number for each row that rises with the time in its file's name: a date with the year first or, in a data set that
 * spans one week, a weekday. Undefined unless every name has one, and they differ.
 */
export function fileTimes(table: Table): Float64Array | undefined {
  const names = table.files?.levels.map((path) => basename(path)) ?? [];
  const readers = tableDataSet(table)?.spansOneWeek ? [dateIn, weekdayIn] : [dateIn];
  const times = readers.map((read) => names.map(read)).find((all) => !all.some(Number.isNaN) && new Set(all).size > 1);
  return times && Float64Array.from(table.files?.codes ?? [], (file) => times[file]);
}
