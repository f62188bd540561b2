import { columnsPerBase, PROBABILITY_STEPS, type StackPredictor } from "../stack.predictor.ts";
import { addPredictor, type OnnxExporter } from "./exporters.ts";

const exportStack: OnnxExporter<StackPredictor> = async ({ bases, final, shape, rounded }, graph, input) => {
  const { classCount } = shape;
  const width = columnsPerBase(classCount);
  const wanted = graph.integers(Array.from({ length: width }, (_, at) => classCount - width + at));
  const outputs: string[] = [];
  for (const models of bases) {
    const probabilities: string[] = [];
    for (const model of models) probabilities.push(await addPredictor(model, graph, input));
    const mean = graph.node("Div", [graph.node("Sum", probabilities), graph.floats([models.length])]);
    outputs.push(graph.node("Gather", [mean, wanted], { axis: 1 }));
  }
  const features = graph.node("Concat", outputs, { axis: 1 });
  if (!rounded) return addPredictor(final, graph, features);
  const steps = graph.floats([PROBABILITY_STEPS]);
  const nearest = graph.node("Round", [graph.node("Mul", [features, steps])]);
  return addPredictor(final, graph, graph.node("Div", [nearest, steps]));
};

export default exportStack;
