import { describe, expect, test } from "vitest";
import { CaptureParser, createDetector, Random } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { LIVE, MemoryFleet, messagesOf, replayOf } from "./memory-fleet.ts";
import { busyNetwork, deal, THIN_TARGET } from "./support.ts";

const gist = (incidents) => incidents.map(({ kind, target, start }) => `${kind} ${target} ${start}`).sort();
const timeless = (reports) => reports.map(({ at: _, ...report }) => report);
const delayed = (messages, delay) => messages.map((message) => ({ ...message, at: message.at + delay(message.at) }));
const NOTHING = new Uint8Array(0);
/** What a waiting detector adds to its own log. */
const clockOnly = (from, to) =>
  Array.from({ length: 2 * (to - from) }, (_, step) => ({
    at: from + (step >> 1),
    partition: step % 2,
    message: NOTHING,
  }));

const packets = busyNetwork();
const dealt = deal(packets, 4);

describe("a replay", () => {
  const hands = dealt.map((hand, at) => messagesOf(`s${at}`, hand, replayOf(4)));
  const together = new MemoryFleet().play(...hands);

  test("gives the incidents of one machine, with a sweep and its port scans as one", async () => {
    const alone = [];
    const detector = await createDetector({
      onIncident: (incident) => incident.state === "closed" && alone.push(incident),
    });
    new CaptureParser((packet) => detector.addPacket(packet)).push(toCapture(packets));
    detector.finish();
    expect(alone.map(({ kind }) => kind).sort()).toEqual([
      "host-sweep",
      "http-flood",
      "password-guessing",
      "port-scan",
      "syn-flood",
    ]);
    expect(gist(together.closed)).toEqual(gist(alone));
    expect(together.closed.find(({ target }) => target === THIN_TARGET).seenBy).toHaveLength(4);
  });

  test("gives the same records in whatever order the sensors' messages arrive, repeats included", () => {
    const random = new Random(5);
    const queues = hands.map((hand) => [...hand]);
    const shuffled = new MemoryFleet();
    for (let left = queues; left.length > 0; left = queues.filter((queue) => queue.length > 0)) {
      for (const message of left[random.below(left.length)].splice(0, 1 + random.below(40))) {
        shuffled.take({ ...message, at: 0 });
        if (message.at < 100 && random.below(10) === 0) shuffled.take({ ...message, at: 0 });
      }
    }
    expect(timeless(shuffled.reports)).toEqual(timeless(together.reports));
    const inTurn = new MemoryFleet().play(delayed(hands.toReversed().flat(), (at) => -at));
    expect(timeless(inTurn.reports)).toEqual(timeless(together.reports));
  });

  test("goes on from a checkpoint as if nothing had happened", () => {
    const fleet = new MemoryFleet();
    const messages = hands.flatMap((hand, at) => delayed(hand, () => 3 * at)).sort((a, b) => a.at - b.at);
    for (const [index, message] of messages.entries()) {
      fleet.take(message);
      if (index % 97 === 0) fleet.restart();
    }
    expect(timeless(fleet.reports)).toEqual(timeless(together.reports));
  });

  test("gives up on a sensor that never comes", () => {
    const fleet = new MemoryFleet().play(
      delayed(hands.slice(1).flat(), (at) => -at),
      clockOnly(0, 50),
    );
    expect(fleet.reports).toEqual([]);
    expect(fleet.play(clockOnly(50, 70)).closed.map(({ kind }) => kind)).toContain("syn-flood");
  });

  test("holds no more than its bound, and says that it let go early", () => {
    const fleet = new MemoryFleet(2, 20_000).play(delayed(hands.flat(), (at) => -at));
    expect(fleet.lateBatches).toBeGreaterThan(0);
    expect(fleet.closed.map(({ kind }) => kind)).toContain("syn-flood");
  });
});

describe("live traffic", () => {
  const flood = (target, delay, seconds) => traffic(textbook["syn-flood"](200), target, { delay, seconds });
  const live = (name, packets, options) => messagesOf(name, packets, LIVE, { seconds: 200, ...options });
  const steady = live("steady", flood("192.0.2.1", 40, 5));
  const long = flood("192.0.2.2", 10, 170);
  const other = live("other", long);
  const openedAt = (fleet, target = "192.0.2.1") => fleet.reports.find((report) => report.target === target).at;
  const targets = (fleet) => fleet.closed.map(({ target }) => target).sort();
  const BOTH = ["192.0.2.1", "192.0.2.2"];

  test("is judged as each tick ends", () => {
    const fleet = new MemoryFleet().play(steady, other);
    expect(openedAt(fleet)).toBe(40.5);
    expect(fleet.lateBatches).toBe(0);
  });

  test("waits for a sensor that has died no longer than the timeout, and only once", () => {
    const diesAt = (second) =>
      new MemoryFleet().play(
        steady,
        other.filter(({ at }) => at < second),
      );
    expect(openedAt(diesAt(40))).toBeLessThanOrEqual(45);
    expect(openedAt(diesAt(30))).toBe(40.5);
  });

  test.each([20, 150])("does not wait for a sensor that is %i s late, whose attack is still one incident", (lag) => {
    const fleet = new MemoryFleet().play(
      live("steady", flood("192.0.2.1", 240, 5), { seconds: 400 }),
      delayed(other, () => lag),
    );
    expect(openedAt(fleet)).toBe(240.5);
    expect(targets(fleet)).toEqual(BOTH);
    expect(fleet.lateBatches).toBeGreaterThan(0);
  });

  test("is not carried off by a sensor whose clock is an hour ahead", () => {
    const fleet = new MemoryFleet().play(steady, live("ahead", long, { clockError: 3600 }));
    expect(openedAt(fleet)).toBe(40.5);
    expect(targets(fleet)).toEqual(BOTH);
  });

  test("still merges after an outage of the server, whichever sensor is back first", () => {
    const hands = dealt.map((hand, at) => live(`s${at}`, hand));
    const calm = new MemoryFleet().play(...hands);
    const outage = (hand, index) => delayed(hand, (at) => (at > 25 && at < 100 + index ? 100 + index - at : 0));
    const broken = new MemoryFleet().play(...hands.map(outage));
    expect(broken.lateBatches).toBe(0);
    expect(timeless(broken.reports)).toEqual(timeless(calm.reports));
  });

  test("keeps an incident open through a short silence of every sensor, and closes it after a long one", () => {
    const fleet = new MemoryFleet().play(
      other.filter(({ at }) => at < 30),
      clockOnly(30, 120),
    );
    expect(fleet.reports.at(-1).state).not.toBe("closed");
    expect(targets(fleet.play(clockOnly(120, 170)))).toEqual(["192.0.2.2"]);
  });

  test("goes on in one partition while another's detector is dead", () => {
    const floods = live(
      "wide",
      [1, 2, 3, 4].flatMap((host) => flood(`192.0.${host}.1`, 40, 2)),
    );
    const fleet = new MemoryFleet().play(floods.filter(({ at, partition }) => at < 20 || partition === 0));
    expect(fleet.reports[0].at).toBe(40.5);
    expect(fleet.closed.length).toBeLessThan(4);
  });

  test("is neither held up by a replay nor mixed with it", () => {
    const replay = delayed(messagesOf("file", flood("192.0.2.1", 40, 5), replayOf(1)), (at) => 30 - at / 2);
    const fleet = new MemoryFleet().play(steady, replay);
    expect(fleet.closed.map(({ seenBy }) => seenBy).sort()).toEqual([["file"], ["steady"]]);
    expect(openedAt(fleet)).toBe(40.5);
  });
});
