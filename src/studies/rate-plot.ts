import type { LinePlot } from "../evaluate/report/report.ts";

/** Percentages of some points, such as a selection's curve, against another of their fields. */
export function ratePlot<Field extends string>(
  title: string,
  points: readonly { readonly [Name in NoInfer<Field>]?: number }[],
  x: readonly [field: Field, label: string],
  lines: readonly (readonly [field: Field, name: string])[],
): LinePlot {
  const series = lines.map(([field, name]) => ({
    name,
    points: points.map((point) => ({ x: point[x[0]] ?? NaN, y: 100 * (point[field] ?? NaN) })),
  }));
  return { type: "lines", title, x: { label: x[1] }, y: { label: "On validation rows (%)" }, series };
}
