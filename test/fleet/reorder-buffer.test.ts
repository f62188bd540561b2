import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { ReorderBuffer } from "../../src/fleet/detector/reorder-buffer.ts";

const TIMEOUT_MS = 2000;

function restored(buffer) {
  const [copy, parts] = [new ReorderBuffer(buffer.channel, TIMEOUT_MS), []];
  copy.restore(structuredClone(buffer.store(parts)), parts);
  return copy;
}

test.each([true, false])(
  "a buffer restored before each message releases as one that never stopped (live: %s)",
  (live) => {
    const [random, channel] = [new Random(5), { id: "", live, senders: 3 }];
    const steady = new ReorderBuffer(channel, TIMEOUT_MS);
    let [restarted, clock, releases] = [new ReorderBuffer(channel, TIMEOUT_MS), 1e6, 0];
    for (let step = 0; step < 6000; step++) {
      clock += random.below(200) === 0 ? random.pick([1500, 5000, 125_000]) : random.below(60);
      const id = `${Math.min(random.below(12), random.below(12))}`;
      const lag = random.below(30) === 0 ? random.pick([-9000, 1000, 9000]) : 0;
      // In every other stretch, nobody keeps time.
      const drift = Math.floor(step / 300) % 2 ? 3000 : 0;
      const watermark = 500_000 * Math.floor((clock - lag - drift) / 500);
      const times = random.below(3) === 0 ? [watermark] : [];
      const ended = random.below(50) === 0;
      const batch = {
        channel,
        sender: { id, name: id },
        watermark,
        ended,
        times,
        parts: times.map(() => Uint8Array.of(1)),
      };
      restarted = restored(restarted);
      const [ours, theirs] = [steady, restarted].map((buffer) => {
        if (step % 7 > 0) buffer.add(batch, { serverTime: clock, clock });
        return JSON.stringify([buffer.release(clock), buffer.store([])]);
      });
      expect(ours).toBe(theirs);
      releases += Number(!ours.startsWith("[null"));
    }
    expect(releases).toBeGreaterThan(200);
  },
);
