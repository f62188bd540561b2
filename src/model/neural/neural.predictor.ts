import * as v from "valibot";
import { InputError } from "../../core/errors.ts";
import { rowIndices } from "../../table/arrays.ts";
import { featureRange } from "../features.ts";
import type { Features, Predictor, RestorePredictor, Stored } from "../predictor.ts";
import { restoreScaler, type Scaler } from "../scaler.ts";
import { ArchitectureSchema, type Blueprint } from "./architecture.ts";
import { Arena, type Machine } from "./arena.ts";
import { buildNetwork, measureNetwork, type Network } from "./network.ts";
import { runSteps, Tape } from "./tape.ts";

const LANES = 32;
/** Rows scaled at a time. */
const BLOCK_ROWS = 32 * LANES;

const StoredNetwork = v.object({
  architecture: ArchitectureSchema,
  scaler: v.unknown(),
  weights: v.instance(Float32Array),
});

interface Engine {
  readonly machine: Machine;
  readonly network: Network;
  readonly scaledAt: number;
  /** The numbers 0 to BLOCK_ROWS - 1. */
  readonly rowsAt: number;
}

export class NeuralPredictor implements Predictor {
  readonly kind = "neural";
  private engine?: Engine;

  constructor(
    readonly blueprint: Blueprint,
    readonly scaler: Scaler,
    readonly weights: Float32Array,
  ) {}

  predict(features: Features): Float32Array {
    this.engine ??= this.createEngine();
    const { machine, network, scaledAt, rowsAt } = this.engine;
    const { inputs, classes } = this.blueprint;
    const probabilities = new Float32Array(features.rows * classes);
    for (let first = 0; first < features.rows; first += BLOCK_ROWS) {
      const block = featureRange(features, first, first + BLOCK_ROWS);
      this.scaler.transform(block, { into: machine.floats.subarray(scaledAt / 4) });
      for (let row = 0; row < block.rows; row += LANES) {
        machine.kernels.loadRows(network.input.address, scaledAt, rowsAt + 4 * row, inputs, LANES);
        runSteps(network.tape.forward, machine);
        for (let lane = 0; lane < Math.min(LANES, block.rows - row); lane++) {
          const scoresAt = network.scores.address / 4 + lane;
          writeShares(machine.floats, scoresAt, classes, probabilities, (first + row + lane) * classes);
        }
      }
    }
    return probabilities;
  }

  store(): Stored {
    return { architecture: this.blueprint.architecture, scaler: this.scaler.store(), weights: this.weights };
  }

  private createEngine(): Engine {
    const arena = new Arena();
    const network = buildNetwork(new Tape(arena, LANES, arena.constant(this.weights)), this.blueprint);
    const scaledAt = arena.allocate(BLOCK_ROWS * this.blueprint.inputs);
    const rowsAt = arena.constant(rowIndices(BLOCK_ROWS));
    return { machine: arena.createMachine(), network, scaledAt, rowsAt };
  }
}

/** Makes one lane's scores sum to 1, as capsule lengths do not. If all are 0, or they overflowed, no class is favoured. */
function writeShares(floats: Float32Array, from: number, classes: number, out: Float32Array, to: number): void {
  let total = 0;
  for (let index = 0; index < classes; index++) total += floats[from + index * LANES];
  for (let index = 0; index < classes; index++) {
    out[to + index] = total > 0 ? floats[from + index * LANES] / total : 1 / classes;
  }
}

const restore: RestorePredictor = (stored, { featureCount, classCount }) => {
  const { architecture, weights, scaler: storedScaler } = v.parse(StoredNetwork, stored);
  const scaler = restoreScaler(storedScaler, featureCount);
  const blueprint = { architecture, inputs: scaler.width, classes: classCount };
  if (scaler.width === 0 || weights.length !== measureNetwork(blueprint).weightCount) {
    throw new InputError("its weights do not match its layers");
  }
  if (!weights.every(Number.isFinite)) throw new InputError("some of its weights are not finite numbers");
  return new NeuralPredictor(blueprint, scaler, weights);
};

export default restore;
