import type { Blueprint } from "../../model/neural/architecture.ts";
import { Arena } from "../../model/neural/arena.ts";
import { buildNetwork, measureNetwork, type Network } from "../../model/neural/network.ts";
import { type Gradients, LANE_BLOCK, Tape } from "../../model/neural/tape.ts";
import type { LossChoice } from "./losses.ts";

const MOST_SHARDS = 8;
const LEAST_SHARD_ROWS = 32;
/** Weights and tensor elements, times rows. Below this, handing a shard to another thread costs more than it saves. */
const LEAST_SHARD_WORK = 400_000;

/** Plain data from which every thread derives the same `Plan`. */
export interface Job {
  readonly blueprint: Blueprint;
  readonly loss: LossChoice;
  readonly batch: number;
  readonly rows: number;
  /** The length of the list of row numbers that batches are cut from. */
  readonly listed: number;
}

/** Where everything lies in the one shared memory. Names that end in `At` are addresses. */
export interface Plan {
  readonly arena: Arena;
  readonly weightCount: number;
  readonly weightsAt: number;
  readonly meansAt: number;
  readonly squaresAt: number;
  /** Each takes `lanes` rows of a batch and has its own gradients. */
  readonly shards: readonly { readonly network: Network; readonly gradients: Gradients }[];
  readonly lanes: number;
  readonly matrixAt: number;
  readonly labelsAt: number;
  readonly rowWeightsAt: number;
  readonly listAt: number;
}

export function planTraining({ blueprint, loss, batch, rows, listed }: Job): Plan {
  const { weightCount, elementCount } = measureNetwork(blueprint);
  // The cut never depends on the threads at hand, since it sets the order of sums. Dice needs a batch in one piece.
  const worthwhile = Math.min(batch / LEAST_SHARD_ROWS, (batch * (weightCount + elementCount)) / LEAST_SHARD_WORK);
  const shardCount = loss.type === "dice" ? 1 : Math.max(1, Math.min(MOST_SHARDS, Math.floor(worthwhile)));
  const lanes = Math.ceil(batch / shardCount / LANE_BLOCK) * LANE_BLOCK;
  const arena = new Arena();
  const [weightsAt, meansAt, squaresAt] = [0, 1, 2].map(() => arena.allocate(weightCount));
  const shards = Array.from({ length: Math.ceil(batch / lanes) }, () => {
    const network = buildNetwork(new Tape(arena, lanes, weightsAt), blueprint);
    return { network, gradients: network.tape.differentiate(network.scores) };
  });
  const [labelsAt, rowWeightsAt] = [arena.allocate(rows), arena.allocate(rows)];
  // Lanes past the end of the list read row 0, and count for nothing.
  const listAt = arena.allocate(listed + shards.length * lanes);
  const matrixAt = arena.allocate(rows * blueprint.inputs);
  return { arena, weightCount, weightsAt, meansAt, squaresAt, shards, lanes, matrixAt, labelsAt, rowWeightsAt, listAt };
}
