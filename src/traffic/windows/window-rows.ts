import type { Network } from "../../core/address.ts";
import { LoadHistory } from "../history/load-history.ts";
import { tableSizes } from "../table-sizes.ts";
import { HostWindows } from "./host-windows.ts";
import { isWorthJudging, type WindowFeatures, windowFeatures } from "./window-features.ts";
import { VIEWS } from "./window-key.ts";
import type { WindowSummary } from "./window-summary.ts";

/** One row of the `host-windows` profile: which window it is, and what a model sees of it. */
export interface HostWindowRow {
  /** Microseconds since 1970. */
  readonly start: number;
  readonly view: (typeof VIEWS)[number];
  /** In the target view, the busiest source. */
  readonly source: string;
  /** In the source view, the range of the hosts tried. */
  readonly target: string;
  readonly protocol: number;
  /** The ports that most packets used. */
  readonly sourcePort: number;
  readonly targetPort: number;
  /** NaN marks a missing value. */
  readonly features: WindowFeatures;
}

export function hostWindowRow(window: WindowSummary): HostWindowRow {
  return {
    start: window.start,
    view: VIEWS[window.view],
    source: window.source().toString(),
    target: window.target().toString(),
    protocol: window.protocol,
    sourcePort: window.topSourcePorts.keys[window.topSourcePorts.heaviest()],
    targetPort: window.topTargetPorts.keys[window.topTargetPorts.heaviest()],
    features: windowFeatures(window),
  };
}

/** Windows that call `onRow` for each one that the detector would judge. Feed them through `Conversations`. */
export function hostWindowRows(onRow: (row: HostWindowRow) => void, home?: readonly Network[]): HostWindows {
  const loads = new LoadHistory(tableSizes().loadHistory);
  const onWindows = (closed: readonly WindowSummary[]): void => {
    loads.addWindows(closed);
    for (const window of closed) if (isWorthJudging(window)) onRow(hostWindowRow(window));
  };
  return new HostWindows({ home, onWindows });
}
