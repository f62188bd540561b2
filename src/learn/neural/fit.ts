import { InputError } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import type { Architecture } from "../../model/neural/architecture.ts";
import { NeuralPredictor } from "../../model/neural/neural.predictor.ts";
import type { FitContext, TrainingSet } from "../learner.ts";
import { trainingRows } from "../training-set.ts";
import { divergence, judgeTraining } from "./divergence.ts";
import { fitInputs } from "./inputs.ts";
import type { LossChoice } from "./losses.ts";
import type { TrainingSettings } from "./parameters.ts";
import { Session } from "./session.ts";
import { cutValidation } from "./validation.ts";

/** This many training rows show whether training diverged. */
const PROBE_ROWS = 1024;

/**
 * Leaves the weights of the epoch with the lowest validation loss or, without `validates`, of the last. Returns that
 * epoch's training loss.
 */
async function runEpochs(
  session: Session,
  validates: boolean,
  settings: TrainingSettings,
  random: Random,
  { record, onProgress }: FitContext,
): Promise<number> {
  const { epochs, rate, schedule, patience } = settings;
  const recordFusionRate = (fusionRate = session.fusionRate()): void => {
    if (fusionRate !== undefined) record?.("fusion rate", fusionRate);
  };
  const best = { loss: Number.POSITIVE_INFINITY, epoch: 0, weights: session.weights.slice() };
  const trainingLosses: number[] = [];
  recordFusionRate();
  for (let epoch = 0; epoch < epochs; epoch++) {
    const report = (done: number) => onProgress?.({ task: "Training the network", done: epoch + done, total: epochs });
    const cosine = (done: number) => (rate * (1 + Math.cos((Math.PI * (epoch + done)) / epochs))) / 2;
    const trainingLoss = await session.trainEpoch(random, schedule === "cosine" ? cosine : () => rate, report);
    if (!Number.isFinite(trainingLoss)) throw divergence(`the loss overflowed in epoch ${epoch + 1}`, settings);
    trainingLosses.push(trainingLoss);
    report(1);
    record?.("training loss", trainingLoss);
    recordFusionRate();
    if (!validates) continue;
    const loss = await session.monitoredLoss();
    record?.("validation loss", loss);
    if (loss < best.loss) Object.assign(best, { loss, epoch }).weights.set(session.weights);
    if (epoch - best.epoch >= patience) break;
  }
  if (!Number.isFinite(best.loss)) return trainingLosses[trainingLosses.length - 1];
  session.weights.set(best.weights);
  return trainingLosses[best.epoch];
}

export async function fitNetwork(
  data: TrainingSet,
  architecture: Architecture,
  loss: LossChoice,
  settings: TrainingSettings,
  context: FitContext,
): Promise<NeuralPredictor> {
  const random = new Random(context.seed);
  const scaler = fitInputs(data.features, settings.scaling, settings["one-hot"]);
  const blueprint = { architecture, inputs: scaler.width, classes: data.classCount };
  const { training, validation } = cutValidation(data, settings.patience > 0 ? settings.validation : 0, random.int32());
  if (training.length === 0) throw new InputError("every row has a weight of 0, so there is nothing to learn from");
  const validates = validation.length > 0;
  const monitored = validates ? validation : random.shuffle(training).subarray(0, PROBE_ROWS);
  const session = new Session(
    data,
    scaler,
    { training, monitored },
    { blueprint, loss, batch: settings.batch },
    context,
  );
  try {
    session.inviteHelpers(settings.epochs);
    const blank = await session.monitoredLoss();
    session.randomiseWeights(random);
    const first = await session.monitoredLoss();
    const trainingLoss = await runEpochs(session, validates, settings, random, context);
    // Either may be high in sound training: one through overfitting, the other as it averages over a whole epoch.
    const last = Math.min(await session.monitoredLoss(), trainingLoss);
    const predictor = new NeuralPredictor(blueprint, scaler, session.weights.slice());
    const probe = trainingRows(data, random.shuffle(training).subarray(0, PROBE_ROWS));
    const warning = judgeTraining(predictor, probe, { blank, first, last }, settings);
    if (warning) context.onNotice?.(warning);
    return predictor;
  } finally {
    await session.close();
  }
}
