import type { OnnxGraph } from "../onnx/graph.ts";
import type { CapsuleArchitecture } from "./architecture.ts";
import { SQUASH_KNEES } from "./capsule.ts";
import { clampShare } from "./operations.ts";

/** Gives a network's arrays of weights in the order in which it made them. */
export type NextWeights = () => Float32Array;

/** Along the last axis. */
function addSquash(graph: OnnxGraph, x: string, knee: number): string {
  const squares = graph.node("ReduceSumSquare", [x], { axes: Int32Array.of(-1) });
  const scale = graph.node("Div", [graph.node("Sqrt", [squares]), graph.node("Add", [squares, graph.floats([knee])])]);
  return graph.node("Mul", [x, scale]);
}

/** `x` and the result are rows × 1 × side × side. */
function addAttention(graph: OnnxGraph, x: string, side: number, kind: "random" | "self", next: NextWeights): string {
  const [values, first, second] = [next(), next(), next()].map((weights) => graph.floats(weights, [side, side]));
  const times = (a: string, b: string): string => graph.node("MatMul", [a, b]);
  const keys = () => graph.node("Transpose", [times(x, second)], { perm: Int32Array.of(0, 1, 3, 2) });
  const scores =
    kind === "random"
      ? times(first, second)
      : graph.node("Mul", [times(times(x, first), keys()), graph.floats([side ** -0.5])]);
  return times(graph.node("Softmax", [scores], { axis: -1 }), times(x, values));
}

/** Rows × depth × side × side. */
function addMaps(graph: OnnxGraph, x: string, side: number, design: CapsuleArchitecture, next: NextWeights): string {
  const { maps, attention, fusion } = design;
  const filters = [graph.floats(next(), [maps, 1, 3, 3]), graph.floats(next())];
  const local = graph.node("Relu", [graph.node("Conv", [x, ...filters], { pads: Int32Array.of(1, 1, 1, 1) })]);
  if (attention === "none") return local;
  const global = addAttention(graph, x, side, attention, next);
  const rate = fusion === "learned" ? clampShare(next()[0]) : undefined;
  const scaled = (tensor: string, share: number): string =>
    graph.node("Mul", [tensor, graph.floats(new Array(maps).fill(share), [maps, 1, 1])]);
  return graph.node("Concat", [scaled(local, rate ?? 1), scaled(global, rate === undefined ? 1 : 1 - rate)], {
    axis: 1,
  });
}

/** Follows `capsuleNetwork`, from scaled rows to the shares of the class capsules' squared lengths. */
export function addCapsules(
  graph: OnnxGraph,
  input: string,
  { inputs, classes }: { inputs: number; classes: number },
  design: CapsuleArchitecture,
  next: NextWeights,
): string {
  const { maps, capsuleSize, attention, squash, iterations } = design;
  const [side, knee] = [Math.ceil(Math.sqrt(inputs)), SQUASH_KNEES[squash]];
  const [positions, depth] = [side ** 2, attention === "none" ? maps : 2 * maps];
  const padded = graph.node("Pad", [input, graph.integers([0, 0, 0, positions - inputs])]);
  const stacked = graph.reshape(addMaps(graph, graph.reshape(padded, [1, side, side]), side, design, next), [
    depth,
    positions,
  ]);
  const primary = addSquash(graph, graph.node("Transpose", [stacked], { perm: Int32Array.of(0, 2, 1) }), knee);
  const weights = Array.from({ length: side }, next).flatMap((line) => [...line]);
  const matrices = graph.floats(weights, [positions, classes * capsuleSize, depth]);
  const cast = graph.node("MatMul", [matrices, graph.reshape(primary, [positions, depth, 1])]);
  const votes = graph.reshape(cast, [positions, classes, capsuleSize]);

  const sumAlong = (axis: number, a: string, b: string): string =>
    graph.node("ReduceSum", [graph.node("Mul", [a, b]), graph.integers([axis])]);
  const rounds = [addSquash(graph, sumAlong(1, votes, graph.floats([1 / classes])), knee)];
  while (rounds.length < iterations) {
    const couplings = graph.node("Softmax", [sumAlong(3, votes, graph.node("Sum", rounds))], { axis: 2 });
    rounds.push(addSquash(graph, sumAlong(1, votes, couplings), knee));
  }
  const lengths = graph.reshape(sumAlong(3, rounds[iterations - 1], rounds[iterations - 1]), [classes]);
  // Where every capsule is empty, no class is favoured.
  const scores = graph.node("Max", [lengths, graph.floats([1e-37])]);
  return graph.node("Div", [scores, graph.node("ReduceSum", [scores, graph.integers([1])])]);
}
