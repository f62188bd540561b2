import { Protocol } from "../../capture/packet.ts";
import { Network, parseAddress } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { columnKey } from "../../table/column-names.ts";
import { csvRecords } from "../../table/csv/records.ts";
import { compareAddresses } from "./identity.ts";
import type { LabelRule, Span } from "./label-rules.ts";
import { SECOND } from "./record.ts";

const MAX_RULES = 10_000;
const COLUMNS = ["label", "src_ip", "dst_ip", "src_port", "dst_port", "protocol", "start", "end", "direction"] as const;
type Column = (typeof COLUMNS)[number];
const ALIASES: Record<string, Column> = { src: "src_ip", dst: "dst_ip", port: "dst_port", proto: "protocol" };
const ANYTHING = /^(|\*|any)$/i;
const TIME =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)[T ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?$/i;

function addressSpan(text: string): Span<Int32Array> | undefined {
  const ends = text.split("-");
  if (ends.length === 2) {
    const [first, last] = ends.map(parseAddress);
    return first && last && compareAddresses(first, 0, last, 0) <= 0 ? [first, last] : undefined;
  }
  const { words, prefixBits } = Network.parse(text);
  const mask = new Network(new Int32Array(words.length).fill(-1), prefixBits).words;
  return [words, words.map((word, at) => word | ~mask[at])];
}

function numberSpan(text: string, most: number): Span<number> | undefined {
  const [, first, last = first] = /^(\d+)(?:\.0+|-(\d+))?$/.exec(text) ?? [];
  return Number(first) <= Number(last) && Number(last) <= most ? [Number(first), Number(last)] : undefined;
}

function protocolSpan(text: string): Span<number> | undefined {
  const named = Object.entries(Protocol).find(([name]) => name === text.toLowerCase() && /^\D/.test(name));
  return numberSpan(named ? `${named[1]}` : text, 255);
}

/** All the microseconds that a time names: `15:04` is a whole minute. A time with no offset is UTC. */
function timeSpan(text: string): Span<number> | undefined {
  if (/^\d{9,10}(\.\d+)?$/.test(text)) {
    const time = Math.round(Number(text) * SECOND);
    return [time, text.includes(".") ? time : time + SECOND - 1];
  }
  const parts = TIME.exec(text);
  if (!parts) return undefined;
  const [year, month, day, hour, minute, second] = parts.slice(1, 7).map((part = "0") => Number(part));
  const [fraction, sign, offsetHours = "0", offsetMinutes = "0"] = parts.slice(7);
  const date = new Date(Date.UTC(year, month - 1, day, hour, minute, second));
  if (date.getUTCMonth() !== month - 1 || hour > 23 || minute > 59 || second > 59) return undefined;
  const offset = (sign === "-" ? -60 : 60) * (60 * Number(offsetHours) + Number(offsetMinutes));
  const time = date.getTime() * 1000 - offset * SECOND + Math.round(Number(`0.${fraction ?? 0}`) * SECOND);
  return [time, fraction ? time : time + (parts[6] ? SECOND : 60 * SECOND) - 1];
}

function parseRule(cells: Partial<Record<Column, string>>, place: string): LabelRule {
  const parse = <Value>(column: Column, text: string, read: (text: string) => Value | undefined, form: string) => {
    let value: Value | undefined;
    try {
      value = read(text);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
    if (value === undefined) throw new InputError(`${place}: ${column} is "${text}"; write it like ${form}`);
    return value;
  };
  const list = <Value>(column: Column, read: (text: string) => Value | undefined, form: string): Value[] => {
    const text = cells[column] ?? "";
    const items = ANYTHING.test(text) ? [] : text.replace(/\s?[-–]\s?/g, "-").split(/[\s,;|]+/);
    return items.map((item) => parse(column, item, read, form));
  };
  const time = (column: Column): Span<number> | undefined => {
    const text = cells[column] ?? "";
    return ANYTHING.test(text)
      ? undefined
      : parse(column, text, timeSpan, "2017-07-07 15:56:00-03:00 (UTC if no offset)");
  };
  const addresses = (column: Column) => list(column, addressSpan, "192.0.2.7, 192.0.2.0/24 or 192.0.2.7-192.0.2.9");
  const ports = (column: Column) => list(column, (text) => numberSpan(text, 0xffff), "80 or 8000-8080");
  const direction = (text: string) => /^(|\*|any|either|both|forward)$/.exec(text.toLowerCase())?.[0];
  // A stray line of text would otherwise label every remaining row.
  if (!COLUMNS.some((column) => column !== "label" && cells[column])) {
    throw new InputError(`${place} has a label but no condition; remove it, or write * in a cell to match every row`);
  }
  const span: Span<number> = [time("start")?.[0] ?? -Infinity, time("end")?.[1] ?? Infinity];
  if (span[0] > span[1]) throw new InputError(`${place}: end is before start; write times on the 24-hour clock`);
  return {
    label: parse("label", cells.label ?? "", (text) => text || undefined, "DDoS"),
    place,
    sources: addresses("src_ip"),
    destinations: addresses("dst_ip"),
    sourcePorts: ports("src_port"),
    destinationPorts: ports("dst_port"),
    protocols: list("protocol", protocolSpan, "tcp, udp, icmp or 47"),
    time: span,
    eitherDirection: parse("direction", cells.direction ?? "", direction, "either or forward") !== "forward",
  };
}

/** A misspelt column is refused, since ignoring it would label too much. */
function parseHeader(names: string[], place: string): (Column | undefined)[] {
  const known = new Map([...COLUMNS.map((name) => [columnKey(name), name] as const), ...Object.entries(ALIASES)]);
  const columns = names.map((name) => known.get(columnKey(name)));
  const wrong = names.find((name, at) =>
    columns[at] ? columns.indexOf(columns[at]) < at : !/^(|(note|comment|remark)s?)$/i.test(name),
  );
  if (wrong === undefined && columns.includes("label")) return columns;
  const fault = wrong === undefined ? "there is no label column" : `the column "${wrong}" is unknown or repeated`;
  throw new InputError(`${place}: ${fault}; the first line must name columns among ${COLUMNS.join(", ")} and note`);
}

/** Reads a CSV file with one rule a row. docs/flow-features.md describes it. */
export async function readLabelRules(path: string, options: RunOptions = {}): Promise<LabelRule[]> {
  const rules: LabelRule[] = [];
  let columns: (Column | undefined)[] | undefined;
  for await (const batch of csvRecords(path, options)) {
    for (const [index, record] of batch.records.entries()) {
      const place = `${path}, line ${batch.line(index)}`;
      const cells = record.map((cell) => cell.trim());
      if (!columns) {
        columns = parseHeader(cells, place);
        continue;
      }
      if (cells.slice(columns.length).some(Boolean)) {
        throw new InputError(`${place} has more cells than the header; separate the items of a list with spaces`);
      }
      if (rules.length === MAX_RULES) throw new InputError(`${path} has over ${MAX_RULES} rules; join some as ranges`);
      rules.push(parseRule(Object.fromEntries(columns.map((column, at) => [column, cells[at]])), place));
    }
  }
  if (rules.length === 0) throw new InputError(`${path} holds no rules; write one on each line after the header`);
  return rules;
}
