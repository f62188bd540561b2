import { isLarge } from "./matrix-plot.ts";
import { drawPlot } from "./plots.ts";
import type { FiguresPart, LinePlot, Report, ReportPart, ReportSection, TablePart } from "./report.ts";
import { STYLE, seriesColour } from "./style.ts";
import { escaped } from "./svg-file.ts";
import { numericColumns } from "./tables.ts";

/** Nothing may run or load, whatever text the data held. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";
const FEW_COLUMNS = 4;

const each = <Item>(items: readonly Item[], render: (item: Item, at: number) => string) => items.map(render).join("");

function figures(part: FiguresPart): string {
  const card = ([label, value]: readonly string[]) => `<div><dt>${escaped(label)}</dt><dd>${escaped(value)}</dd></div>`;
  return `<dl>${each(part.figures, card)}</dl>`;
}

function table(shown: TablePart): string {
  const [{ head, rows, highlight }, numeric] = [shown, numericColumns(shown)];
  const cells = (tag: string, row: readonly string[]): string =>
    each(row, (cell, column) => `<${tag}${numeric[column] ? ' class="number"' : ""}>${escaped(cell)}</${tag}>`);
  const body = each(rows, (row, at) => `<tr${at === highlight ? ' class="highlight"' : ""}>${cells("td", row)}</tr>`);
  const style = head.length <= FEW_COLUMNS ? ' class="half"' : "";
  return `<figure${style}><table><thead><tr>${cells("th", head)}</tr></thead><tbody>${body}</tbody></table></figure>`;
}

function legend({ series }: LinePlot): string {
  const swatch = (at: number): string => `<i style="background:${seriesColour(series, at)}"></i>`;
  return `<ul class="legend">${each(series, ({ name }, at) => `<li>${swatch(at)}${escaped(name)}</li>`)}</ul>`;
}

function framed(title: string, content: string, wide = false): string {
  return `<figure${wide ? "" : ' class="half"'}><figcaption>${escaped(title)}</figcaption>${content}</figure>`;
}

function part(shown: ReportPart): string {
  switch (shown.type) {
    case "text":
    case "caution":
      return `<p class="${shown.type}">${escaped(shown.text)}</p>`;
    case "figures":
      return figures(shown);
    case "table":
      return table(shown);
    case "lines":
      return framed(shown.title, drawPlot(shown).outerHTML + legend(shown));
    default:
      return framed(shown.title, drawPlot(shown).outerHTML, shown.type === "matrix" && isLarge(shown));
  }
}

function section({ heading, parts }: ReportSection): string {
  if (parts.length === 0) return "";
  return `<section>${heading ? `<h2>${escaped(heading)}</h2>` : ""}\n${parts.map(part).join("\n")}</section>\n`;
}

export function page({ title, subtitle = "", sections }: Report): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<header><h1>${escaped(title)}</h1><p>${escaped(subtitle)}</p></header>
<main>
${each(sections, section)}</main>
</body>
</html>
`;
}
