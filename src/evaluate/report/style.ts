import type { LineSeries } from "./report.ts";

const PALETTE = ["#2f7ed8", "#e8833a", "#2aa876", "#d1477a", "#8a63d2", "#c9a400", "#22a7bd", "#9c6b4e", "#7f9a1e"];

/** Plots use these as they are, so that they also stand alone. Both suit a light page and a dark one. */
export const [ACCENT, WRONG, NEUTRAL] = [PALETTE[0], "#dd4f43", "#8b95a1"];

export function seriesColour(series: readonly LineSeries[], at: number): string {
  return series[at].dashed ? NEUTRAL : PALETTE[at % PALETTE.length];
}

export const STYLE = `
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #18212c; --soft: #5b6675; --line: #e1e5ea;
  --accent: ${ACCENT}; --caution: #fff5dd }
@media (prefers-color-scheme: dark) {
  :root { --page: #11161c; --card: #1a212a; --ink: #e5eaf0; --soft: #98a4b3; --line: #2b3541; --caution: #372e16 }
}
* { box-sizing: border-box }
body { margin: 0 auto; padding: 40px 24px 64px; max-width: 1160px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; font-variant-numeric: tabular-nums }
header::before { content: "WEIR"; color: var(--accent); font-size: 12px; font-weight: 700; letter-spacing: .2em }
h1 { margin: 2px 0; font-size: 28px; line-height: 1.25 }
h2 { margin: 24px 0 0; font-size: 19px }
h1, p, figcaption { overflow-wrap: anywhere }
p { margin: 0; color: var(--soft) }
section { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 16px; margin-top: 16px; align-items: start }
section > :not(.half) { grid-column: 1 / -1 }
@media (max-width: 820px) { section > .half { grid-column: 1 / -1 } }
figure, dl > div { margin: 0; padding: 14px 18px; background: var(--card); border: 1px solid var(--line);
  border-radius: 10px; break-inside: avoid }
figure { overflow-x: auto }
figcaption { margin-bottom: 6px; font-weight: 600 }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); gap: 12px; margin: 0 }
dt { color: var(--soft); font-size: 13px }
dd { margin: 0; font-size: 25px; font-weight: 650 }
.caution { padding: 10px 16px; background: var(--caution); color: var(--ink); border-left: 4px solid #e3a008;
  border-radius: 6px }
table { width: 100%; border-collapse: collapse; font-size: 14px }
th, td { padding: 6px 10px; text-align: left; unicode-bidi: isolate }
thead th { color: var(--soft); font-size: 13px; font-weight: 600; vertical-align: bottom }
tbody tr { border-top: 1px solid var(--line) }
.number { text-align: right }
td:not(.number), thead th:first-child { overflow-wrap: anywhere; min-width: 7em }
.highlight { background: color-mix(in srgb, var(--accent) 10%, transparent); font-weight: 600 }
.plot { display: block; width: 100%; height: auto; font: 12px system-ui, Helvetica, Arial, sans-serif }
.plot text { white-space: pre }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 6px 0 0; padding: 0; list-style: none; font-size: 13px }
.legend i { display: inline-block; width: 14px; height: 3px; margin-right: 6px; vertical-align: middle }
@media print {
  body { padding: 0; background: none; font-size: 11px }
  section > .half { grid-column: auto }
  figure:has(table) { break-inside: auto; grid-column: 1 / -1; overflow: visible }
  table, thead th, .legend, dt { font-size: 9px }
  th, td { padding: 2px 4px }
  dl { grid-template-columns: repeat(auto-fit, minmax(90px, 1fr)) }
  dd { font-size: 16px }
  h2 { break-after: avoid }
  .plot { max-height: 220mm }
}
`;
