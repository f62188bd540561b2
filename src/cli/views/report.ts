import { printable } from "../../core/printable.ts";
import type { Report, ReportPart, ReportSection } from "../../evaluate/report/report.ts";
import { formatColumns } from "./columns.ts";

/** A wider confusion matrix would wrap. */
const MAX_MATRIX_CLASSES = 10;

function formatPart(part: ReportPart): string | undefined {
  if ("pageOnly" in part && part.pageOnly) return undefined;
  switch (part.type) {
    case "text":
    case "caution":
      return printable(part.text);
    case "figures":
      return formatColumns([part.figures.map(([label]) => label), part.figures.map(([, value]) => value)]);
    case "table":
      return formatColumns([part.head, ...part.rows]);
    case "matrix": {
      if (part.classes.length > MAX_MATRIX_CLASSES) return undefined;
      const rows = part.counts.map((counts, at) => [part.classes[at], ...counts.map(String)]);
      return formatColumns([["True \\ predicted", ...part.classes], ...rows]);
    }
    default:
      return undefined;
  }
}

function formatSection({ heading, parts }: ReportSection): string[] {
  const blocks = parts.flatMap((part) => formatPart(part) ?? []);
  // Sentences follow each other directly; tables get room.
  const body = blocks.map((block) => (block.includes("\n") ? `\n${block}\n` : block)).join("\n");
  if (blocks.length === 0) return [];
  return [(heading ? `${printable(heading)}\n` : "") + body.replaceAll("\n\n\n", "\n\n").replace(/^\n|\n$/g, "")];
}

/** A report's text and tables, without its plots. */
export function formatReport({ title, subtitle, sections }: Report): string {
  return [printable(subtitle ? `${title}: ${subtitle}` : title), ...sections.flatMap(formatSection)].join("\n\n");
}
