import type { RunOptions } from "../core/run-options.ts";
import type { Features, Predictor } from "../model/predictor.ts";

export interface TrainingSet {
  readonly features: Features;
  /** Class indices. A class may have no rows, as in a small fold. */
  readonly labels: Int32Array;
  readonly classCount: number;
  /** The index of the class that means "no attack", where there is one. */
  readonly normalClass?: number;
  /** For a learner that flags anomalies, the class to give them. */
  readonly anomalyClass?: number;
  /** Absent when all rows count the same. */
  readonly weights?: Float32Array;
  /** Rows that share a number stay on one side when a learner holds rows out. */
  readonly groups?: Int32Array;
}

export type Parameter = { readonly help: string } & (
  | { readonly type: "integer" | "number"; readonly default: number; readonly min: number; readonly max: number }
  | { readonly type: "numbers"; readonly default: readonly number[]; readonly min: number; readonly max: number }
  | { readonly type: "choice"; readonly default: string; readonly choices: readonly string[] }
  | { readonly type: "boolean"; readonly default: boolean }
  | { readonly type: "text"; readonly default: string }
);

/** Keyed by the names that `--set` takes. It drives validation and the help. */
export type ParameterSchema = { readonly [name: string]: Parameter };

type ValueOf<P extends Parameter> = P extends { choices: readonly (infer Choice)[] }
  ? Choice
  : {
      integer: number;
      number: number;
      numbers: readonly number[];
      choice: string;
      boolean: boolean;
      text: string;
    }[P["type"]];

export type Settings<Schema extends ParameterSchema = ParameterSchema> = {
  readonly [Name in keyof Schema]: ValueOf<Schema[Name]>;
};

export interface FitContext extends RunOptions {
  readonly seed: number;
  /** Adds a point to a named series of the training history, such as the loss at each epoch. */
  readonly record?: (series: string, value: number) => void;
}

/** The default export of a `NAME.learner.ts` file under this folder, which is all that enrols it. */
export interface Learner<Schema extends ParameterSchema = ParameterSchema> {
  readonly name: string;
  readonly summary: string;
  /** It needs a normal class, and flags rows that are unlike it: `only` that, or `also`, beside naming attacks. */
  readonly anomalies?: "only" | "also";
  readonly parameters: Schema;
  /** `data` and `settings` arrive validated and complete. */
  fit(data: TrainingSet, settings: Settings<Schema>, context: FitContext): Promise<Predictor>;
}

export function defineLearner<const Schema extends ParameterSchema>(learner: Learner<Schema>): Learner<Schema> {
  return learner;
}
