import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Random } from "weir-ids";
import { OVER_TCP, OVER_UDP, SECRET } from "./dialogues.ts";
import { analyse, base64, brief, briefs, CLIENT, datagrams, frames, PORT, SERVER, segments } from "./wire.ts";

function expectRead(list, service, expected, proved) {
  const { messages, services, counters } = analyse(frames(list));
  expect(messages.map(brief)).toEqual(expected);
  expect(services.at(-1)).toBe(service);
  expect(counters.malformedMessages).toBe(0);
  for (const { ends } of messages)
    expect(ends).toMatchObject({ client: CLIENT, server: SERVER, serverPort: PORT, proved });
  const kept = JSON.stringify(messages, (key, value) => (key === "concealed" ? undefined : value));
  for (const secret of [SECRET, base64(`ann:${SECRET}`)]) expect(kept).not.toContain(secret);
}

const ranges = (places) => places.slice(1).map((to, index) => [places[index], to]);

/** Pieces that overlap, come twice and come out of order. Nothing tells where a server's greeting begins but its first piece. */
function disorder(random) {
  return ({ data, isClient }, index) => {
    const cuts = Array.from({ length: random.below(6) }, () => random.below(data.length));
    const pieces = ranges([...new Set([0, ...cuts, data.length])].sort((a, b) => a - b));
    const seen = pieces.flatMap(([from, to]) => [
      [from, to],
      ...(random.below(3) ? [] : [[random.below(from + 1), to]]),
    ]);
    const fixed = index === 0 && !isClient ? seen.splice(0, 1) : [];
    return [
      ...fixed,
      ...seen
        .map((piece) => [random.below(100), piece])
        .sort(([a], [b]) => a - b)
        .map(([, piece]) => piece),
    ];
  };
}

describe.each(OVER_TCP)("%s", (_name, service, writes, expected) => {
  test("is read, and keeps no secret", () => expectRead(segments(writes), service, expected, true));

  test("is read a byte at a time", () => {
    const cut = ({ data }) => ranges(Array.from({ length: data.length + 1 }, (_, at) => at));
    expectRead(segments(writes, { cut }), service, expected, true);
  });

  test("is read wherever its writes are cut in two", () => {
    const longest = Math.max(...writes.map(({ data }) => data.length));
    const all = Array.from({ length: longest }, (_, at) => {
      const cut = ({ data }) => ranges(at + 1 < data.length ? [0, at + 1, data.length] : [0, data.length]);
      return frames(segments(writes, { cut }), { fromPort: 2000 + at, start: at * 5e6 });
    });
    const { messages } = analyse(all.flat());
    const read = all.map((_, at) => messages.filter(({ ends }) => ends.clientPort === 2000 + at).map(brief));
    expect(read).toEqual(all.map(() => expected));
  });

  test("is read from segments that overlap, repeat and overtake each other", () => {
    const property = fc.property(fc.nat(), (seed) => {
      expect(briefs(frames(segments(writes, { cut: disorder(new Random(seed)) })))).toEqual(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test("is read without its handshake, but proves nothing", () => {
    expectRead(segments(writes, { opens: false }), service, expected, false);
  });

  test("gives no message that is not wanted, and is still named", () => {
    for (const type of ["dns", "tls", "login"]) {
      const { messages, services } = analyse(frames(segments(writes)), { needs: [type] });
      expect(messages.filter((message) => message.type !== type)).toEqual([]);
      if (type === "login") expect(services.at(-1)).toBe(service);
    }
  });
});

test.each(OVER_UDP)("%s is read from datagrams", (_name, service, writes, expected) => {
  expectRead(datagrams(writes), service, expected, false);
});
