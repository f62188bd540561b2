import { InputError } from "../../core/errors.ts";
import { countOf } from "../../core/format-count.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { SECOND } from "../../core/time.ts";
import { originOf } from "../records/flow-record.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import { Line } from "./line.ts";
import { LineReader } from "./line-reader.ts";
import { LineSplitter } from "./line-splitter.ts";
import type { LogFormat } from "./log-format.ts";
import { staged } from "./staged-text.ts";

/** A log reads this far past its turn, since what it gives is put in order anyway. */
const LEAD = SECOND;
/** One wrong time must not hold a log back, so it has come as far as the earliest of its last few entries. */
const RECENT_ENTRIES = 4;

/** Takes a log of any format in chunks of any size, and keeps count of the lines that it cannot read. */
export class LogParser {
  lines = 0;
  nextTime = Number.NEGATIVE_INFINITY;
  private readonly line = new Line();
  private readonly splitter = new LineSplitter(
    (bytes, start, end) => this.readLine(this.line.set(bytes, start, end)),
    staged,
  );
  private readonly reader: LineReader;
  private readonly recent = new Float64Array(RECENT_ENTRIES).fill(Number.NEGATIVE_INFINITY);
  private readonly origin: number;
  private timed = 0;
  private understood = 0;
  private faults = 0;
  private firstFault = "";

  constructor(
    private readonly name: string,
    private readonly outlet: RecordOutlet,
    private readonly options: RunOptions = {},
  ) {
    this.origin = originOf(name);
    this.reader = new LineReader(outlet, () => `${name}, line ${this.lines}`);
  }

  /** Those whose header or entries have been met. */
  get formats(): ReadonlySet<LogFormat> {
    return this.reader.formats;
  }

  /** It has a header of a Zeek log that tells of nothing that Weir uses. */
  get isForeign(): boolean {
    return this.reader.isForeign;
  }

  load(chunk: Uint8Array): void {
    this.splitter.load(chunk);
  }

  readUntil(time: number): boolean {
    while (this.nextTime <= time + LEAD) if (!this.splitter.next()) return false;
    return true;
  }

  push(chunk: Uint8Array): void {
    this.load(chunk);
    this.readUntil(Number.POSITIVE_INFINITY);
  }

  /** Reads a last line that has no line break. */
  endLine(): void {
    this.splitter.endLine();
  }

  /** Tells of the lines that could not be read, and throws if they are most. */
  end(fault?: string): void {
    const { onNotice } = this.options;
    if (fault) {
      this.outlet.counts.malformedRecords++;
      onNotice?.(`${this.name} is cut off or damaged (${fault}); the results cover the lines before that.`);
    } else this.endLine();
    this.reader.end();
    const faults = this.describeFaults();
    if (!faults) return;
    if (this.faults > this.understood) throw new InputError(faults);
    onNotice?.(`${faults}. The results cover the rest.`);
  }

  /** Which lines could not be read and what to do about it, if there are any. */
  describeFaults(): string | undefined {
    if (this.faults === 0) return undefined;
    return `${this.name}: ${countOf(this.faults, "line")} could not be read, first ${this.firstFault}`;
  }

  private readLine(line: Line): void {
    const { outlet, recent } = this;
    const { entries } = outlet;
    this.lines++;
    outlet.record.origin = this.origin;
    const understood = this.reader.read(line);
    if (understood) this.understood++;
    else if (understood === false && this.faults++ === 0) this.firstFault = `line ${this.lines}; ${this.reader.advice}`;
    if (outlet.entries === entries) return;
    recent[this.timed++ % RECENT_ENTRIES] = outlet.lastTime;
    this.nextTime = Math.min(recent[0], recent[1], recent[2], recent[3]);
  }
}
