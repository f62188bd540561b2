import { InputError } from "../../core/errors.ts";
import type { OnnxExporter } from "../onnx/exporters.ts";
import type { OnnxGraph } from "../onnx/graph.ts";
import { addScaler } from "../onnx/scaler.ts";
import { measureNetwork } from "./network.ts";
import type { NeuralPredictor } from "./neural.predictor.ts";

interface Layer {
  readonly weights: Float32Array;
  readonly biases: Float32Array;
}

/** In `mlp` and `cnn`, every layer has weights and then biases. */
function layersOf({ blueprint, weights }: NeuralPredictor): Layer[] {
  const arrays = measureNetwork(blueprint).weights.map(({ address, size }) =>
    weights.subarray(address / 4, address / 4 + size),
  );
  return Array.from({ length: arrays.length / 2 }, (_, at) => ({
    weights: arrays[2 * at],
    biases: arrays[2 * at + 1],
  }));
}

function addDense(graph: OnnxGraph, x: string, { weights, biases }: Layer): string {
  const matrix = graph.floats(weights, [biases.length, weights.length / biases.length]);
  return graph.node("Gemm", [x, matrix, graph.floats(biases)], { transB: 1 });
}

function addPooledConvolution(graph: OnnxGraph, x: string, inputs: number, { weights, biases }: Layer): string {
  const channel = graph.node("Unsqueeze", [x, graph.integers([1])]);
  const filters = graph.floats(weights, [biases.length, 1, 3]);
  const maps = graph.node("Conv", [channel, filters, graph.floats(biases)], {
    pads: Int32Array.of(1, 1 + (inputs % 2)),
  });
  const pairs = { kernel_shape: Int32Array.of(2), strides: Int32Array.of(2) };
  return graph.node("Flatten", [graph.node("MaxPool", [graph.node("Relu", [maps])], pairs)]);
}

const exportNetwork: OnnxExporter<NeuralPredictor> = (predictor, graph, input) => {
  const { architecture, inputs } = predictor.blueprint;
  const { type } = architecture;
  if (type !== "mlp" && type !== "cnn") throw new InputError("of the networks, only mlp and cnn have an ONNX form");
  const layers = layersOf(predictor);
  let x = addScaler(predictor.scaler, graph, input);
  for (const [at, layer] of layers.entries()) {
    if (type === "cnn" && at === 0) x = addPooledConvolution(graph, x, inputs, layer);
    else x = graph.node(at < layers.length - 1 ? "Relu" : "Softmax", [addDense(graph, x, layer)]);
  }
  return x;
};

export default exportNetwork;
