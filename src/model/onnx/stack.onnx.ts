import { columnsPerBase, type StackPredictor } from "../stack.predictor.ts";
import { addPredictor, type OnnxExporter } from "./exporters.ts";

const exportStack: OnnxExporter<StackPredictor> = async ({ bases, final, shape: { classCount } }, graph, input) => {
  const width = columnsPerBase(classCount);
  const wanted = graph.integers(Array.from({ length: width }, (_, at) => classCount - width + at));
  const outputs: string[] = [];
  for (const models of bases) {
    const probabilities: string[] = [];
    for (const model of models) probabilities.push(await addPredictor(model, graph, input));
    const mean = graph.node("Div", [graph.node("Sum", probabilities), graph.floats([models.length])]);
    outputs.push(graph.node("Gather", [mean, wanted], { axis: 1 }));
  }
  return addPredictor(final, graph, graph.node("Concat", outputs, { axis: 1 }));
};

export default exportStack;
