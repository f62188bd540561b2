import { BoundedMap } from "../../core/bounded-map.ts";
import { mix32 } from "../../core/random.ts";
import type { FlowRecord, RecordSide } from "../records/flow-record.ts";

const MOST_OPEN = 1 << 18;
const MOST_ENDED = 1 << 12;

/** Packets, bytes and payload bytes of each side, and when the last of them was sent. */
type Counted = [...amounts: number[], end: number];
const END = 6;

function keyOf({ addresses, sourcePort, destinationPort, protocol, origin }: FlowRecord, flow: number): number {
  let hash = mix32(origin ^ protocol) ^ ((sourcePort << 16) | destinationPort);
  for (let word = 0; word < addresses.length; word++) hash = mix32(hash) ^ addresses[word];
  return (mix32(hash) >>> 0) * 2 ** 21 + (mix32(flow) >>> 11);
}

/** Leaves in `side` what is new, and adds that to `counted`. */
function settle(side: RecordSide, counted: Counted, at: number, isTotal: boolean): void {
  if (isTotal) {
    side.packets = Math.max(0, side.packets - counted[at]);
    side.bytes = Math.max(0, side.bytes - counted[at + 1]);
    side.payloadBytes = Math.max(0, side.payloadBytes - counted[at + 2]);
  }
  counted[at] += side.packets || 0;
  counted[at + 1] += side.bytes || 0;
  counted[at + 2] += side.payloadBytes || 0;
}

/** Remembers what has been counted of each flow, so that a total since its start adds only the rest. */
export class RunningTotals {
  private readonly open = new BoundedMap<number, Counted>(MOST_OPEN);
  /** A flow's last update may come after its end. */
  private readonly ended = new BoundedMap<number, true>(MOST_ENDED);

  /**
   * Cuts the record down to what is new, and gives whether part of its flow had been counted. `flow` tells apart the
   * flows of one 5-tuple.
   */
  reduce(record: FlowRecord, flow: number, isTotal: boolean, ends: boolean): boolean {
    const key = keyOf(record, flow);
    if (!ends && this.ended.has(key)) {
      record.forward.setSilent();
      record.backward.setSilent();
      return true;
    }
    const earlier = this.open.get(key);
    const counted: Counted = earlier ?? [0, 0, 0, 0, 0, 0, 0];
    settle(record.forward, counted, 0, isTotal);
    settle(record.backward, counted, 3, isTotal);
    record.start = Math.min(record.end, Math.max(record.start, counted[END]));
    counted[END] = record.end;
    if (ends) {
      this.open.delete(key);
      this.ended.set(key, true);
    } else this.open.set(key, counted);
    return earlier !== undefined;
  }
}
