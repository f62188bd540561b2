import { drawBars, drawLines, drawSpread } from "./plots.ts";
import type { FiguresPart, LinePlot, MatrixPlot, Report, ReportPart, ReportSection, TablePart } from "./report.ts";
import { STYLE, seriesColour } from "./style.ts";

/** Nothing may run or load, whatever text the data held. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";
const NUMBER = /^(-|-?[\d.,]+%?( ± [\d.]+%?)?|)$/;
/** A matrix of more classes than this takes the page's whole width. */
const FEW_CLASSES = 5;
const FEW_COLUMNS = 4;

const escaped = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const each = <Item>(items: readonly Item[], render: (item: Item, at: number) => string) => items.map(render).join("");

function figures(part: FiguresPart): string {
  const card = ([label, value]: readonly string[]) => `<div><dt>${escaped(label)}</dt><dd>${escaped(value)}</dd></div>`;
  return `<dl>${each(part.figures, card)}</dl>`;
}

function table({ head, rows, highlight }: TablePart): string {
  const numeric = head.map((_, column) => column > 0 && rows.every((row) => NUMBER.test(row[column] ?? "")));
  const cells = (tag: string, row: readonly string[]): string =>
    each(row, (cell, column) => `<${tag}${numeric[column] ? ' class="number"' : ""}>${escaped(cell)}</${tag}>`);
  const body = each(rows, (row, at) => `<tr${at === highlight ? ' class="highlight"' : ""}>${cells("td", row)}</tr>`);
  const style = head.length <= FEW_COLUMNS ? ' class="half"' : "";
  return `<figure${style}><table><thead><tr>${cells("th", head)}</tr></thead><tbody>${body}</tbody></table></figure>`;
}

function matrix({ classes, counts }: MatrixPlot): string {
  const totals = counts.map((row) => row.reduce((sum, count) => sum + count, 0));
  const rows = [...classes.keys()].filter((row) => totals[row] > 0);
  const columns = [...classes.keys()].filter((column) => counts.some((row) => row[column] > 0) || totals[column] > 0);
  const cell = (row: number, column: number): string => {
    const count = counts[row][column];
    if (count === 0) return "<td></td>";
    const share = count / totals[row];
    const shade = `color-mix(in srgb, var(--${row === column ? "accent" : "wrong"}) ${Math.round(8 + 57 * share)}%, transparent)`;
    return `<td style="background:${shade}" title="${(100 * share).toFixed(2)}% of the row">${count.toLocaleString("en")}</td>`;
  };
  const head = each(columns, (column) => `<th><span>${escaped(classes[column])}</span></th>`);
  const body = each(rows, (row) => `<tr><th>${escaped(classes[row])}</th>${each(columns, (at) => cell(row, at))}</tr>`);
  const style = classes.length > FEW_CLASSES ? "matrix many" : "matrix";
  return `<table class="${style}"><thead><tr><th>True ↓ Predicted →</th>${head}</tr></thead><tbody>${body}</tbody></table>`;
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
      return framed(shown.title, drawLines(shown) + legend(shown));
    case "bars":
      return framed(shown.title, drawBars(shown));
    case "spread":
      return framed(shown.title, drawSpread(shown));
    case "matrix":
      return framed(shown.title, matrix(shown), shown.classes.length > FEW_CLASSES);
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
