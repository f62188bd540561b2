import { InputError } from "../../core/errors.ts";
import type { Input } from "../../core/input.ts";
import { adviceOnPacked } from "../../core/packed-formats.ts";
import { parseNumber } from "../cells.ts";
import type { Body } from "./blocks.ts";
import { type Dialect, isBlank, type Records, splitRecords } from "./split.ts";

/** What the start of a delimited file shows. */
export interface Layout extends Body {
  /** The first records from `offset` on, without empty ones. */
  readonly sample: readonly string[][];
  /** Lines of text above the table. */
  readonly titles: number;
}

/** In order of preference: commas also appear inside the numbers of files that the first two delimit. */
const DELIMITERS = ["\t", ";", ",", "|"];
const HEAD_BYTES = 1 << 20;
const GUESS_LINES = 40;
export const SAMPLE_LINES = 50;
/** Weka writes CSV with values in single quotes, and backslashes inside them. */
const SINGLE_QUOTED = /(?:^|[,;\t|])'[^'\r\n]+'(?=[,;\t|\r]|$)/m;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

/** The start of a text file, and where each of its lines begins. */
export class Head {
  readonly newline: Dialect["newline"];
  private readonly starts: number[];

  private constructor(
    private readonly bytes: Buffer,
    private readonly whole: boolean,
  ) {
    this.newline = bytes.includes("\n") || !bytes.includes("\r") ? "\n" : "\r";
    this.starts = [BYTE_ORDER_MARK.equals(bytes.subarray(0, BYTE_ORDER_MARK.length)) ? BYTE_ORDER_MARK.length : 0];
  }

  static async of(input: Input): Promise<Head> {
    const bytes = (await input.peek(HEAD_BYTES)).subarray(0, HEAD_BYTES);
    const advice = adviceOnPacked(bytes);
    if (advice) throw new InputError(`${input.name} is not a table; ${advice}`);
    if (bytes.subarray(0, 512).includes(0)) {
      throw new InputError(
        `${input.name} is not UTF-8 text; save a spreadsheet or UTF-16 as "CSV UTF-8", or turn a capture into a table with weir flows`,
      );
    }
    return new Head(bytes, bytes.length < HEAD_BYTES);
  }

  /** Where a line begins, counting from 0; past the last whole line, where that one ends. */
  offset(line: number): number {
    while (this.starts.length <= line) {
      const end = this.bytes.indexOf(this.newline, this.starts.at(-1));
      if (end < 0) return this.whole ? this.bytes.length : this.starts[this.starts.length - 1];
      this.starts.push(end + 1);
    }
    return this.starts[line];
  }

  text(firstLine: number, lines: number): string {
    return this.bytes.toString("utf8", this.offset(firstLine), this.offset(firstLine + lines));
  }

  sample(firstLine: number, dialect: Dialect): string[][] {
    return splitRecords(this.text(firstLine, SAMPLE_LINES), dialect).records.filter((record) => !isBlank(record));
  }
}

function guessDialect(head: Head): { dialect: Dialect; width: number; split: Records } {
  const text = head.text(0, GUESS_LINES);
  const quoting = !text.includes('"') && SINGLE_QUOTED.test(text) ? { quote: "'", backslashes: true } : { quote: '"' };
  const plain = { delimiter: ",", ...quoting, newline: head.newline };
  let best: (ReturnType<typeof guessDialect> & { agreeing: number }) | undefined;
  for (const delimiter of DELIMITERS.filter((candidate) => text.includes(candidate))) {
    const dialect = { ...plain, delimiter };
    const split = splitRecords(text, dialect);
    const widths = split.records.flatMap((record) => (isBlank(record) ? [] : [record.length]));
    const count = (width: number): number => widths.filter((other) => other === width).length;
    const [width = 1] = [...new Set(widths)].sort((a, b) => count(b) - count(a) || b - a);
    if (width > 1 && count(width) > (best?.agreeing ?? 0)) best = { dialect, width, split, agreeing: count(width) };
  }
  return best ?? { dialect: plain, width: 1, split: splitRecords(text, plain) };
}

/** A title or comment fills few of the table's cells, and holds words. */
function isTitle(record: readonly string[], width: number): boolean {
  const filled = record.filter((cell) => cell !== "");
  if (record.length !== width) return record[0].startsWith("#") || filled.length <= Math.max(2, width / 2);
  return filled.length <= Math.min(2, width / 2) && record[0] !== "" && parseNumber(record[0]) === undefined;
}

/** Finds the delimiter and the first line of the table. */
export function findLayout(head: Head, name: string): Layout {
  const { dialect, width, split } = guessDialect(head);
  const { records, linesBefore } = split;
  const found = records.findIndex((record) => !isBlank(record) && (width === 1 || !isTitle(record, width)));
  const first = Math.max(0, found);
  const line = linesBefore(first);
  const titles = records.slice(0, first).filter((record) => !isBlank(record)).length;
  return { name, dialect, offset: head.offset(line), firstLine: line + 1, sample: head.sample(line, dialect), titles };
}
