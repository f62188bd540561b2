import { Network } from "../core/address.ts";
import {
  parseCaptureReading,
  parseDuration,
  parseListenAddress,
  parseSampling,
  type RecordSettings,
} from "../respond/settings.ts";
import type { RecordOptions } from "../traffic/records/record-sources.ts";

/** Turns settings, as users write them, into what the readers of flow records take. */
export function recordOptions({ follow, listen, exporters, sampling, delay, readAs }: RecordSettings): RecordOptions {
  return {
    follow,
    listen: listen?.map(parseListenAddress),
    exporters: exporters?.map(Network.parse),
    sampling: sampling === undefined ? undefined : parseSampling(sampling),
    delaySeconds: delay === undefined ? undefined : parseDuration(delay),
    readAs: readAs === undefined ? undefined : parseCaptureReading(readAs),
  };
}
