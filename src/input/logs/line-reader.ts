import { InputError } from "../../core/errors.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import type { Cells } from "./cells.ts";
import { JSON_FORMATS, TABLE_FORMATS, TEXT_FORMATS } from "./formats/list.ts";
import type { Line } from "./line.ts";
import type { JsonReader } from "./log-format.ts";
import { type EntryReader, type JsonFormat, type LogFormat, placesIn, type TableFormat } from "./log-format.ts";
import { parseMembers } from "./members.ts";
import { SeparatedCells } from "./separated-cells.ts";

const [ZERO, NINE, BRACE] = Buffer.from("09{");
const SEPARATORS = ["\t", ",", ";", "|"];
const ZEEK_HEADER = /^#fields./;
const MAY_BE_HEADER = /id.orig_h|srcaddr/i;
/** A crash leaves NULs where the last lines were not yet on disk, and the next line follows them. */
const LEADING_SPACE = /^(?:\xef\xbb\xbf)?[ \t\0]*/;
const LONGEST_TEXT_LINE = 1 << 17;
const CLOCK = /\d:\d\d:\d\d/;
const ADDRESS = /\d\.\d{1,3}\.\d{1,3}\.\d|::/;

interface Table {
  readonly format: TableFormat;
  readonly cells: SeparatedCells;
  /** Absent if nothing that it gives is wanted. */
  readonly read?: EntryReader<Cells>;
}

/**
 * Hands each line of one log to its format. Each header or line says what it is, so logs that were joined, and a file
 * that is still empty, need nothing special.
 */
export class LineReader {
  readonly formats = new Set<LogFormat>();
  isForeign = false;
  /** For the line last read. */
  advice = "";
  private table?: Table;
  /** The rows that follow are of a Zeek log that Weir has no use for. */
  private inForeignTable = false;
  private readonly jsonReaders = new Map<JsonFormat, JsonReader>();
  private readonly textReaders = TEXT_FORMATS.map((format) => ({ format, read: format.open() }));

  /** `place` names the line in hand. */
  constructor(
    private readonly outlet: RecordOutlet,
    private readonly place: () => string,
  ) {}

  /** Whether the line could be understood; undefined for one that is no entry, such as a header. */
  read(line: Line): boolean | undefined {
    const { bytes, start, end } = line;
    const first = line.byte(start);
    // Nearly every entry starts with its time or an address, and need not become a string.
    if (first >= ZERO && first <= NINE) return this.table ? this.readRow(this.table, line) : this.readText(line);
    if (first === BRACE) return this.readJson(bytes.toString("utf8", start, end));
    const whole = line.text();
    const text = whole.replace(LEADING_SPACE, "");
    if (text[0] === "{") return this.readJson(bytes.toString("utf8", end - text.length, end));
    if (text[0] === "#") return this.readComment(text);
    // `ra` repeats its header among the rows, and so do joined files. Like an empty row, it has no digits.
    // Only a first header may have some, or a client's host name could pass its request off as one.
    if (!/\d/.test(text) || (this.formats.size === 0 && /^\D*(?:id.orig_h|srcaddr)/i.test(text)))
      return void this.readHeader(whole);
    return this.table ? this.readRow(this.table, line) : this.readText(line.set(bytes, end - text.length, end));
  }

  end(): void {
    for (const reader of this.jsonReaders.values()) reader.end?.();
  }

  private readComment(line: string): undefined {
    if (!ZEEK_HEADER.test(line)) return;
    this.table = undefined;
    this.readHeader(line.replace(ZEEK_HEADER, ""));
    this.inForeignTable = !this.table;
    this.isForeign ||= this.inForeignTable;
  }

  private readHeader(line: string): void {
    if (!MAY_BE_HEADER.test(line)) return;
    for (const separator of SEPARATORS) {
      for (const format of TABLE_FORMATS) {
        const places = placesIn(line.split(separator), format);
        if (format.telltale.some((column) => places[column] < 0)) continue;
        const absent = format.required.filter((column) => places[column] < 0).join(", ");
        if (absent) throw new InputError(`${this.place()}: the log has no ${absent}; ${format.advice}`);
        const cells = new SeparatedCells(separator.charCodeAt(0), 1 + Math.max(...Object.values(places)));
        this.table = { format, cells, read: this.meet(format) ? format.reader(places) : undefined };
        return;
      }
    }
  }

  private readRow({ format, cells, read }: Table, line: Line): boolean {
    const { outlet } = this;
    if (!read) return outlet.passOver();
    const isWhole = cells.cut(line);
    if (isWhole ? read(cells, outlet) : outlet.reject()) return true;
    const rule = isWhole
      ? "times must start with the year, addresses and protocols be valid, and ports and counts be plain numbers"
      : "each row needs the header's columns and separator";
    this.advice = `${rule}: ${format.advice}`;
    return false;
  }

  private readJson(line: string): boolean {
    const { outlet, jsonReaders } = this;
    const entry = parseMembers(line);
    this.advice = "each line must be one whole JSON object";
    if (!entry) return outlet.reject();
    const format = JSON_FORMATS.find(({ claims }) => claims(entry));
    this.isForeign ||= !format && "ts" in entry;
    if (!format || !this.meet(format)) return outlet.passOver();
    const reader = jsonReaders.get(format) ?? format.open(outlet);
    jsonReaders.set(format, reader);
    this.advice = format.advice;
    return reader.read(entry, outlet);
  }

  /** Text before the first entry may be a title, unless it has an entry's time and address. */
  private readText(line: Line): boolean | undefined {
    const { outlet, textReaders } = this;
    for (const { format, read } of line.end - line.start <= LONGEST_TEXT_LINE ? textReaders : []) {
      const understood = read(line, outlet);
      if (understood === undefined) continue;
      this.formats.add(format);
      this.advice = format.advice;
      return understood;
    }
    if (this.inForeignTable) return outlet.passOver();
    if (textReaders.some(({ format }) => this.formats.has(format))) return outlet.reject();
    const text = line.text();
    this.advice = "each line must be one whole entry, as its program wrote it";
    return CLOCK.test(text) && ADDRESS.test(text) ? outlet.reject() : undefined;
  }

  /** Notes the format, and gives whether its entries are wanted. */
  private meet(format: LogFormat): boolean {
    this.formats.add(format);
    return format.gives.some((content) => this.outlet.wants(content));
  }
}
