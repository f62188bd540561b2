import { addressSpaceLimit } from "../../core/memory-limit.ts";
import { PAGE_BYTES } from "../../wasm/allocator.ts";
import { loadKernel } from "../../wasm/load.ts";

type Address = number;

/** The functions of `assembly/parquet.ts`. Each may read and write a little past its arrays. */
interface Functions {
  /**
   * Writes 16 doubles, one for each field by its number: an integer or flag, the address of any other value, or NaN.
   * Returns where the struct ends, or 0 unless it is whole.
   */
  readStruct(at: Address, end: Address, fields: Address): Address;
  /** Writes the list's size as a double. Returns where its items start, or 0 if there is no room for them. */
  openList(at: Address, end: Address, size: Address): Address;
  /** Writes `count` values of `width` bits. Returns how many are `highest`, or a fault below 0. */
  decodeRuns(bytes: Address, length: number, width: number, count: number, highest: number, out: Address): number;
  /** These three write doubles. `size` is the bytes of a value, and times become seconds. */
  widenIntegers(values: Address, count: number, size: number, out: Address): void;
  widenFloats(values: Address, count: number, size: number, out: Address): void;
  widenTimes(values: Address, count: number, ticksPerMillisecond: number, out: Address): void;
  /** Copies texts end to end, without the length before each. Returns 0 if there are fewer. */
  packTexts(bytes: Address, length: number, count: number, out: Address, bounds: Address): 0 | 1;
  /** From doubles to floats. */
  narrow(values: Address, count: number, out: Address): void;
  /** Turns levels of 0 into -1, and those of 1 into the next of `places`, or if that is 0, into a count of them. */
  placeAmongGaps(levels: Address, rows: number, places: Address): void;
  /** These two pick values of 32 and of 64 bits. A place of -1 takes the one before `values`. */
  gatherWords(values: Address, places: Address, rows: number, out: Address): void;
  gatherDoubles(values: Address, places: Address, rows: number, out: Address): void;
}

/** What the memory holds, one of each at a time. */
type Use =
  | "fields"
  | "stored"
  | "page"
  | "repetitions"
  | "definitions"
  | "places"
  | "dictionary"
  | "values"
  | "bounds"
  | "held"
  | "rows";

export interface ArrayType<Values> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBufferLike, start: number, length: number): Values;
}

/** Kept free on each side of an array. */
const MARGIN = 32;
/** Pages that are never written cost nothing. */
const LEAST_BYTES = 2 ** 21;
const MAX_PAGES = 2 ** 16;
const SHARE_OF_ADDRESS_SPACE = 1 / 8;

/** Shared memory reserves its maximum at once. If `ulimit -v` forbids that, Node makes one that cannot grow. */
function mostPages(): number {
  const bytes = 1024 * (addressSpaceLimit() ?? Number.POSITIVE_INFINITY) * SHARE_OF_ADDRESS_SPACE;
  return Math.min(MAX_PAGES, Math.floor(bytes / PAGE_BYTES));
}

/** The kernel with a memory of its own, in which a file's pages stay from the disk to the column. */
export class ParquetKernel {
  private readonly memory = new WebAssembly.Memory({ initial: 1, maximum: mostPages(), shared: true });
  readonly functions = loadKernel<Functions>("parquet", this.memory);
  /** Shared memory stays in place as it grows, so earlier views remain valid. */
  buffer = this.memory.buffer;
  private readonly regions = new Map<Use, { start: Address; bytes: number }>();

  /** An array that is valid until the next for the same use. Its `byteOffset` is its address. */
  room<Values>(use: Use, Type: ArrayType<Values>, length: number): Values {
    const bytes = length * Type.BYTES_PER_ELEMENT;
    let region = this.regions.get(use);
    if (!region || region.bytes < bytes) {
      const pages = Math.ceil((Math.max(bytes, LEAST_BYTES, 1.5 * (region?.bytes ?? 0)) + 2 * MARGIN) / PAGE_BYTES);
      region = { start: this.memory.grow(pages) * PAGE_BYTES + MARGIN, bytes: pages * PAGE_BYTES - 2 * MARGIN };
      this.regions.set(use, region);
      this.buffer = this.memory.buffer;
    }
    return new Type(this.buffer, region.start, length);
  }
}

let current: ParquetKernel | undefined;

/** This thread's. All reads share it, so none may keep anything there while it waits. */
export function parquetKernel(): ParquetKernel {
  current ??= new ParquetKernel();
  return current;
}
