import type { TablePart } from "./report.ts";

/** A number, perhaps with a spread or as an interval, or the dash or blank that stands for none. */
const NUMBER = /^(-|[-+]?\d[\d.,]*(e-\d+)?%?( (±|to) -?[\d.]+%?)?|)$/;

/** The first column names the rows, even where its names are numbers. */
export function numericColumns({ head, rows }: TablePart): boolean[] {
  return head.map((_, column) => column > 0 && rows.every((row) => NUMBER.test(row[column] ?? "")));
}
