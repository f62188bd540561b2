import * as v from "valibot";
import { InputError, isInputError, isOutOfMemory } from "../core/errors.ts";
import { MOST_TIMEOUT_SECONDS } from "../core/flow-timeouts.ts";
import { inputName, peekInput, readInput } from "../core/input.ts";
import { explainOutOfMemory } from "../core/memory-limit.ts";
import { MAX_CLASSES, MAX_COLUMNS } from "../table/limits.ts";
import { UNITS } from "../table/units.ts";
import { pack, statedBytes, unpack } from "./container.ts";
import type { Model } from "./model.ts";
import type { Predictor, RestorePredictor, Stored } from "./predictor.ts";
import { restorePredictor, storePredictor } from "./stored-predictor.ts";

const MEBIBYTE = 2 ** 20;

const Names = v.array(v.string());
const StoredValues = v.record(
  v.string(),
  v.custom<Stored>(() => true),
);
const Share = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const Timeout = v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(MOST_TIMEOUT_SECONDS)));
const StoredRules = v.partial(
  v.object({
    labelFrom: v.picklist(["file", "folder"]),
    normal: Names,
    attack: Names,
    merge: v.record(v.string(), Names),
    dropLabel: Names,
    skipUnlabelled: v.boolean(),
  }),
);
const StoredModel = v.object({
  columns: v.pipe(
    v.array(v.object({ name: v.string(), categories: v.optional(Names) })),
    v.nonEmpty(),
    v.maxLength(MAX_COLUMNS),
  ),
  classes: v.pipe(Names, v.nonEmpty(), v.maxLength(MAX_CLASSES)),
  normalClass: v.optional(v.string()),
  profile: v.optional(v.string()),
  timeouts: v.optional(v.object({ flowTimeout: Timeout, idleTimeout: Timeout, activityTimeout: Timeout })),
  units: v.optional(v.picklist(UNITS)),
  labelling: v.optional(
    v.object({
      column: v.string(),
      grouping: v.picklist(["labels", "families", "binary"]),
      normal: v.optional(v.string()),
      rules: v.optional(StoredRules),
    }),
  ),
  threshold: v.optional(v.object({ attackScore: Share, falseAlarmRate: Share, validationRows: v.number() })),
  seenRows: v.optional(v.object({ hashes: v.instance(Uint32Array), ceiling: v.number() })),
  provenance: v.object({
    learner: v.string(),
    settings: StoredValues,
    seed: v.number(),
    rows: v.number(),
    sources: Names,
    steps: v.optional(StoredValues),
    dataSet: v.optional(v.string()),
  }),
  attachments: StoredValues,
  predictor: v.unknown(),
});

/** The bytes of a model file. One model always gives the same bytes. */
export function encodeModel(model: Model): Uint8Array {
  // Parsing fixes the order of the keys, and stops a model that could not be loaded from being written.
  const stored = v.parse(StoredModel, { ...model, predictor: storePredictor(model.predictor) });
  // A reader of version 1 would pass over these, and give other answers without a word.
  return pack(stored as Stored, model.threshold || model.timeouts ? 2 : 1);
}

function describeFault(error: unknown): string {
  if (isInputError(error)) return error.message;
  if (isOutOfMemory(error)) return explainOutOfMemory();
  if (!v.isValiError(error)) return `it is malformed (${(error as Error).message})`;
  return `it is malformed at ${v.getDotPath(error.issues[0]) ?? "its predictor"} (${error.message.slice(0, 200)})`;
}

function cannotLoad(name: string, cause: unknown): InputError {
  return new InputError(`cannot load ${name}: ${describeFault(cause)}`, { cause });
}

function parseModel(bytes: Uint8Array) {
  const stored = v.parse(StoredModel, unpack(bytes));
  if (stored.normalClass !== undefined && !stored.classes.includes(stored.normalClass)) {
    throw new InputError("its normal class is not one of its classes");
  }
  if (stored.threshold && (stored.normalClass === undefined || stored.classes.length < 2)) {
    throw new InputError("it has a threshold without a normal class and another");
  }
  return { stored, shape: { featureCount: stored.columns.length, classCount: stored.classes.length } };
}

/** Checks the bytes of a model file and restores the model. `name` is for messages. */
export async function decodeModel(bytes: Uint8Array, name = "the model"): Promise<Model> {
  try {
    const { stored, shape } = parseModel(bytes);
    return { ...stored, predictor: await restorePredictor(stored.predictor, shape) };
  } catch (error) {
    throw cannotLoad(name, error);
  }
}

/** The same without waiting, for a bundled model whose kind of predictor is known, and is restored at once. */
export function decodeModelWith(restore: RestorePredictor, bytes: Uint8Array, name: string): Model {
  try {
    const { stored, shape } = parseModel(bytes);
    return { ...stored, predictor: restore((stored.predictor as { state: unknown }).state, shape) as Predictor };
  } catch (error) {
    throw cannotLoad(name, error);
  }
}

/** A file of another kind is refused by its first bytes, however large it is. */
export async function loadModel(path: string): Promise<Model> {
  const [name, head] = [inputName(path), await peekInput(path)];
  let mebibytes: number;
  try {
    mebibytes = Math.ceil(statedBytes(head) / MEBIBYTE);
  } catch (error) {
    throw cannotLoad(name, error);
  }
  return decodeModel(await readInput(path, mebibytes * MEBIBYTE), name);
}

export async function saveModel(model: Model, path: string): Promise<void> {
  const { writeWholeFile } = await import("../core/output-file.ts");
  await writeWholeFile(path, encodeModel(model));
}
