import { type Step, sizeOf, type Tape, type Tensor } from "./tape.ts";

const LOOPS = 3;

interface Operand {
  readonly address: number;
  /** One letter for each axis. */
  readonly axes: string;
}

/** The step that sets `out` to, or adds to it, the product of `a` and `b` summed over the axis that `out` lacks. */
function productStep(
  tape: Tape,
  lengths: ReadonlyMap<string, number>,
  [out, ...factors]: readonly Operand[],
  add: boolean,
): Step {
  const { lanes } = tape;
  const lengthOf = (axis: string): number => lengths.get(axis) ?? 1;
  const stepThrough = ({ axes }: Operand, axis: string): number =>
    axes.includes(axis) ? 4 * lanes * sizeOf([...axes.slice(axes.indexOf(axis) + 1)].map(lengthOf)) : 0;
  const summed = [...lengths.keys()].filter((axis) => !out.axes.includes(axis));
  const order = [...`${out.axes}${summed.join("")}`.padStart(LOOPS)];
  // Without a sum, the kernel holds its second factor still along the innermost axis.
  const [a, b] = factors[0].axes.includes(order[LOOPS - 1]) ? factors : factors.toReversed();
  if (order.length > LOOPS || summed.length > 1 || (summed.length === 0 && b.axes.includes(order[LOOPS - 1]))) {
    throw new Error(`no kernel computes ${a.axes},${b.axes}->${out.axes}`);
  }
  const loops = tape.arena.constant(
    Int32Array.from(order.flatMap((axis) => [lengthOf(axis), ...[out, a, b].map((x) => stepThrough(x, axis))])),
  );
  return ({ kernels }) => kernels.contract(out.address, a.address, b.address, loops, lanes, add);
}

/** A product of two tensors in Einstein's notation, over up to three axes: "ik,kj->ij" multiplies each row's matrices. */
export function einsum(tape: Tape, formula: string, a: Tensor, b: Tensor): Tensor {
  const [aAxes, bAxes, outAxes] = formula.split(/,|->/);
  const shapes = [...a.shape, ...b.shape];
  const lengths = new Map([...aAxes, ...bAxes].map((axis, index) => [axis, shapes[index]]));
  const shape = [...outAxes].map((axis) => lengths.get(axis) ?? 1);
  const out = tape.tensor(shape, a, b);
  const factors = [
    { ...a, axes: aAxes },
    { ...b, axes: bAxes },
  ];
  const forward = productStep(tape, lengths, [{ address: out.address, axes: outAxes }, ...factors], false);
  // A factor's gradient is the same product with the result's gradient in that factor's place.
  return tape.record(out, forward, (gradients, dOut) => {
    factors.forEach((factor, index) => {
      if (factor.constant) return;
      const { at, add } = gradients.claim(factor);
      const operands = [{ address: at, axes: factor.axes }, { address: dOut, axes: outAxes }, factors[1 - index]];
      gradients.steps.push(productStep(tape, lengths, operands, add));
    });
  });
}
