import { InputError, isInputError } from "../../core/errors.ts";
import { categoryKey, spellingKey } from "../../table/cells.ts";
import type { Model, ModelColumn } from "../model.ts";
import { addPredictor } from "./exporters.ts";
import { OnnxGraph } from "./graph.ts";

const FLAG_SPELLINGS = "0 1 false true False True FALSE TRUE no yes No Yes NO YES F T f t N Y n y off on".split(" ");

/** Weir ignores letter case, which ONNX cannot do without a locale, so the usual spellings are listed. */
function encodeCategories(graph: OnnxGraph, input: string, categories: readonly string[]): string {
  const codes = new Map<string, number>();
  const keyOf = spellingKey(categories);
  for (const flag of FLAG_SPELLINGS) {
    const code = categories.findIndex((category) => keyOf(category) === keyOf(flag));
    if (code >= 0) codes.set(flag, code);
  }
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

/** Each row's class, as `decideClasses` gives it. */
function addDecision(graph: OnnxGraph, probabilities: string, { classes, normalClass, threshold }: Model): string {
  const likeliest = (scores: string): string => graph.node("ArgMax", [scores], { axis: 1, keepdims: 0 });
  if (!threshold || normalClass === undefined) return likeliest(probabilities);
  const normal = classes.indexOf(normalClass);
  const normalProbability = graph.node("Gather", [probabilities, graph.integers([normal], [])], { axis: 1 });
  const attackScore = graph.node("Sub", [graph.floats([1]), normalProbability]);
  const attacks = graph.node("Sub", [
    probabilities,
    graph.floats(classes.map((name) => (name === normalClass ? 2 : 0))),
  ]);
  const isAttack = graph.node("Greater", [attackScore, graph.floats([threshold.attackScore])]);
  return graph.node("Where", [isAttack, likeliest(attacks), graph.integers([normal])]);
}

export async function encodeModelAsOnnx(model: Model, name: string): Promise<Uint8Array> {
  const { classes, normalClass, profile, provenance, threshold } = model;
  const graph = new OnnxGraph();
  const probabilities = await addPredictor(model.predictor, graph, encodeColumns(graph, model.columns)).catch(
    (error) => {
      if (!isInputError(error)) throw error;
      throw new InputError(
        `cannot export ${name} (learner ${provenance.learner}): ${error.message}; ` +
          "run it with `weir predict`, or train one without svm, knn and --kernel-pca",
      );
    },
  );
  const prediction = graph.node("LabelEncoder", [addDecision(graph, probabilities, model)], {
    keys_int64s: Int32Array.from(classes.keys()),
    values_strings: classes,
  });
  graph.output("prediction", prediction, "string", []);
  graph.output("probabilities", probabilities, "float", [classes.length]);
  return graph.encode({
    classes: JSON.stringify(classes),
    learner: provenance.learner,
    ...(normalClass !== undefined && { normal_class: normalClass }),
    ...(threshold && { threshold: `${threshold.attackScore}` }),
    ...(profile !== undefined && { profile }),
  });
}
