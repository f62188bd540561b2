import type { Observation } from "weir-ids";
import { type Feed, LEAST_MEMORY_MB } from "../detector/incidents.ts";

export const timeOf = (observation: Observation): number =>
  observation.type === "conversation" ? observation.end : observation.type === "flow" ? 0 : observation.time;

/** Feeds observations in place of the traffic that gave them. */
export function replay(observations: readonly Observation[], memory = LEAST_MEMORY_MB): Feed {
  const feed: Feed = (detector) => {
    let latest = 0;
    for (const observation of observations) {
      latest = Math.max(latest, timeOf(observation));
      detector.advanceTo(latest);
      detector.observe(observation);
    }
  };
  return Object.assign(feed, { memory });
}
