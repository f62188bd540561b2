import * as v from "valibot";
import { InputError, isInputError, isOutOfMemory } from "../core/errors.ts";
import { inputName, peekInput, readInput } from "../core/input.ts";
import { explainOutOfMemory } from "../core/memory-limit.ts";
import { MAX_CLASSES, MAX_COLUMNS } from "../table/limits.ts";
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
const StoredModel = v.object({
  columns: v.pipe(
    v.array(v.object({ name: v.string(), categories: v.optional(Names) })),
    v.nonEmpty(),
    v.maxLength(MAX_COLUMNS),
  ),
  classes: v.pipe(Names, v.nonEmpty(), v.maxLength(MAX_CLASSES)),
  normalClass: v.optional(v.string()),
  profile: v.optional(v.string()),
  labelling: v.optional(
    v.object({
      column: v.string(),
      grouping: v.picklist(["labels", "families", "binary"]),
      normal: v.optional(v.string()),
    }),
  ),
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
  return pack(v.parse(StoredModel, { ...model, predictor: storePredictor(model.predictor) }) as Stored);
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
