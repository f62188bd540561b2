import { InputError } from "../../core/errors.ts";
import { createKernelMemory, loadKernel } from "../../kernels/load.ts";
import type { NeuralKernels } from "./kernels.ts";

const CACHE_LINE = 64;
const MEMORY_LIMIT = 2 ** 32 - 2 ** 16;

/** Kernels and the memory that they work on. The views are indexed by address / 4. */
export interface Machine {
  readonly memory: WebAssembly.Memory;
  readonly kernels: NeuralKernels;
  readonly floats: Float32Array;
  readonly integers: Int32Array;
}

export function attachMachine(memory: WebAssembly.Memory): Machine {
  const kernels = loadKernel<NeuralKernels>("neural", memory);
  return { memory, kernels, floats: new Float32Array(memory.buffer), integers: new Int32Array(memory.buffer) };
}

/** Hands out addresses before any memory exists, so that it is allocated once and at its final size. */
export class Arena {
  /** Address 0 means "none" to the kernels. */
  private end = CACHE_LINE;
  private readonly constants: [address: number, values: Float32Array | Int32Array][] = [];

  /** The address of `count` four-byte values, which start at 0. */
  allocate(count: number): number {
    const address = this.end;
    this.end += Math.ceil((count * 4) / CACHE_LINE) * CACHE_LINE;
    if (this.end <= MEMORY_LIMIT) return address;
    throw new InputError("the network and its rows need over 4 GiB; use fewer rows, smaller layers or a smaller batch");
  }

  constant(values: Float32Array | Int32Array): number {
    const address = this.allocate(values.length);
    this.constants.push([address, values]);
    return address;
  }

  createMachine(): Machine {
    const machine = attachMachine(createKernelMemory(this.end));
    for (const [address, values] of this.constants) {
      (values instanceof Float32Array ? machine.floats : machine.integers).set(values, address / 4);
    }
    return machine;
  }
}
