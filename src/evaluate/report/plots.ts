import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { spreadOf } from "../../metrics/spread.ts";
import { matrixOptions, shorten } from "./matrix-plot.ts";
import type { Axis, BarPlot, LinePlot, PlotPart, SpreadPlot, SwarmPlot } from "./report.ts";
import { ACCENT, NEUTRAL, seriesColour, WRONG } from "./style.ts";

const WIDTH = 520;
const ROW_HEIGHT = 22;
/** Lines with no more points than this show each as a dot. */
const FEW_POINTS = 12;
/** A swarm has this many piles of dots on each side of 0. */
const PILES = 50;

function draw(options: Plot.PlotOptions): Element {
  const { document } = parseHTML("<html></html>");
  const svg = Plot.plot({ document, width: WIDTH, className: "plot", marginBottom: 42, ...options });
  svg.querySelector("style")?.remove();
  return svg;
}

/** At most seven characters, which the margins have room for. An axis with one value would print all its digits. */
function tickFormat(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e5) return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 });
  if (size > 0 && size < 1e-4) return Number(value.toPrecision(2)).toExponential();
  return value.toLocaleString("en", size < 10 ? { maximumFractionDigits: 5 } : { maximumSignificantDigits: 5 });
}

function scale({ label, domain, log }: Axis): Plot.ScaleOptions {
  const logarithmic = log && ({ type: "log", ticks: 5, tickFormat: "~g" } as const);
  return {
    label,
    domain,
    grid: true,
    clamp: true,
    nice: !domain,
    labelArrow: "none",
    ticks: 6,
    tickFormat,
    ...logarithmic,
  };
}

/** Rows are placed by index, since two names may be equal once they are cut short. */
function namedRows(names: readonly string[], x: Axis): Plot.PlotOptions {
  const { labels, width } = shorten(names);
  return {
    height: 56 + ROW_HEIGHT * names.length,
    marginTop: 8,
    marginLeft: width,
    marginRight: 48,
    x: { ...scale(x), ticks: 4, labelAnchor: "center" },
    y: { type: "band", domain: [...names.keys()], tickFormat: (at) => labels[at], tickSize: 0, label: null },
  };
}

function drawLines({ x, y, series, curve }: LinePlot): Element {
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
  // There is no epoch 1.5.
  const steps = new Set(series.flatMap(({ points }) => points.map((point) => point.x)));
  const isCount = !x.domain && steps.size < 10 && [...steps].every((step) => step >= 1 && step < 10 && step % 1 === 0);
  return draw({
    height: 320,
    marginTop: 28,
    marginLeft: 64,
    marginRight: 28,
    x: { ...scale(x), ...(isCount && { ticks: [...steps] }), labelAnchor: "center" },
    y: scale(y),
    marks,
  });
}

function drawBars({ bars, label }: BarPlot): Element {
  const rows = bars.map(({ value }, y) => ({ x: value, y }));
  const text = ({ x }: { x: number }): string => x.toLocaleString("en", { maximumSignificantDigits: 3 });
  return draw({
    ...namedRows(
      bars.map(({ name }) => name),
      { label },
    ),
    marks: [
      Plot.barX(rows, { x: "x", y: "y", fill: ACCENT, rx: 2, insetTop: 2, insetBottom: 2 }),
      Plot.text(rows, { x: "x", y: "y", text, textAnchor: "start", dx: 5 }),
    ],
  });
}

function drawSpread({ rows, label }: SpreadPlot): Element {
  const dots = rows.flatMap(({ values }, y) => values.map((x) => ({ x, y })));
  const ranges = rows.map(({ values }, y) => ({ ...spreadOf(values), y }));
  return draw({
    ...namedRows(
      rows.map(({ name }) => name),
      { label },
    ),
    marks: [
      Plot.ruleY(ranges, { y: "y", x1: "min", x2: "max", stroke: ACCENT, strokeOpacity: 0.4 }),
      Plot.dot(dots, { x: "x", y: "y", fill: ACCENT, fillOpacity: 0.55, r: 4 }),
      Plot.tickX(ranges, { x: "mean", y: "y", strokeWidth: 2, insetTop: 2, insetBottom: 2 }),
    ],
  });
}

/** Dots that fall in one narrow stretch are piled up and down from their row's line. */
function piledDots({ rows }: SwarmPlot) {
  const reach = Math.max(...rows.flatMap(({ dots }) => dots.map(({ value }) => Math.abs(value)))) || 1;
  return rows.flatMap(({ dots }, row) => {
    const piles = new Map<number, number>();
    const placed = dots.map(({ value, rank }) => {
      const pile = Math.round((PILES * value) / reach);
      const height = piles.get(pile) ?? 0;
      piles.set(pile, height + 1);
      return { x: value, lift: height % 2 ? -(height + 1) / 2 : height / 2, rank };
    });
    const step = Math.min(0.08, 0.8 / Math.max(...piles.values()));
    return placed.map(({ x, lift, rank }) => ({ x, y: row + lift * step, rank }));
  });
}

function drawSwarm(plot: SwarmPlot): Element {
  const names = plot.rows.map(({ name }) => name);
  const { y, ...layout } = namedRows(names, { label: `${plot.label} (blue: low value, red: high)` });
  return draw({
    ...layout,
    y: { ...y, type: "linear", domain: [names.length - 0.5, -0.5], ticks: [...names.keys()] },
    color: { type: "linear", domain: [0, 1], range: [ACCENT, WRONG], unknown: NEUTRAL },
    marks: [
      Plot.ruleX([0], { strokeOpacity: 0.4 }),
      Plot.dot(piledDots(plot), { x: "x", y: "y", fill: ({ rank }) => rank ?? NaN, r: 1.8, fillOpacity: 0.8 }),
    ],
  });
}

export function drawPlot(plot: PlotPart): Element {
  switch (plot.type) {
    case "lines":
      return drawLines(plot);
    case "bars":
      return drawBars(plot);
    case "spread":
      return drawSpread(plot);
    case "swarm":
      return drawSwarm(plot);
    case "matrix":
      return draw(matrixOptions(plot));
  }
}
