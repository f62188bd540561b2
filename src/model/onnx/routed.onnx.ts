import type { RoutedPredictor } from "../routed.predictor.ts";
import { addPredictor, type OnnxExporter } from "./exporters.ts";

const exportRouted: OnnxExporter<RoutedPredictor> = async ({ feature, missing, present }, graph, input) => {
  const lacking = graph.node("IsNaN", [graph.node("Gather", [input, graph.integers([feature])], { axis: 1 })]);
  return graph.node("Where", [
    lacking,
    await addPredictor(missing, graph, input),
    await addPredictor(present, graph, input),
  ]);
};

export default exportRouted;
