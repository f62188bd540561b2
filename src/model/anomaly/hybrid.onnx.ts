import { addPredictor, type OnnxExporter } from "../onnx/exporters.ts";
import type { HybridPredictor } from "./hybrid.predictor.ts";

const exportHybrid: OnnxExporter<HybridPredictor> = async ({ supervised, anomaly }, graph, input) => {
  const { normalClass, anomalyClass } = anomaly.parts;
  const [first, second] = [await addPredictor(supervised, graph, input), await addPredictor(anomaly, graph, input)];
  const excess = graph.node("Gather", [graph.node("Sub", [first, second]), graph.integers([normalClass])], { axis: 1 });
  const signs = Array.from(
    { length: anomaly.classCount },
    (_, label) => Number(label === anomalyClass) - Number(label === normalClass),
  );
  return graph.node("Add", [first, graph.node("Mul", [graph.node("Relu", [excess]), graph.floats(signs)])]);
};

export default exportHybrid;
