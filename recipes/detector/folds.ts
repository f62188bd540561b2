import type { Model } from "weir-ids";
import type { Recording } from "./examples.ts";
import { fitModels } from "./fit.ts";

const FOLDS = 6;

/** Models that were made without some programs and publishers. */
export interface Fold {
  readonly leftOut: readonly string[];
  readonly models: readonly Model[];
}

/** Each program and publisher is left out once, with a sixth of the others. That is harder than alone, and far quicker. */
export async function fitFolds(recordings: readonly Recording[]): Promise<Fold[]> {
  const origins = [...new Set(recordings.flatMap(({ origin }) => origin ?? []))].sort();
  const folds = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const leftOut = origins.filter((_, at) => at % FOLDS === fold);
    const kept = recordings.filter(({ origin = "" }) => !leftOut.includes(origin));
    folds.push({ leftOut, models: await fitModels(kept) });
  }
  return folds;
}
