import { Allocator } from "./allocator.ts";
import { loadKernel } from "./load.ts";

const LEAST_BYTES = 2 ** 22;

/**
 * A memory for kernels that keep nothing from one job to the next. Each memory reserves gigabytes of addresses, so they
 * all share it, and what one wrote is valid only until another runs.
 */
export class Scratch {
  readonly bytes: Buffer;
  readonly words: Int32Array;
  readonly floats: Float32Array;
  readonly doubles: Float64Array;
  private readonly kernels = new Map<string, unknown>();

  constructor(private readonly memory: WebAssembly.Memory) {
    this.bytes = Buffer.from(memory.buffer);
    this.words = new Int32Array(memory.buffer);
    this.floats = new Float32Array(memory.buffer);
    this.doubles = new Float64Array(memory.buffer);
  }

  kernel<Functions>(name: string): Functions {
    if (!this.kernels.has(name)) this.kernels.set(name, loadKernel(name, this.memory));
    return this.kernels.get(name) as Functions;
  }
}

let current: Scratch | undefined;

/** This thread's, with at least `size` bytes. */
export function scratchMemory(size: number): Scratch {
  if (current && current.bytes.length >= size) return current;
  const space = new Allocator();
  // Pages that are never written cost nothing, so spare room is cheaper than another memory.
  space.take(Math.max(LEAST_BYTES, 2 * size));
  current = new Scratch(space.createMemory("this table"));
  return current;
}
