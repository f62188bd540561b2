import { InputError } from "../../core/errors.ts";
import type { Predictor } from "../predictor.ts";
import type { OnnxGraph } from "./graph.ts";

/**
 * The default export of a `KIND.onnx.ts` file under `src/model`, which is all that enrols it. `input` names a float
 * tensor of rows by features, holding what `Features` would. Returns the name of the probabilities, rows by classes.
 */
export type OnnxExporter<Kind extends Predictor = Predictor> = (
  predictor: Kind,
  graph: OnnxGraph,
  input: string,
) => string | Promise<string>;

const exporters = import.meta.glob<{ default: OnnxExporter }>("../**/*.onnx.ts");

/** Adds any predictor to the graph, as one that wraps another must. */
export async function addPredictor(predictor: Predictor, graph: OnnxGraph, input: string): Promise<string> {
  const path = Object.keys(exporters).find((candidate) => candidate.endsWith(`/${predictor.kind}.onnx.ts`));
  if (!path) throw new InputError(`its "${predictor.kind}" part has no ONNX form`);
  return (await exporters[path]()).default(predictor, graph, input);
}
