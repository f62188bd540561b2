import { InputError } from "../../core/errors.ts";
import { parseNumber } from "../cells.ts";
import { countLines } from "../csv/split.ts";
import { isTooSparse } from "../limits.ts";
import { CLOSE, OPEN, type Token, tokensOf } from "./tokens.ts";

/** Lines with none of this are CSV already. */
const SYNTAX = /[\0-\t\v- '"{}%]|^[,\n]|,[,\n]/m;
const PART_CHARACTERS = 1 << 20;

const csvValue = (value: string): string =>
  value.trim() === "" ? "?" : /[",]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;

/** Rewrites the rows of an ARFF file, dense or sparse, as CSV. */
export class ArffRows {
  /** By row, for the rows that have one. */
  readonly weights = new Map<number, number>();
  private rows = 0;
  private written = 0;
  private line = 0;

  /** `defaults` holds what each attribute is where a sparse row leaves it out. */
  constructor(
    private readonly name: string,
    private readonly defaults: readonly string[],
  ) {}

  *rewrite(lines: string, firstLine: number): Generator<string> {
    if (!SYNTAX.test(lines)) {
      const count = countLines(lines, "\n");
      this.rows += count;
      this.written += count * this.defaults.length;
      return yield lines;
    }
    let csv = "";
    for (const [at, line] of lines.split("\n").slice(0, -1).entries()) {
      this.line = firstLine + at;
      csv += `${this.values(tokensOf(line)).map(csvValue)}\n`;
      if (csv.length < PART_CHARACTERS) continue;
      yield csv;
      csv = "";
    }
    yield csv;
  }

  private values(tokens: Token[]): string[] {
    if (tokens.length === 0) return [];
    if (tokens.length > 3 && tokens.at(-3) === OPEN && tokens.at(-1) === CLOSE) this.weigh(tokens.splice(-3)[1]);
    const sparse = tokens[0] === OPEN && tokens.at(-1) === CLOSE;
    const words = sparse ? tokens.slice(1, -1) : tokens;
    if (!words.every((word) => typeof word === "string")) throw this.fault("a brace is out of place; put it in quotes");
    this.written += words.length;
    if (isTooSparse(++this.rows * this.defaults.length, this.written)) {
      throw this.fault("the rows are too sparse to hold as a table; remove the attributes that hardly occur");
    }
    return sparse ? this.filledIn(words) : words;
  }

  private filledIn(pairs: readonly string[]): string[] {
    const values = [...this.defaults];
    for (let at = 0; at < pairs.length; at += 2) {
      const index = Number(pairs[at]);
      if (values[index] === undefined || at + 1 === pairs.length) {
        throw this.fault(`a sparse row needs pairs of an index below ${values.length} and a value`);
      }
      values[index] = pairs[at + 1];
    }
    return values;
  }

  private weigh(token: Token): void {
    const weight = typeof token === "string" ? parseNumber(token) : undefined;
    if (weight === undefined || !(weight >= 0 && weight <= 1e15)) throw this.fault("a weight must be from 0 to 1e15");
    if (weight !== 1) this.weights.set(this.rows, weight);
  }

  private fault(fault: string): InputError {
    return new InputError(`${this.name}, line ${this.line}: ${fault}`);
  }
}
