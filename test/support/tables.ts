import { textColumn } from "weir-ids";

/** A table from arrays of numbers or of text, by column name. */
export function tableOf(columns) {
  const typed = Object.entries(columns).map(([name, values]) =>
    typeof values[0] === "string"
      ? textColumn(name, values)
      : { type: "number", name, values: Float32Array.from(values) },
  );
  return { source: "rows.csv", rows: Object.values(columns)[0].length, columns: typed };
}
