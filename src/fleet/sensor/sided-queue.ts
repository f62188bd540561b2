import { HOME_SIDES, type Home } from "../../incidents/direction.ts";
import type { SentObservation } from "../wire/observations.ts";
import { ObservationQueue } from "./observation-queue.ts";

/** A queue for each side that may be at home, since only the sensor knows that, and only harm at home is reported. */
export class SidedQueue {
  private readonly queues: Map<string, ObservationQueue>;

  constructor(
    partitions: number,
    private readonly home: Home,
  ) {
    this.queues = new Map(HOME_SIDES.map((side) => [side, new ObservationQueue(partitions, side)]));
  }

  get counters(): { unsentMessages: number } {
    return { unsentMessages: [...this.queues.values()].reduce((sum, { unsent }) => sum + unsent, 0) };
  }

  add(observation: SentObservation): void {
    this.queues.get(this.home.sideOf(observation) ?? "")?.add(observation);
  }

  drain(onPart: (partition: number, part: Uint8Array) => void): void {
    for (const queue of this.queues.values()) queue.drain(onPart);
  }
}
