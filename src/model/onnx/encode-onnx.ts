import { InputError, isInputError } from "../../core/errors.ts";
import { categoryKey } from "../../table/cells.ts";
import type { Model, ModelColumn } from "../model.ts";
import { addPredictor } from "./exporters.ts";
import { OnnxGraph } from "./graph.ts";

/** Weir ignores letter case, which ONNX cannot do without a locale, so the usual spellings are listed. */
function encodeCategories(graph: OnnxGraph, input: string, categories: readonly string[]): string {
  const codes = new Map<string, number>();
  for (const spell of [(text: string) => text.toUpperCase(), categoryKey, (text: string) => text]) {
    for (const [code, category] of categories.entries()) codes.set(spell(category), code);
  }
  return graph.node("LabelEncoder", [input], {
    keys_strings: [...codes.keys()],
    values_floats: Float32Array.from(codes.values()),
    default_float: { float: Number.NaN },
  });
}

function encodeColumns(graph: OnnxGraph, columns: readonly ModelColumn[]): string {
  const inputs = columns.map(({ name, categories }) => graph.input(name, categories ? "string" : "float", [1]));
  const encoded = columns.map(({ categories }, at) =>
    categories ? encodeCategories(graph, inputs[at], categories) : inputs[at],
  );
  const features = graph.node("Concat", encoded, { axis: 1 });
  return graph.node("Where", [graph.node("IsInf", [features]), graph.floats([Number.NaN]), features]);
}

export async function encodeModelAsOnnx(model: Model, name: string): Promise<Uint8Array> {
  const { classes, normalClass, profile, provenance } = model;
  const graph = new OnnxGraph();
  const probabilities = await addPredictor(model.predictor, graph, encodeColumns(graph, model.columns)).catch(
    (error) => {
      if (!isInputError(error)) throw error;
      throw new InputError(
        `cannot export ${name} (learner ${provenance.learner}): ${error.message}; ` +
          "run it with `weir predict`, or train a forest, boosting, mlp or cnn model",
      );
    },
  );
  const prediction = graph.node("LabelEncoder", [graph.node("ArgMax", [probabilities], { axis: 1, keepdims: 0 })], {
    keys_int64s: Int32Array.from(classes.keys()),
    values_strings: classes,
  });
  graph.output("prediction", prediction, "string", []);
  graph.output("probabilities", probabilities, "float", [classes.length]);
  return graph.encode({
    classes: JSON.stringify(classes),
    learner: provenance.learner,
    ...(normalClass !== undefined && { normal_class: normalClass }),
    ...(profile !== undefined && { profile }),
  });
}
