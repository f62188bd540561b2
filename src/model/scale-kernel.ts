import { type Scratch, scratchMemory } from "../wasm/scratch.ts";

type Address = number;

/** The functions of `assembly/scale.ts`. Each takes a run of one column's values. */
export interface ScaleKernel {
  /** Adds the values that are not missing to six doubles, which `quantity-scale.ts` describes. */
  measure(values: Address, count: number, logarithm: boolean, doubles: Address, totals: Address): void;
  /** Writes a float in each row, and perhaps in one more. */
  scale(
    values: Address,
    count: number,
    logarithm: boolean,
    doubles: Address,
    centre: number,
    factor: number,
    fill: number,
    limit: number,
    out: Address,
    rowBytes: number,
  ): void;
  /** Writes a float in each row for each of `slots` codes, which are doubles: 1 where the value is that code. */
  oneHot(values: Address, count: number, codes: Address, slots: number, out: Address, rowBytes: number): void;
}

export const RUN_ROWS = 2048;
/** There is room for one more value, and for twice as many doubles and a few more. */
export const [VALUES, DOUBLES, RESULTS] = [0, 8 * RUN_ROWS, 32 * RUN_ROWS];

export function scaleKernel(resultBytes: number): { scratch: Scratch; kernel: ScaleKernel } {
  const scratch = scratchMemory(RESULTS + resultBytes);
  return { scratch, kernel: scratch.kernel("scale") };
}
