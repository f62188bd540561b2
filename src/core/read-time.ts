import { SECOND } from "./time.ts";

type Span = readonly [first: number, last: number];

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const YEAR_FIRST = /^(\d{4})[-/](\d\d?)[-/](\d\d?)/;
/** As spreadsheets save a date. */
const YEAR_LAST = /^(\d\d?)([-/. ])(\d\d?|[a-z]{3})\2(\d{4})/i;
const CLOCK = /^[T ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AP]M)? ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?$/i;

/** Like 07/04/2017. With points, the day always comes first. */
export function hasAmbiguousDate(text: string): boolean {
  const [, first, separator, second] = YEAR_LAST.exec(text) ?? [];
  return separator !== "." && Math.max(Number(first), Number(second)) <= 12 && Number(first) !== Number(second);
}

function withYearFirst(text: string): string {
  return text.replace(YEAR_LAST, (_, first: string, separator: string, second: string, year: string) => {
    if (separator !== "." && Number(second) > 12) return `${year}-${first}-${second}`;
    return `${year}-${Number(second) || MONTHS.indexOf(second.toLowerCase()) + 1}-${first}`;
  });
}

function calendarSpan(text: string): Span | undefined {
  const date = YEAR_FIRST.exec(text);
  const clock = date && CLOCK.exec(text.slice(date[0].length));
  if (!date || !clock) return undefined;
  const [year, month, day] = date.slice(1).map(Number);
  const [hour, minute, second] = clock.slice(1, 4).map((part = "0") => Number(part));
  const [fraction, half, sign, offsetHours = "0", offsetMinutes = "0"] = clock.slice(4);
  const hourOfDay = half ? (hour % 12) + (half.toUpperCase() === "PM" ? 12 : 0) : hour;
  const moment = new Date(Date.UTC(year, month - 1, day, hourOfDay, minute, second));
  if (moment.getUTCMonth() !== month - 1 || hour > (half ? 12 : 23) || minute > 59 || second > 59) return undefined;
  const offset = (sign === "-" ? -60 : 60) * (60 * Number(offsetHours) + Number(offsetMinutes));
  const time = moment.getTime() * 1000 - offset * SECOND + Math.round(Number(`0.${fraction ?? 0}`) * SECOND);
  return [time, fraction ? time : time + (clock[3] ? SECOND : 60 * SECOND) - 1];
}

/** All the microseconds that a time names: `15:04` is a whole minute. A time with no offset is UTC. */
export function timeSpan(text: string): Span | undefined {
  if (/^\d{9,10}(\.\d+)?$/.test(text)) {
    const time = Math.round(Number(text) * SECOND);
    return [time, text.includes(".") ? time : time + SECOND - 1];
  }
  return hasAmbiguousDate(text) ? undefined : calendarSpan(withYearFirst(text));
}
