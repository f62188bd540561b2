import { InputError } from "../core/errors.ts";
import type { Column, TextColumn } from "../table/table.ts";

const YEAR_LAST = /^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?:[ T,]+(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)\s*(Z|UTC|[+-]\d\d:?\d\d)?)?$/;
/** These wrote the day first and a twelve-hour clock with no AM or PM, over working days that began at eight. */
const TWELVE_HOUR_DATA_SETS = ["CICIDS2017", "CSE-CIC-IDS2018"];
const WORKDAY_START = 8;

function yearFirstTime(text: string): number {
  const [, year, month, day, clock = "00:00", zone = "Z"] = YEAR_FIRST.exec(text) ?? [];
  return Date.parse(`${year}-${month}-${day}T${clock}${zone.replace("UTC", "Z")}`);
}

function dayComesFirst(dates: readonly RegExpExecArray[], place: string): boolean {
  if (dates.some(([, first]) => Number(first) > 12)) return true;
  if (dates.some(([, , second]) => Number(second) > 12)) return false;
  // When only one of the two fields varies, both readings give the same order.
  if ([1, 2].some((field) => dates.every((date) => Number(date[field]) === Number(dates[0][field])))) return true;
  throw new InputError(
    `${place} has dates like "${dates[0][0]}" that could be day or month first; write the year first`,
  );
}

function levelTimes({ levels }: TextColumn, place: string, dataSet?: string): number[] {
  const matches = levels.map((level) => YEAR_LAST.exec(level.trim()));
  const dates = matches.filter((match) => match !== null);
  const published = TWELVE_HOUR_DATA_SETS.includes(dataSet ?? "");
  const dayFirst = published || dayComesFirst(dates, place);
  const twelveHour = published && dates.every((date) => Number(date[4]) <= 12);
  return matches.map((match, code) => {
    if (!match) return yearFirstTime(levels[code].trim());
    const [first, second, year, hour, minute, seconds] = match.slice(1, 7).map((field) => Number(field ?? 0));
    const [day, month] = dayFirst ? [first, second] : [second, first];
    const half = match[7]?.toLowerCase() ?? (twelveHour && hour < WORKDAY_START ? "pm" : undefined);
    const hours = half ? (hour % 12) + (half === "pm" ? 12 : 0) : hour;
    return month > 12 ? Number.NaN : Date.UTC(year, month - 1, day, hours, minute) + 1000 * seconds;
  });
}

/** A number for each row that rises with its time. */
export function rowTimes(column: Column, source: string, dataSet?: string): Float64Array {
  const place = `${source}: column "${column.name}"`;
  const ofLevel = column.type === "text" ? levelTimes(column, place, dataSet) : [];
  const times =
    column.type === "text"
      ? Float64Array.from(column.codes, (code) => ofLevel[code])
      : Float64Array.from(column.values);
  const unread = times.findIndex(Number.isNaN);
  if (unread < 0) return times;
  throw new InputError(`${place} has no time in row ${unread + 1}; write a number or one like 2026-01-31 14:05:00`);
}
