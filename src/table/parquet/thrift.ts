import type { ParquetKernel } from "./kernel.ts";

const FIELDS = 16;

/** Reads the metadata in some of the kernel's bytes, passing over all that is not asked for. */
export class ThriftReader {
  /** Of the last struct, by their numbers: an integer, a flag as 0 or 1, the address of any other value, or NaN. */
  readonly fields: Float64Array;
  private readonly end: number;

  constructor(
    private readonly kernel: ParquetKernel,
    bytes: Uint8Array,
  ) {
    this.fields = kernel.room("fields", Float64Array, FIELDS);
    this.end = bytes.byteOffset + bytes.length;
  }

  /** Fills `fields`, and returns where the struct ends. Everything in it is then known to be as long as it claims. */
  struct(at: number): number {
    return this.checked(at, this.kernel.functions.readStruct(at, this.end, this.fields.byteOffset));
  }

  /** Calls `read` with `fields` filled for each struct of a list. */
  list<Item>(at: number, read: () => Item): { items: Item[]; end: number } {
    let end = this.checked(at, this.kernel.functions.openList(at, this.end, this.fields.byteOffset));
    const items: Item[] = [];
    for (const size = this.fields[0]; items.length < size; items.push(read())) end = this.struct(end);
    return { items, end };
  }

  private checked(at: number, end: number): number {
    if (!(at > 0)) throw new Error("its metadata lacks a part");
    if (end === 0) throw new Error("its metadata claims more than it holds");
    return end >>> 0;
  }
}
