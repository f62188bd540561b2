import { printable } from "../../core/printable.ts";

/** Aligns rows in columns, numbers to the right. The first row is usually the heading. */
export function formatColumns(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(printable));
  const aligners = (cells[0] ?? []).map((_, column) => {
    const width = cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
    const numeric = cells.slice(1).every((row) => /^(-?[\d,]*\.?\d+%?|-|)$/.test(row[column] ?? ""));
    return (cell: string) => (numeric ? cell.padStart(width) : cell.padEnd(width));
  });
  return cells
    .map((row) =>
      row
        .map((cell, column) => aligners[column](cell))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
