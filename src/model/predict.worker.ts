import { type PredictionJob, predictSteps } from "./predict-in-steps.ts";
import { restorePredictor } from "./stored-predictor.ts";

export async function help({ job, stored }: { job: PredictionJob; stored: unknown }): Promise<void> {
  const shape = { featureCount: job.features.columns.length, classCount: job.classCount };
  Array.from(predictSteps(await restorePredictor(stored, shape), job));
}
