import { csvCell } from "../../table/write/text-formats.ts";
import { drawPlot } from "./plots.ts";
import type { PlotPart, Report, ReportPart, TablePart } from "./report.ts";
import { standAlone } from "./svg-file.ts";
import { numericColumns } from "./tables.ts";

const LATEX = new Map(
  Object.entries({
    "\\": "\\textbackslash{}",
    "~": "\\textasciitilde{}",
    "^": "\\textasciicircum{}",
    "<": "\\textless{}",
    ">": "\\textgreater{}",
    "|": "\\textbar{}",
    "±": "$\\pm$",
    α: "$\\alpha$",
    γ: "$\\gamma$",
    δ: "$\\delta$",
  }),
);
/** A table with more characters in a line than this is scaled to the width of the text. */
const LINE_CHARACTERS = 64;
const NAME_CHARACTERS = 60;

/** Braces keep a bracket or star that starts a row from being read as part of the line break before it. */
function latexText(text: string): string {
  const plain = text.replace(/\p{Cc}/gu, " ");
  return plain.replace(
    /[&%$#_{}]|[\\~^<>|±αγδ]|^[[*]/g,
    (mark) => LATEX.get(mark) ?? ("[*".includes(mark) ? `{${mark}}` : `\\${mark}`),
  );
}

/** A `tabular` for `\input`. It needs the packages booktabs and graphicx. */
function latexTable(table: TablePart): string {
  const { head, rows, highlight } = table;
  const line = (cells: readonly string[], bold = false): string =>
    `${cells.map((cell) => (bold ? `\\textbf{${latexText(cell)}}` : latexText(cell))).join(" & ")} \\\\`;
  const columns = numericColumns(table).map((numeric) => (numeric ? "r" : "l"));
  const body = rows.map((row, at) => line(row, at === highlight));
  const tabular = [
    `\\begin{tabular}{${columns.join("")}}`,
    "\\toprule",
    line(head),
    "\\midrule",
    ...body,
    "\\bottomrule",
  ];
  const widths = head.map((name, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), name.length));
  const isWide = widths.reduce((sum, width) => sum + width + 2, 0) > LINE_CHARACTERS;
  return isWide
    ? `\\resizebox{\\linewidth}{!}{%\n${tabular.join("\n")}\n\\end{tabular}}\n`
    : `${tabular.join("\n")}\n\\end{tabular}\n`;
}

/** Plain numbers that a program can read: a spread or an interval becomes two columns, and `%` moves to the heading. */
function csvTable(table: TablePart): string {
  const numeric = numericColumns(table);
  const columns = table.head.flatMap((name, at) => {
    const cells = table.rows.map((row) => row[at] ?? "");
    if (!numeric[at]) return [[name, ...cells]];
    const has = (mark: string): boolean => cells.some((cell) => cell.includes(mark));
    const names = has(" ± ") ? [name, `${name} SD`] : has(" to ") ? [`${name} low`, `${name} high`] : [name];
    const numbers = cells.map((cell) => (cell === "-" ? [] : cell.replace(/[,%]/g, "").split(/ ± | to /)));
    return names.map((own, part) => [has("%") ? `${own} (%)` : own, ...numbers.map((parts) => parts[part] ?? "")]);
  });
  return `${columns[0].map((_, row) => columns.map((column) => csvCell(column[row])).join(",")).join("\n")}\n`;
}

function tableOf(part: ReportPart): TablePart | undefined {
  if (part.type === "table") return part;
  if (part.type === "figures") return { type: "table", head: ["Figure", "Value"], rows: part.figures };
  if (part.type !== "matrix") return undefined;
  const rows = part.counts.map((counts, at) => [part.classes[at], ...counts.map(String)]);
  return { type: "table", head: ["True \\ predicted", ...part.classes], rows };
}

const isPlot = (part: ReportPart): part is PlotPart =>
  ["lines", "bars", "spread", "swarm", "matrix"].includes(part.type);

/** The content of each file, by a name made from its section's heading and its own title. */
export function reportFiles({ sections }: Report): Map<string, string> {
  const files = new Map<string, string>();
  const taken = new Map<string, number>();
  const slug = (text = "") =>
    text
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-")
      .slice(0, NAME_CHARACTERS);
  for (const { heading, parts } of sections) {
    for (const part of parts) {
      const table = tableOf(part);
      if (!table && !isPlot(part)) continue;
      const base =
        [slug(heading), slug("title" in part ? part.title : undefined)].filter(Boolean).join("--") || "results";
      const count = (taken.get(base) ?? 0) + 1;
      taken.set(base, count);
      const name = count > 1 ? `${base}_${count}` : base;
      if (table) files.set(`${name}.csv`, csvTable(table)).set(`${name}.tex`, latexTable(table));
      if (isPlot(part)) files.set(`${name}.svg`, standAlone(drawPlot(part), part));
    }
  }
  return files;
}
