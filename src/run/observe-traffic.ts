import type { OpenedTraffic } from "../input/open-traffic.ts";
import type { ReadOptions } from "../input/read-options.ts";
import type { InputSummary } from "../input/traffic-feed.ts";
import { Traffic, type TrafficOptions } from "../traffic/traffic.ts";

/** Runs an input to its end for its observations alone. */
export async function observeTraffic(
  input: OpenedTraffic,
  trafficOptions: TrafficOptions,
  options: ReadOptions,
): Promise<InputSummary> {
  const traffic = new Traffic(trafficOptions);
  const summary = await input.feed(traffic, options);
  traffic.finish();
  return summary;
}
