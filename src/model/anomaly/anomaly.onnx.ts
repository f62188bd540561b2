import type { OnnxExporter } from "../onnx/exporters.ts";
import type { OnnxGraph } from "../onnx/graph.ts";
import { addScaler } from "../onnx/scaler.ts";
import type { AnomalyPredictor } from "./anomaly.predictor.ts";
import { DEGREES_OF_FREEDOM, type Mixture } from "./mixture.ts";

/** Each cluster's whitening as a whole square. */
function squareWhitenings({ parts: { scaler, whitenings, surprises } }: Mixture): Float32Array {
  const { width } = scaler;
  const squares = new Float32Array(surprises.length * width * width);
  for (let line = 0, read = 0; line < surprises.length * width; read += width - (line++ % width)) {
    squares.set(whitenings.subarray(read, read + width - (line % width)), line * width + (line % width));
  }
  return squares;
}

/** Each row's surprise under each partition, rows by 1. */
function addMixture(mixture: Mixture, graph: OnnxGraph, input: string): string[] {
  const { scaler, partitions, centres, surprises, firstFeature } = mixture.parts;
  const [{ width }, squares] = [scaler, squareWhitenings(mixture)];
  const own = graph.integers(scaler.features.map((_, at) => firstFeature + at));
  const x = addScaler(scaler, graph, graph.node("Gather", [input, own], { axis: 1 }));
  const halfSquares = surprises.map(
    (_, at) => centres.subarray(at * width, (at + 1) * width).reduce((sum, value) => sum + value ** 2, 0) / -2,
  );
  let end = 0;
  return Array.from(partitions, (clusters) => {
    end += clusters;
    const ofClusters = (values: Float32Array, ...shape: number[]): string => {
      const each = values.length / surprises.length;
      return graph.floats(values.subarray((end - clusters) * each, end * each), [clusters, ...shape]);
    };
    const means = ofClusters(centres, width);
    const nearness = graph.node("Gemm", [x, means, ofClusters(halfSquares)], { transB: 1 });
    const nearest = graph.node("ArgMax", [nearness], { axis: 1, keepdims: 0 });
    const ofNearest = (tensor: string): string => graph.node("Gather", [tensor, nearest]);
    const offsets = graph.reshape(graph.node("Sub", [x, ofNearest(means)]), [1, width]);
    const whitened = graph.node("MatMul", [offsets, ofNearest(ofClusters(squares, width, width))]);
    const distance = graph.node("ReduceSumSquare", [whitened], { axes: Int32Array.of(2), keepdims: 0 });
    const ratio = graph.node("Div", [distance, graph.floats([DEGREES_OF_FREEDOM])]);
    const logarithm = graph.node("Log", [graph.node("Add", [ratio, graph.floats([1])])]);
    const tail = graph.node("Mul", [logarithm, graph.floats([(width + DEGREES_OF_FREEDOM) / 2])]);
    return graph.node("Add", [tail, ofNearest(ofClusters(surprises, 1))]);
  });
}

const exportAnomaly: OnnxExporter<AnomalyPredictor> = ({ parts, classCount }, graph, input) => {
  const { mixtures, cut, spread, normalClass, anomalyClass } = parts;
  const surprise = graph.node(
    "Sum",
    mixtures.flatMap((mixture) => addMixture(mixture, graph, input)),
  );
  const logOdds = graph.node("Div", [graph.node("Sub", [surprise, graph.floats([cut])]), graph.floats([spread])]);
  // A softmax over 0 and the log-odds, with every other class out of reach.
  const forClasses = (valueFor: (label: number) => number) =>
    graph.floats(Array.from({ length: classCount }, (_, label) => valueFor(label)));
  const scores = graph.node("Mul", [logOdds, forClasses((label) => Number(label === anomalyClass))]);
  const barred = forClasses((label) => (label === normalClass || label === anomalyClass ? 0 : -1e30));
  return graph.node("Softmax", [graph.node("Add", [scores, barred])], { axis: 1 });
};

export default exportAnomaly;
