import { InputError } from "../../core/errors.ts";
import { formatCount } from "../../core/format-count.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { RecordOutlet } from "../records/record-outlet.ts";
import { ARGUS_ADVICE } from "../records/unread-formats.ts";
import { ARGUS } from "./argus.ts";
import { NamedCells } from "./cells.ts";
import { LineSplitter } from "./line-splitter.ts";
import { type EntryReader, type LogFormat, placesIn } from "./log-format.ts";
import { SeparatedCells } from "./separated-cells.ts";
import { readEveEvent } from "./suricata.ts";
import { ZEEK } from "./zeek.ts";

const [ZERO, NINE] = Buffer.from("09");
const SEPARATORS = ["\t", ",", ";", "|"];
const ZEEK_HEADER = /^#fields./;
const TELLTALE = /conn_state|srcaddr/i;
const FORMATS: readonly LogFormat[] = [ZEEK, ARGUS];
const ADVICE: Record<string, string> = {
  Zeek: "use conn.log as Zeek writes it",
  Argus: ARGUS_ADVICE,
};

interface Layout<Cells> {
  readonly format: LogFormat;
  readonly cells: Cells;
  readonly read: EntryReader;
}

function parseObject(line: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/**
 * Takes a Zeek, Suricata or Argus log in chunks of any size. Each header or JSON line says what it is, so logs that
 * were joined, and a file that is still empty, need nothing special.
 */
export class LogParser {
  /** Whether a header or an entry of a flow log has been met. */
  recognised = false;
  lines = 0;
  private readonly splitter = new LineSplitter((bytes, start, end) => this.readLine(bytes, start, end));
  private understood = 0;
  private faults = 0;
  private firstFault = 0;
  private firstFaultIsSyntax = false;
  private table?: Layout<SeparatedCells>;
  private zeekJson?: Layout<NamedCells>;

  constructor(
    private readonly name: string,
    private readonly outlet: RecordOutlet,
  ) {}

  push(chunk: Uint8Array): void {
    this.splitter.push(chunk);
  }

  /** Reads a last line that has no line break. */
  endLine(): void {
    this.push(Buffer.from("\n"));
  }

  /** Which lines could not be read and what to do about it, if there are any. */
  describeFaults(): string | undefined {
    if (this.faults === 0) return undefined;
    const lines = `${formatCount(this.faults)} line${this.faults === 1 ? "" : "s"}`;
    const format = (this.table ?? this.zeekJson)?.format.name;
    const remedy =
      format && !this.firstFaultIsSyntax
        ? `times must start with the year, and ports and counts be plain numbers: ${ADVICE[format]}`
        : "each line must be one whole JSON object";
    return `${this.name}: ${lines} could not be read, first line ${this.firstFault}; ${remedy}`;
  }

  /** Tells of the lines that could not be read, and throws if they are most. */
  reportFaults({ onNotice }: RunOptions): void {
    const faults = this.describeFaults();
    if (!faults) return;
    if (this.faults > this.understood) throw new InputError(faults);
    onNotice?.(`${faults}. The results cover the rest.`);
  }

  private readLine(bytes: Buffer, start: number, end: number): void {
    const { table } = this;
    this.lines++;
    // Nearly every row starts with its time, and need not become a string.
    const startsWithDigit = start < end && bytes[start] >= ZERO && bytes[start] <= NINE;
    const isRow = (table && startsWithDigit) || !this.readOtherLine(bytes.toString("utf8", start, end));
    if (!isRow || !table) return;
    if (!table.cells.cut(bytes, start, end)) this.tally(this.outlet.reject());
    else {
      this.outlet.begin(table.format.name);
      this.tally(table.read(table.cells, this.outlet));
    }
  }

  /** Reads JSON, a comment or a header. False if the line is a row of the table after all. */
  private readOtherLine(untrimmed: string): boolean {
    const line = untrimmed.trimStart();
    if (line[0] === "{") this.tally(this.readJson(line));
    else if (line[0] === "#") {
      if (ZEEK_HEADER.test(line) && !this.readHeader(line.replace(ZEEK_HEADER, ""))) this.table = undefined;
    } else {
      // `ra` repeats its header among the rows, and so do joined files. Like an empty row, it has no digits.
      if (this.table && /\d/.test(line)) return false;
      this.readHeader(untrimmed);
    }
    return true;
  }

  private tally(understood: boolean): void {
    if (understood) this.understood++;
    else if (this.faults++ === 0) this.firstFault = this.lines;
  }

  private readHeader(line: string): boolean {
    if (!TELLTALE.test(line)) return false;
    for (const separator of SEPARATORS) {
      for (const format of FORMATS) {
        const places = this.match(line.split(separator), format);
        if (!places) continue;
        const cells = new SeparatedCells(separator.charCodeAt(0), 1 + Math.max(...Object.values(places)));
        this.table = { format, cells, read: format.reader(places) };
        return true;
      }
    }
    return false;
  }

  private match(header: readonly string[], format: LogFormat): Record<string, number> | undefined {
    const places = placesIn(header, format);
    if (format.telltale.some((column) => places[column] < 0)) return undefined;
    const absent = format.required.filter((column) => places[column] < 0).join(", ");
    if (absent) {
      throw new InputError(`${this.name}, line ${this.lines}: the log has no ${absent}; ${ADVICE[format.name]}`);
    }
    this.recognised = true;
    return places;
  }

  private readJson(line: string): boolean {
    const { outlet } = this;
    const entry = parseObject(line);
    if (this.faults === 0) this.firstFaultIsSyntax = !entry;
    if (!entry) return outlet.reject();
    if (typeof entry.event_type === "string" && !("conn_state" in entry)) {
      this.recognised = true;
      outlet.begin("Suricata");
      return readEveEvent(entry, outlet);
    }
    if (!("conn_state" in entry)) return outlet.passOver();
    this.zeekJson ??= zeekJsonLayout("id_orig_h" in entry ? "_" : ".");
    this.recognised = true;
    this.zeekJson.cells.entry = entry;
    outlet.begin("Zeek");
    return this.zeekJson.read(this.zeekJson.cells, outlet);
  }
}

/** Zeek leaves unset members out, so no one entry can serve as a header. */
function zeekJsonLayout(scopeSeparator: string): Layout<NamedCells> {
  const names = ZEEK.columns.map((column) => column.replace(".", scopeSeparator));
  const format: LogFormat = ZEEK;
  return { format, cells: new NamedCells(names), read: format.reader(placesIn(names, format)) };
}

/**
 * The time of the first record of the flow log that starts with `head`: 0 if it has none there, and undefined if it is
 * no flow log. Throws for one that lacks a column that is needed.
 */
export function firstLogTime(name: string, head: Uint8Array): number | undefined {
  let time: number | undefined;
  const outlet = new RecordOutlet(({ end }) => {
    time ??= end;
  });
  const parser = new LogParser(name, outlet);
  parser.push(head);
  parser.endLine();
  return parser.recognised ? (time ?? 0) : undefined;
}
