import { rememberingLast } from "../../core/remembering-last.ts";
import { SECOND } from "../../core/time.ts";
import { fromUnix, parseTime } from "./values.ts";

const MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
const ACCESS_TIME = /^(\d\d)\/(\w{3})\/(\d{4}):(\d\d:\d\d:\d\d(?:\.\d+)?) ?([+-]\d{4})?$/;
const SYSLOG_TIME = /^(\w{3}) +(\d\d?) (\d\d):(\d\d):(\d\d(?:\.\d+)?)$/;
const DAY_MS = 86_400_000;

/** From 0; not a whole number if it is no month. */
const monthOf = (name: string): number => MONTHS.indexOf(name) / 3;

/** Syslog's old form has no year and no zone, so it is the latest such time on this machine's clock. */
function parseSyslogTime(text: string): number {
  const [, month, ...parts] = SYSLOG_TIME.exec(text) ?? [];
  const [day, hour, minute, second] = parts.map(Number);
  const thisYear = new Date().getFullYear();
  const date = [1, 0, -1, -2, -3, -4]
    .map((offset) => new Date(thisYear + offset, monthOf(month), day, hour, minute))
    .find((candidate) => candidate.getMonth() === monthOf(month) && candidate.getTime() < Date.now() + DAY_MS);
  return (date?.getTime() ?? Number.NaN) * 1000 + Math.round(second * SECOND);
}

function parseLogTime(text: string): number {
  const [, day, month, year, clock, zone = ""] = ACCESS_TIME.exec(text) ?? [];
  if (day) return parseTime(`${year}-${`${monthOf(month) + 1}`.padStart(2, "0")}-${day}T${clock}${zone}`);
  if (/^\d+(?:\.\d+)?$/.test(text)) return fromUnix(Number(text));
  return /^\d/.test(text) ? parseTime(text) : parseSyslogTime(text);
}

/** In microseconds, from any of the ways in which servers write times; NaN otherwise. */
export const logTime = rememberingLast(parseLogTime);
