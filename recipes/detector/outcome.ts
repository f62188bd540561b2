import { decideBlocks, detectorSettings, type Incident, type Model, Network, withDetectorSettings } from "weir-ids";
import { type Feed, runDetector } from "./incidents.ts";

/** What `weir detect --block` would have done. */
export interface Outcome {
  /** Each in its final state. */
  readonly incidents: readonly Incident[];
  /** In seconds since 1970, on the traffic's clock. */
  readonly firstReport: number;
  readonly blocks: readonly { readonly range: Network; readonly time: number }[];
  /** Rows that the models scored. With none, nothing could have gone wrong. */
  readonly judged: number;
}

export async function outcomeOf(feed: Feed, models?: readonly Model[]): Promise<Outcome> {
  const incidents: Incident[] = [];
  const blocked = new Map<string, number>();
  let [now, firstReport] = [0, Number.POSITIVE_INFINITY];
  const { counters } = await runDetector(feed, {
    models,
    onObservation(observation) {
      if (observation.type !== "flow")
        now = Math.max(now, (observation.type === "conversation" ? observation.end : observation.time) / 1e6);
    },
    onIncident(incident) {
      firstReport = Math.min(firstReport, now);
      if (incident.state === "closed") incidents.push(incident);
      for (const range of decideBlocks(incident, { protections: [] }).block)
        if (!blocked.has(range)) blocked.set(range, now);
    },
  });
  const blocks = [...blocked].map(([range, time]) => ({ range: Network.parse(range), time }));
  return { incidents, firstReport, blocks, judged: counters.judged };
}

/** Infinite if it never was. */
export function blockTime({ blocks }: Outcome, address: string): number {
  return blocks.find(({ range }) => range.overlaps(Network.parse(address)))?.time ?? Number.POSITIVE_INFINITY;
}

export function names({ sources }: Incident, address: string): boolean {
  return sources.some((source) => Network.parse(source.address).overlaps(Network.parse(address)));
}

export const summaryOf = ({ incidents }: Outcome): string =>
  incidents
    .map(({ kind, score }) => `${kind} ${score.toFixed(2)}`)
    .join(", ")
    .slice(0, 70);

export function withoutRules(models: readonly Model[]): Model[] {
  return models.map((model) => withDetectorSettings(model, { ...detectorSettings(model), rules: [] }));
}
