import { InputError } from "../../core/errors.ts";
import { Allocator } from "../../wasm/allocator.ts";
import { loadKernel } from "../../wasm/load.ts";
import type { NeuralKernels } from "./kernels.ts";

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

/** Plans a network's memory, and what parts of it hold at the start. Too large a plan is refused before it is finished. */
export class Arena {
  private readonly space = new Allocator();
  private readonly constants: [address: number, values: Float32Array | Int32Array][] = [];

  /** The address of `count` four-byte values, which start at 0. */
  allocate(count: number): number {
    const address = this.space.take(4 * count);
    if (this.space.fits) return address;
    throw new InputError("the network and its rows need over 4 GiB; use fewer rows, smaller layers or a smaller batch");
  }

  constant(values: Float32Array | Int32Array): number {
    const address = this.allocate(values.length);
    this.constants.push([address, values]);
    return address;
  }

  createMachine(): Machine {
    const machine = attachMachine(this.space.createMemory("the network"));
    for (const [address, values] of this.constants) {
      (values instanceof Float32Array ? machine.floats : machine.integers).set(values, address / 4);
    }
    return machine;
  }
}
