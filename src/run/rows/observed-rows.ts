import type { RowWriter } from "../../table/write/write-rows.ts";
import { Traffic, type TrafficOptions } from "../../traffic/traffic.ts";
import type { RowCounts, RowSource } from "./row-source.ts";

/** Rows that are made of observations. `trafficOptions` is given the function to call at the end of each row. */
export function observedRows(writer: RowWriter, trafficOptions: (endRow: () => void) => TrafficOptions): RowSource {
  let rows = 0;
  const traffic = new Traffic(
    trafficOptions(() => {
      writer.rows.endRow();
      rows++;
    }),
  );
  return {
    addPacket: (packet) => traffic.addPacket(packet),
    openRecords: (options) => traffic.openRecords(options),
    advanceTo: (time) => traffic.advanceTo(time),
    flush: () => writer.flush(),
    async finish(): Promise<RowCounts> {
      traffic.finish();
      const { evictedConversations, droppedActivities, evictedStreams = 0, evictedQuestions = 0 } = traffic.counters;
      const evicted = evictedConversations + droppedActivities + evictedStreams + evictedQuestions;
      return { rows, evicted, droppedPackets: 0 };
    },
  };
}
