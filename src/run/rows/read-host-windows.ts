import type { Network } from "../../core/address.ts";
import { Home } from "../../incidents/direction.ts";
import { openTraffic } from "../../input/open-traffic.ts";
import type { CaptureSummary } from "../../input/packets/summary.ts";
import type { ReadOptions } from "../../input/read-options.ts";
import { LoadHistory } from "../../traffic/history/load-history.ts";
import { tableSizes } from "../../traffic/table-sizes.ts";
import type { TrafficOptions } from "../../traffic/traffic.ts";
import { isWorthJudging } from "../../traffic/windows/window-features.ts";
import { type HostWindowRow, hostWindowRow } from "../../traffic/windows/window-rows.ts";
import { observeTraffic } from "../observe-traffic.ts";

/** Asks traffic for each window that the detector would judge. */
export function windowRowsOf(onRow: (row: HostWindowRow) => void, networks?: readonly Network[]): TrafficOptions {
  const home = new Home(networks);
  const loads = new LoadHistory(tableSizes().loadHistory);
  return {
    needs: ["windows"],
    onObservation(observation) {
      if (observation.type !== "windows") return;
      loads.addWindows(observation.windows);
      for (const window of observation.windows) {
        if (isWorthJudging(window) && home.holds(window.target())) onRow(hostWindowRow(window));
      }
    },
  };
}

export async function readHostWindows(
  inputs: readonly string[],
  onRow: (row: HostWindowRow) => void,
  options: ReadOptions & { home?: readonly Network[] } = {},
): Promise<CaptureSummary> {
  const input = openTraffic(inputs, { wanted: ["packets"], recorded: true });
  return (await observeTraffic(input, windowRowsOf(onRow, options.home), options)) as CaptureSummary;
}
