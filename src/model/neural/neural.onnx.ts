import type { OnnxExporter } from "../onnx/exporters.ts";
import type { OnnxGraph } from "../onnx/graph.ts";
import { addScaler } from "../onnx/scaler.ts";
import { measureNetwork } from "./network.ts";
import type { NeuralPredictor } from "./neural.predictor.ts";
import { addCapsules, type NextWeights } from "./onnx-capsule.ts";

/** ONNX orders an LSTM's gates input, output, forget, candidate; these are their places in Weir's order. */
const GATE_ORDER = [0, 3, 1, 2];

function addDense(graph: OnnxGraph, x: string, weights: Float32Array, biases: Float32Array): string {
  const matrix = graph.floats(weights, [biases.length, weights.length / biases.length]);
  return graph.node("Gemm", [x, matrix, graph.floats(biases)], { transB: 1 });
}

/** Rows × filters × pools. */
function addPooledConvolution(
  graph: OnnxGraph,
  x: string,
  inputs: number,
  weights: Float32Array,
  biases: Float32Array,
) {
  const channel = graph.node("Unsqueeze", [x, graph.integers([1])]);
  const filters = graph.floats(weights, [biases.length, 1, 3]);
  const maps = graph.node("Conv", [channel, filters, graph.floats(biases)], {
    pads: Int32Array.of(1, 1 + (inputs % 2)),
  });
  const pairs = { kernel_shape: Int32Array.of(2), strides: Int32Array.of(2) };
  return graph.node("MaxPool", [graph.node("Relu", [maps])], pairs);
}

/** The last hidden state. Each line of `weights` is for the channels, and then for the state before. */
function addLstm(graph: OnnxGraph, x: string, weights: Float32Array, biases: Float32Array): string {
  const [units, width] = [biases.length / 4, weights.length / biases.length];
  const lines = GATE_ORDER.flatMap((gate) => Array.from({ length: units }, (_, unit) => gate * units + unit));
  const matrix = (start: number, end: number): string =>
    graph.floats(
      lines.flatMap((line) => [...weights.subarray(line * width + start, line * width + end)]),
      [1, lines.length, end - start],
    );
  const bothBiases = graph.floats([...lines.map((line) => biases[line]), ...lines.map(() => 0)], [1, 8 * units]);
  const steps = graph.node("Transpose", [x], { perm: Int32Array.of(2, 0, 1) });
  const inputs = [steps, matrix(0, width - units), matrix(width - units, width), bothBiases];
  const last = graph.node("Gather", [graph.node("LSTM", inputs, { hidden_size: units }), graph.integers([-1])]);
  return graph.node("Flatten", [last], { axis: 3 });
}

const exportNetwork: OnnxExporter<NeuralPredictor> = ({ blueprint, scaler, weights }, graph, input) => {
  const { architecture, inputs } = blueprint;
  const arrays = measureNetwork(blueprint).weights.values();
  const next: NextWeights = () => {
    const { address = 0, size = 0 } = arrays.next().value ?? {};
    return weights.subarray(address / 4, address / 4 + size);
  };
  let x = addScaler(scaler, graph, input);
  if (architecture.type === "capsule") return addCapsules(graph, x, blueprint, architecture, next);
  if (architecture.type !== "mlp") {
    const maps = addPooledConvolution(graph, x, inputs, next(), next());
    x = architecture.type === "cnn" ? graph.node("Flatten", [maps]) : addLstm(graph, maps, next(), next());
  }
  for (const _ of architecture.hidden) x = graph.node("Relu", [addDense(graph, x, next(), next())]);
  return graph.node("Softmax", [addDense(graph, x, next(), next())]);
};

export default exportNetwork;
