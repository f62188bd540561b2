import type { Arena, Machine } from "./arena.ts";

/** The kernels work on this many rows at a time, so a tape's lanes are a multiple of it. */
export const LANE_BLOCK = 16;

/**
 * One row's values at some point of a network. Each element is stored as `lanes` floats, one for each row of the
 * batch, so every operation runs on whole SIMD vectors whatever the sizes of the layers.
 */
export interface Tensor {
  readonly address: number;
  readonly shape: readonly number[];
  readonly size: number;
  /** Nothing learned flows into it, so it needs no gradient. */
  readonly constant: boolean;
}

/** Learned numbers. Unlike a tensor they have no lanes, as all rows share them. */
export interface Weights {
  readonly address: number;
  readonly size: number;
  /** They start uniformly within `spread` of `centre`. */
  readonly centre: number;
  readonly spread: number;
}

export type Step = (machine: Machine) => void;

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

export function runSteps(steps: readonly Step[], machine: Machine): void {
  for (let step = 0; step < steps.length; step++) steps[step](machine);
}

/** Records a network's operations once. Replaying `forward`, and a `Gradients` made from it, allocates nothing. */
export class Tape {
  readonly forward: Step[] = [];
  readonly weights: Weights[] = [];
  /** The weights lie end to end from `weightsAt`, in the order of their creation. */
  weightCount = 0;
  /** Elements of all tensors: with `weightCount`, a measure of the work that one row takes. */
  elementCount = 0;
  private readonly derivations: ((gradients: Gradients) => void)[] = [];

  constructor(
    readonly arena: Arena,
    readonly lanes: number,
    readonly weightsAt: number,
  ) {}

  /** Room for the result of an operation on `operands`. With none, it is a constant that starts at 0. */
  tensor(shape: readonly number[], ...operands: (Tensor | Weights)[]): Tensor {
    const size = sizeOf(shape);
    const constant = operands.every((operand) => "constant" in operand && operand.constant);
    this.elementCount += size;
    return { address: this.arena.allocate(size * this.lanes), shape, size, constant };
  }

  filled(shape: readonly number[], value: number): Tensor {
    const size = sizeOf(shape);
    return {
      address: this.arena.constant(new Float32Array(size * this.lanes).fill(value)),
      shape,
      size,
      constant: true,
    };
  }

  learned(size: number, spread: number, centre = 0): Weights {
    const weights = { address: this.weightsAt + 4 * this.weightCount, size, centre, spread };
    this.weights.push(weights);
    this.weightCount += size;
    return weights;
  }

  /** `derive` runs only if gradients are planned. It is given the address of `out`'s gradient. */
  record(out: Tensor, forward: Step, derive: (gradients: Gradients, dOut: number) => void): Tensor {
    this.forward.push(forward);
    if (!out.constant) this.derivations.push((gradients) => derive(gradients, gradients.of(out)));
    return out;
  }

  /** Plans the backward pass. The caller writes the gradient of `output` before each run of its steps. */
  differentiate(output: Tensor): Gradients {
    const gradients = new Gradients(this, output);
    for (const derive of this.derivations.toReversed()) derive(gradients);
    return gradients;
  }
}

export class Gradients {
  readonly steps: Step[] = [];
  /** Laid out as the weights are. */
  readonly weightsAt: number;
  readonly outputAt: number;
  private readonly addresses = new Map<number, number>();

  constructor(
    private readonly tape: Tape,
    output: Tensor,
  ) {
    this.weightsAt = tape.arena.allocate(tape.weightCount);
    this.outputAt = this.claim(output).at;
  }

  /** For a kernel that can either replace or add. The first to write replaces, which saves clearing. */
  claim(value: Tensor | Weights): { at: number; add: boolean } {
    const known = this.addresses.get(value.address);
    if (known !== undefined) return { at: known, add: true };
    const { arena, weightsAt } = this.tape;
    const at = "shape" in value ? arena.allocate(this.floatsIn(value)) : this.weightsAt + value.address - weightsAt;
    this.addresses.set(value.address, at);
    return { at, add: false };
  }

  /** The address of a gradient that the next step may read or add to. */
  of(value: Tensor | Weights): number {
    const { at, add } = this.claim(value);
    const count = this.floatsIn(value);
    if (!add) this.steps.push(({ kernels }) => kernels.clear(at, count));
    return at;
  }

  private floatsIn(value: Tensor | Weights): number {
    return "shape" in value ? value.size * this.tape.lanes : value.size;
  }
}
