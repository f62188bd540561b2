/** A report is plain data: the same value prints on a terminal and renders as a page. All of its text stays text. */
export interface Report {
  readonly title: string;
  readonly subtitle?: string;
  readonly sections: readonly ReportSection[];
}

export interface ReportSection {
  readonly heading?: string;
  readonly parts: readonly ReportPart[];
}

export type ReportPart = TextPart | FiguresPart | TablePart | PlotPart;
export type PlotPart = LinePlot | BarPlot | SpreadPlot | SwarmPlot | MatrixPlot;

export interface TextPart {
  /** A caution is something that changes how the figures should be read. */
  readonly type: "text" | "caution";
  readonly text: string;
  readonly pageOnly?: boolean;
}

/** A row of headline figures. */
export interface FiguresPart {
  readonly type: "figures";
  readonly figures: readonly (readonly [label: string, value: string])[];
}

export interface TablePart {
  readonly type: "table";
  /** Names its files when it is exported. */
  readonly title?: string;
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** The index of a row to emphasise. */
  readonly highlight?: number;
  /** Too much for a terminal. */
  readonly pageOnly?: boolean;
}

export interface Axis {
  readonly label: string;
  readonly domain?: readonly [number, number];
  /** Values under the domain's start, such as 0, are drawn at that start. */
  readonly log?: boolean;
}

export interface LineSeries {
  readonly name: string;
  /** `low` and `high` shade a band around the line. */
  readonly points: readonly { readonly x: number; readonly y: number; readonly low?: number; readonly high?: number }[];
  /** For a reference, such as chance. */
  readonly dashed?: boolean;
}

export interface LinePlot {
  readonly type: "lines";
  readonly title: string;
  readonly x: Axis;
  readonly y: Axis;
  readonly series: readonly LineSeries[];
  readonly curve?: "linear" | "step-before" | "step-after";
}

export interface BarPlot {
  readonly type: "bars";
  readonly title: string;
  readonly label: string;
  readonly bars: readonly { readonly name: string; readonly value: number }[];
}

/** A dot for each value of a row, and a mark at their mean. */
export interface SpreadPlot {
  readonly type: "spread";
  readonly title: string;
  readonly label: string;
  readonly rows: readonly { readonly name: string; readonly values: readonly number[] }[];
}

/** A dot for each value of a row, piled up where they crowd, and coloured by a `rank` from 0 to 1 if it has one. */
export interface SwarmPlot {
  readonly type: "swarm";
  readonly title: string;
  readonly label: string;
  readonly rows: readonly {
    readonly name: string;
    readonly dots: readonly { readonly value: number; readonly rank?: number }[];
  }[];
}

/** Counts by true and predicted class, shaded by each cell's share of its row. */
export interface MatrixPlot {
  readonly type: "matrix";
  readonly title: string;
  readonly classes: readonly string[];
  readonly counts: readonly (readonly number[])[];
  readonly pageOnly?: boolean;
}
