import { InputError } from "../core/errors.ts";

export const DEFAULT_MEMORY_MB = 512;
export const LEAST_MEMORY_MB = 16;
const MOST_MEMORY_MB = 16_384;

/** How many entries each of the bounded tables holds. */
export function tableSizes(megabytes = DEFAULT_MEMORY_MB) {
  if (!(megabytes >= LEAST_MEMORY_MB && megabytes <= MOST_MEMORY_MB))
    throw new InputError(`give a number of megabytes from ${LEAST_MEMORY_MB} to ${MOST_MEMORY_MB}`);
  // A power of two, since several tables are indexed by masks.
  const scale = 2 ** Math.floor(Math.log2(megabytes / DEFAULT_MEMORY_MB));
  const sized = (atDefault: number): number => Math.ceil(atDefault * scale);
  return {
    conversations: sized(1 << 18),
    activityRows: sized(1 << 18),
    /** For each length of window. */
    summaries: [8000, 12_000, 20_000].map(sized),
    records: sized(1 << 19),
    busyClients: sized(1 << 13),
    useHistory: sized(1 << 17),
    probeHistory: sized(1 << 17),
    webHistory: sized(1 << 16),
    loadHistory: sized(1 << 15),
    tunnelHistory: sized(1 << 14),
    domainHistory: sized(1 << 13),
    beaconHistory: sized(1 << 16),
    seenNames: sized(1 << 20),
    namedServers: sized(1 << 17),
  };
}

export type TableSizes = ReturnType<typeof tableSizes>;
