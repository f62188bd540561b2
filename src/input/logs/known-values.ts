import type { Line } from "./line.ts";
import { lookUp, reserveTable } from "./staged-text.ts";

const VECTOR_BYTES = 16;
const NOT_KEPT = -1;

/**
 * Remembers what stretches of lines stand for. Logs repeat their values, and making a string costs more than all else
 * in a line. A stretch gets a place only when it comes again, so those that never do displace nothing and are not kept.
 */
export class KnownValues<Value> {
  private readonly table: number;
  private readonly stride: number;
  private readonly shift: number;
  private readonly values: Value[];
  private readonly empty: Value;

  /** `places` is a power of two. The table lasts as long as its thread. */
  constructor(
    places: number,
    private readonly longest: number,
    private readonly convert: (text: string) => Value,
    private readonly encoding: BufferEncoding = "latin1",
  ) {
    this.stride = VECTOR_BYTES * (2 + Math.floor(longest / VECTOR_BYTES));
    this.table = reserveTable(places * this.stride);
    this.shift = Math.clz32(places - 1);
    this.empty = convert("");
    this.values = new Array<Value>(places).fill(this.empty);
  }

  of(line: Line, from: number, to: number): Value {
    if (from === to) return this.empty;
    const fits = to - from <= this.longest;
    const place = fits ? lookUp(this.table, this.stride, this.shift, from + line.shift, to + line.shift) : NOT_KEPT;
    if (place >= 0) return this.values[place];
    const value = this.convert(line.bytes.toString(this.encoding, from, to));
    if (place !== NOT_KEPT) this.values[-2 - place] = value;
    return value;
  }
}
