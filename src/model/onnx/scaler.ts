import type { Scaler } from "../scaler.ts";
import { ElementType, type OnnxGraph } from "./graph.ts";

const UNUSED = { logarithm: false, centre: 0, factor: 0, fill: 0, limit: 0 };

/**
 * Does what `Scaler.transform` does, and returns the name of the result. Every output is computed both as a quantity
 * and as a category test; the form that does not apply comes out as 0, so their sum is the right one.
 */
export function addScaler(scaler: Scaler, graph: OnnxGraph, input: string): string {
  const outputs = scaler.features.flatMap((scale, feature) =>
    "categories" in scale
      ? Array.from(scale.categories, (code) => ({ ...UNUSED, feature, code }))
      : [{ ...scale, feature, code: Number.NaN }],
  );
  const each = (name: keyof (typeof outputs)[number], sign = 1) =>
    graph.floats(outputs.map((output) => sign * Number(output[name])));
  const node = (operator: string, ...inputs: string[]) => graph.node(operator, inputs);

  const x = graph.node("Gather", [input, graph.integers(outputs.map(({ feature }) => feature))], { axis: 1 });
  const signedLog = node("Mul", node("Sign", x), node("Log", node("Add", node("Abs", x), graph.floats([1]))));
  const value = node("Where", node("Greater", each("logarithm"), graph.floats([0])), signedLog, x);
  const scaled = node("Mul", node("Sub", value, each("centre")), each("factor"));
  const filled = node("Where", node("IsNaN", x), each("fill"), scaled);
  const quantity = node("Min", node("Max", filled, each("limit", -1)), each("limit"));
  return node("Add", quantity, graph.node("Cast", [node("Equal", x, each("code"))], { to: ElementType.float }));
}
