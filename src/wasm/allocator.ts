import { InputError } from "../core/errors.ts";

export const PAGE_BYTES = 2 ** 16;
/** WebAssembly ends at 4 GiB. */
const MEMORY_LIMIT = 2 ** 32 - PAGE_BYTES;
export const CACHE_LINE = 64;

/** Hands out the addresses of a kernel memory, which is made once they are all known. */
export class Allocator {
  /** Address 0 is kept back, so it can mean "none". */
  private used = CACHE_LINE;

  get fits(): boolean {
    return this.used <= MEMORY_LIMIT;
  }

  take(bytes: number): number {
    const start = this.used;
    this.used += Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
    return start;
  }

  /** Calls `takeOne` once, and then up to `count` times in all while there is room. */
  takeUpTo<Part>(count: number, takeOne: () => Part): Part[] {
    const start = this.used;
    const parts = [takeOne()];
    const bytes = this.used - start;
    while (parts.length < count && this.used + bytes <= MEMORY_LIMIT) parts.push(takeOne());
    return parts;
  }

  /** Threads can share it. `purpose` begins the message if too much was taken, as in "boosting 9 rows". */
  createMemory(purpose: string): WebAssembly.Memory {
    const pages = Math.ceil(this.used / PAGE_BYTES);
    if (this.fits) return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    const size = (this.used / 2 ** 30).toFixed(1);
    throw new InputError(`${purpose} needs ${size} GiB, and the limit is 4; use fewer rows or features`);
  }
}
