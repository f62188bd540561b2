import { readFile } from "node:fs/promises";
import * as v from "valibot";
import { explainSystemError, InputError, isInputError } from "../core/errors.ts";
import { pack, unpack } from "./container.ts";
import type { Model } from "./model.ts";
import type { Stored } from "./predictor.ts";
import { restorePredictor, storePredictor } from "./stored-predictor.ts";

const Names = v.array(v.string());
const StoredValues = v.record(
  v.string(),
  v.custom<Stored>(() => true),
);
const StoredModel = v.object({
  columns: v.pipe(v.array(v.object({ name: v.string(), categories: v.optional(Names) })), v.nonEmpty()),
  classes: v.pipe(Names, v.nonEmpty()),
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
  if (!v.isValiError(error)) return `it is malformed (${(error as Error).message})`;
  return `it is malformed at ${v.getDotPath(error.issues[0]) ?? "its predictor"} (${error.message.slice(0, 200)})`;
}

/** Checks the bytes of a model file and restores the model. `name` is for messages. */
export async function decodeModel(bytes: Uint8Array, name = "the model"): Promise<Model> {
  try {
    const stored = v.parse(StoredModel, unpack(bytes));
    if (stored.normalClass !== undefined && !stored.classes.includes(stored.normalClass)) {
      throw new InputError("its normal class is not one of its classes");
    }
    const shape = { featureCount: stored.columns.length, classCount: stored.classes.length };
    return { ...stored, predictor: await restorePredictor(stored.predictor, shape) };
  } catch (error) {
    throw new InputError(`cannot load ${name}: ${describeFault(error)}`, { cause: error });
  }
}

export async function loadModel(path: string): Promise<Model> {
  const bytes = await readFile(path).catch((error) => {
    if (error.code === "ERR_FS_FILE_TOO_LARGE") throw new InputError(`${path} is too large to be a Weir model`);
    throw explainSystemError(error, `read ${path}`);
  });
  return decodeModel(bytes, path);
}

export async function saveModel(model: Model, path: string): Promise<void> {
  const { writeWholeFile } = await import("../core/output-file.ts");
  await writeWholeFile(path, encodeModel(model));
}
