import { type Finding, partsOf } from "./finding.ts";
import type { Incident } from "./incident.ts";
import { MOST_PEAKS } from "./schema.ts";

export type Peak = NonNullable<Incident["peaks"]>[number];

/** The peaks of an incident, after one more finding. */
export function withPeaksOf(finding: Finding, earlier: readonly Peak[]): Peak[] {
  const { kind } = finding;
  const peaks = [...earlier];
  for (const { source, perSecond: rate } of partsOf(finding)) {
    const crowd = source === undefined;
    const at = peaks.findIndex((peak) => peak.kind === kind && peak.crowd === crowd);
    const before = at < 0 ? 0 : peaks[at].perSecond;
    const rated = rate !== undefined && before !== undefined && { perSecond: Math.max(before, Math.ceil(rate)) };
    peaks[at < 0 ? peaks.length : at] = { kind, crowd, ...rated };
  }
  return peaks.slice(0, MOST_PEAKS);
}
