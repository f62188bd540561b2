import { maskOf, Network, parseAddress } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { hasAmbiguousDate, timeSpan } from "../../core/read-time.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { Protocol } from "../../input/packets/packet.ts";
import { columnKey } from "../../table/column-names.ts";
import { csvRecords } from "../../table/csv/records.ts";
import { compareAddresses } from "./identity.ts";
import type { LabelRule, Span } from "./label-rules.ts";

const MAX_RULES = 10_000;
const COLUMNS = ["label", "src_ip", "dst_ip", "src_port", "dst_port", "protocol", "start", "end", "direction"] as const;
type Column = (typeof COLUMNS)[number];
const ALIASES: Record<string, Column> = { src: "src_ip", dst: "dst_ip", port: "dst_port", proto: "protocol" };
const ANYTHING = /^(|\*|any)$/i;
const ADDRESS_FORMS = "192.0.2.7, 192.0.2.0/24 or 192.0.2.7-192.0.2.9";
const PORT_FORMS = "80 or 8000-8080";

/** Undefined for text that it cannot read. */
type Reader<Value> = (text: string) => Value | undefined;

function addressSpan(text: string): Span<Int32Array> | undefined {
  const ends = text.split("-");
  if (ends.length === 2) {
    const [first, last] = ends.map(parseAddress);
    return first && last && compareAddresses(first, 0, last, 0) <= 0 ? [first, last] : undefined;
  }
  const range = Network.tryParse(text);
  return range && [range.words, range.words.map((word, at) => word | ~maskOf(range.prefixBits, at))];
}

function numberSpan(text: string, most: number): Span<number> | undefined {
  const [, first, last = first] = /^(\d+)(?:\.0+|-(\d+))?$/.exec(text) ?? [];
  return Number(first) <= Number(last) && Number(last) <= most ? [Number(first), Number(last)] : undefined;
}

function portSpan(text: string): Span<number> | undefined {
  return numberSpan(text, 0xffff);
}

function isEitherDirection(text: string): boolean | undefined {
  if (/^forward$/i.test(text)) return false;
  return ANYTHING.test(text) || /^(either|both)$/i.test(text) ? true : undefined;
}

function protocolSpan(text: string): Span<number> | undefined {
  const named = Object.entries(Protocol).find(([name]) => name === text.toLowerCase() && /^\D/.test(name));
  return numberSpan(named ? `${named[1]}` : text, 255);
}

/** Reads the cells of one rule, and words what is wrong with any. */
class RuleCells {
  constructor(
    private readonly cells: Partial<Record<Column, string>>,
    private readonly place: string,
  ) {}

  one<Value>(column: Column, read: Reader<Value>, form: string, text = this.cells[column] ?? ""): Value {
    const value = read(text);
    if (value === undefined) throw new InputError(`${this.place}: ${column} is "${text}"; write it like ${form}`);
    return value;
  }

  list<Value>(column: Column, read: Reader<Value>, form: string): Value[] {
    const text = this.cells[column] ?? "";
    const items = ANYTHING.test(text) ? [] : text.replace(/\s?[-–]\s?/g, "-").split(/[\s,;|]+/);
    return items.map((item) => this.one(column, read, form, item));
  }

  time(column: Column): Span<number> {
    const text = this.cells[column] ?? "";
    if (ANYTHING.test(text)) return [-Infinity, Infinity];
    const why = hasAmbiguousDate(text) ? ", since its day and month could be either way round" : "";
    return this.one(column, timeSpan, `2017-07-07 15:56:00-03:00 (UTC if no offset)${why}`);
  }
}

function parseRule(texts: Partial<Record<Column, string>>, place: string): LabelRule {
  // A stray line of text would otherwise label every remaining row.
  if (!COLUMNS.some((column) => column !== "label" && texts[column])) {
    throw new InputError(`${place} has a label but no condition; remove it, or write * in a cell to match every row`);
  }
  const cells = new RuleCells(texts, place);
  const time: Span<number> = [cells.time("start")[0], cells.time("end")[1]];
  if (time[0] > time[1]) throw new InputError(`${place}: end is before start; write times on the 24-hour clock`);
  return {
    label: cells.one("label", (text) => text || undefined, "DDoS"),
    place,
    sources: cells.list("src_ip", addressSpan, ADDRESS_FORMS),
    destinations: cells.list("dst_ip", addressSpan, ADDRESS_FORMS),
    sourcePorts: cells.list("src_port", portSpan, PORT_FORMS),
    destinationPorts: cells.list("dst_port", portSpan, PORT_FORMS),
    protocols: cells.list("protocol", protocolSpan, "tcp, udp, icmp or 47"),
    time,
    eitherDirection: cells.one("direction", isEitherDirection, "either or forward"),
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
      const cells = record.map((cell) => cell.replaceAll("\u00a0", " ").trim());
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
