import { writeWholeFile } from "../../core/output-file.ts";
import type { Model } from "../model.ts";

/** The bytes of an ONNX model with one input for each of the model's columns. `name` is for messages. */
export async function encodeOnnx(model: Model, name = "the model"): Promise<Uint8Array> {
  const { encodeModelAsOnnx } = await import("./encode-onnx.ts");
  return encodeModelAsOnnx(model, name);
}

export async function exportOnnx(model: Model, path: string, name?: string): Promise<void> {
  await writeWholeFile(path, await encodeOnnx(model, name));
}
