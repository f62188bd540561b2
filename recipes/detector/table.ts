import type { Table } from "weir-ids";
import type { Example } from "./examples.ts";

export function tableOf(
  examples: readonly Example[],
  features: readonly string[],
  classOf: (example: Example) => string,
): Table {
  const columns = features.map((name) => ({
    type: "number" as const,
    name,
    values: Float32Array.from(examples.map((example) => example.features[name])),
  }));
  const levels = [...new Set(examples.map(classOf))].sort();
  const codes = Int32Array.from(examples, (example) => levels.indexOf(classOf(example)));
  return {
    source: "lab runs, public captures and generated traffic",
    rows: examples.length,
    columns: [...columns, { type: "text", name: "label", codes, levels }],
  };
}
