import { Allocator } from "../../wasm/allocator.ts";
import { loadKernel } from "../../wasm/load.ts";
import type { ByteSearch } from "./line-splitter.ts";

/** See `src/wasm/assembly/lines`. All places are addresses in the kernel's memory. */
interface LineKernel {
  findEither(one: number, other: number, from: number, to: number): number;
  cutCells(start: number, end: number, separator: number, width: number, starts: number): number;
  numberIn(start: number, end: number): number;
  ipv4In(start: number, end: number, out: number): number;
  lookUp(table: number, stride: number, shift: number, from: number, to: number): number;
}

export const MOST_STAGED_BYTES = 1 << 23;
/** Logs that are merged may take turns at every line, and each turn copies this much. */
const STEP_BYTES = 1 << 13;
/** The kernel reads and writes this far past what it is given. */
const SPARE_BYTES = 512;
const TABLE_BYTES = 1 << 24;
const NO_BYTES: Buffer = Buffer.alloc(0);

// Pages that are never written cost nothing.
const space = new Allocator();
export const RESULT_AT = space.take(4);
export const CELL_STARTS_AT = space.take(4 * MOST_STAGED_BYTES + SPARE_BYTES);
const TEXT_AT = space.take(MOST_STAGED_BYTES + SPARE_BYTES);
let nextTable = space.take(TABLE_BYTES);
const tablesEnd = nextTable + TABLE_BYTES;
const memory = space.createMemory("reading logs");
const memoryBytes = Buffer.from(memory.buffer);
export const memoryWords = new Int32Array(memory.buffer);
export const { findEither, cutCells, numberIn, ipv4In, lookUp } = loadKernel<LineKernel>("lines", memory);

/** The address of zeroed room that is never given back. */
export function reserveTable(bytes: number): number {
  if (nextTable + bytes > tablesEnd) throw new RangeError("the tables of the line kernel need more room");
  nextTable += bytes;
  return nextTable - bytes;
}

/** The stretch of a chunk that the kernel has a copy of. Each memory reserves gigabytes of addresses, so logs share one. */
class StagedText implements ByteSearch {
  private bytes = NO_BYTES;
  private from = 0;
  private to = 0;
  private mostCopied = 0;

  /** Gives what turns a place in `bytes` into an address, until another stretch is held or the caller awaits. */
  hold(bytes: Buffer, from: number, to: number): number {
    if (bytes !== this.bytes || from < this.from || to > this.to) this.copy(bytes, from, to);
    return TEXT_AT - this.from;
  }

  /** As `bytes.indexOf`, whose call costs more than searching a short line. */
  indexOf(bytes: Buffer, code: number, from: number): number {
    const shift = this.hold(bytes, from, from);
    const found = findEither(code, code, from + shift, this.to + shift) - shift;
    return found < this.to ? found : bytes.indexOf(code, found);
  }

  private clear(): void {
    memoryBytes.fill(0, TEXT_AT, TEXT_AT + this.mostCopied);
    this.mostCopied = 0;
    this.bytes = NO_BYTES;
    this.from = this.to = 0;
  }

  private copy(bytes: Buffer, from: number, to: number): void {
    // Nothing is masked yet, and a run may fail or be aborted in the middle of a chunk.
    if (this.bytes === NO_BYTES) queueMicrotask(() => this.clear());
    this.bytes = bytes;
    this.from = from;
    this.to = Math.min(bytes.length, Math.max(to, from + STEP_BYTES));
    const length = this.to - from;
    this.mostCopied = Math.max(this.mostCopied, length);
    // Into shared memory, `copy` and `set` go byte by byte.
    if (length > 0) memoryBytes.fill(bytes.subarray(from, this.to), TEXT_AT, TEXT_AT + length);
  }
}

export const staged = new StagedText();
