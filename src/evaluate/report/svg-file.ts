import type { PlotPart } from "./report.ts";
import { seriesColour } from "./style.ts";

const LEGEND_LINE = 18;

/** XML has no way to write most control characters. */
export const escaped = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`).replace(/\p{Cc}/gu, " ");

/** A plot as a file of its own, on white, with its legend under it. Its title is left to the caption. */
export function standAlone(plot: Element, part: PlotPart): string {
  const [width, height] = ["width", "height"].map((side) => Number(plot.getAttribute(side)));
  const series = part.type === "lines" ? part.series : [];
  const legend = series.map(({ name }, at) => {
    const y = height + LEGEND_LINE * (at + 0.5);
    const swatch = `<path d="M52,${y}h16" stroke="${seriesColour(series, at)}" stroke-width="3"/>`;
    return `${swatch}<text x="74" y="${y + 4}" text-anchor="start">${escaped(name)}</text>`;
  });
  const full = height + LEGEND_LINE * series.length + 4;
  const frame = `xmlns="http://www.w3.org/2000/svg" width="${width}" height="${full}" viewBox="0 0 ${width} ${full}"`;
  const text =
    'color="#18212c" fill="#18212c" font-family="Helvetica, Arial, sans-serif" font-size="12" text-anchor="middle"';
  const marks = plot.innerHTML.replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");
  return `<svg ${frame} ${text}><rect width="100%" height="100%" fill="#fff"/>${marks}${legend.join("")}</svg>\n`;
}
