import type { Architecture, Blueprint } from "./architecture.ts";
import { Arena } from "./arena.ts";
import { capsuleNetwork } from "./capsule.ts";
import { dense, lstm, pooledConvolution } from "./layers.ts";
import { softmax } from "./operations.ts";
import { LANE_BLOCK, Tape, type Tensor, type Weights } from "./tape.ts";

export interface Network {
  readonly tape: Tape;
  readonly input: Tensor;
  /** For each class, its probability or the squared length of its capsule. */
  readonly scores: Tensor;
  readonly fusionRate?: Weights;
}

function classifier(
  tape: Tape,
  input: Tensor,
  classes: number,
  architecture: Exclude<Architecture, { type: "capsule" }>,
): Tensor {
  let x = architecture.type === "mlp" ? input : pooledConvolution(tape, input, architecture.filters);
  if (architecture.type === "cnn-lstm") x = lstm(tape, x, architecture.units);
  for (const units of architecture.hidden) x = dense(tape, x, units, true);
  return softmax(tape, dense(tape, x, classes, false));
}

/** Records the network on `tape`. Training and prediction both replay this one recording. */
export function buildNetwork(tape: Tape, { architecture, inputs, classes }: Blueprint): Network {
  const input = tape.tensor([inputs]);
  if (architecture.type === "capsule") return { tape, input, ...capsuleNetwork(tape, input, classes, architecture) };
  return { tape, input, scores: classifier(tape, input, classes, architecture) };
}

/** A network's sizes, from a recording that is never run. */
export function measureNetwork(blueprint: Blueprint): Pick<Tape, "weights" | "weightCount" | "elementCount"> {
  return buildNetwork(new Tape(new Arena(), LANE_BLOCK, 0), blueprint).tape;
}
