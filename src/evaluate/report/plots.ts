import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { spreadOf } from "../../metrics/spread.ts";
import type { Axis, BarPlot, LinePlot, SpreadPlot } from "./report.ts";
import { seriesColour } from "./style.ts";

const WIDTH = 520;
const ROW_HEIGHT = 22;
const LABEL_CHARACTERS = 36;
const CHARACTER_WIDTH = 6.6;
/** Lines with no more points than this show each as a dot. */
const FEW_POINTS = 12;

function draw(options: Plot.PlotOptions): string {
  const { document } = parseHTML("<html></html>");
  const svg = Plot.plot({ document, width: WIDTH, className: "plot", marginBottom: 42, ...options });
  svg.querySelector("style")?.remove();
  return svg.outerHTML;
}

function scale({ label, domain, log }: Axis): Plot.ScaleOptions {
  const logarithmic = log && ({ type: "log", ticks: 5, tickFormat: "~g" } as const);
  return { label, domain, grid: true, clamp: true, nice: !domain, labelArrow: "none", ticks: 6, ...logarithmic };
}

/** Rows are placed by index, since two names may be equal once they are cut short. */
function namedRows(names: readonly string[], x: Axis): Plot.PlotOptions {
  const half = LABEL_CHARACTERS / 2;
  const labels = names.map((name) =>
    name.length > 2 * half ? `${name.slice(0, half - 1)}…${name.slice(-half)}` : name,
  );
  return {
    height: 56 + ROW_HEIGHT * names.length,
    marginTop: 8,
    marginLeft: 16 + CHARACTER_WIDTH * Math.max(...labels.map((label) => label.length)),
    marginRight: 48,
    x: { ...scale(x), ticks: 4, labelAnchor: "center" },
    y: { type: "band", domain: [...names.keys()], tickFormat: (at) => labels[at], tickSize: 0, label: null },
  };
}

export function drawLines({ x, y, series, curve }: LinePlot): string {
  const floor = (value: number, axis: Axis): number => (axis.log ? Math.max(value, axis.domain?.[0] ?? 0) : value);
  const marks = series.flatMap(({ points: given, dashed }, at) => {
    const points = given.map((point) => ({ ...point, x: floor(point.x, x), y: floor(point.y, y) }));
    const colour = seriesColour(series, at);
    const banded = points.some((point) => point.low !== undefined);
    return [
      banded ? Plot.areaY(points, { x: "x", y1: "low", y2: "high", fill: colour, fillOpacity: 0.14, curve }) : [],
      Plot.line(points, {
        x: "x",
        y: "y",
        stroke: colour,
        strokeWidth: 2,
        strokeDasharray: dashed ? "4 5" : undefined,
        curve,
      }),
      points.length <= FEW_POINTS && !dashed ? Plot.dot(points, { x: "x", y: "y", fill: colour, r: 2.5 }) : [],
    ];
  });
  return draw({
    height: 320,
    marginTop: 28,
    marginLeft: 52,
    x: { ...scale(x), labelAnchor: "center" },
    y: scale(y),
    marks,
  });
}

export function drawBars({ bars, label }: BarPlot): string {
  const rows = bars.map(({ value }, y) => ({ x: value, y }));
  const text = ({ x }: { x: number }): string => x.toLocaleString("en", { maximumSignificantDigits: 3 });
  return draw({
    ...namedRows(
      bars.map(({ name }) => name),
      { label },
    ),
    marks: [
      Plot.barX(rows, { x: "x", y: "y", fill: "var(--accent)", rx: 2, insetTop: 2, insetBottom: 2 }),
      Plot.text(rows, { x: "x", y: "y", text, textAnchor: "start", dx: 5 }),
    ],
  });
}

export function drawSpread({ rows, label }: SpreadPlot): string {
  const dots = rows.flatMap(({ values }, y) => values.map((x) => ({ x, y })));
  const ranges = rows.map(({ values }, y) => ({ ...spreadOf(values), y }));
  return draw({
    ...namedRows(
      rows.map(({ name }) => name),
      { label },
    ),
    marks: [
      Plot.ruleY(ranges, { y: "y", x1: "min", x2: "max", stroke: "var(--accent)", strokeOpacity: 0.4 }),
      Plot.dot(dots, { x: "x", y: "y", fill: "var(--accent)", fillOpacity: 0.55, r: 4 }),
      Plot.tickX(ranges, { x: "mean", y: "y", strokeWidth: 2, insetTop: 2, insetBottom: 2 }),
    ],
  });
}
