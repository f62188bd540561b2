import { expect, test } from "vitest";
import { createRing, RingReader, RingWriter } from "../../src/run/thread/ring.ts";

function ends() {
  const [ring, posted] = [createRing(), []];
  const port = { postMessage: (batch) => posted.push(structuredClone(batch)) };
  return { posted, writer: new RingWriter(ring, port), reader: new RingReader(ring) };
}

test("recurring texts arrive as they were sent, when there are more than both ends keep", () => {
  const { posted, writer, reader } = ends();
  const sent = Array.from({ length: 20_000 }, (_, at) => [`${at}`, `${at % 7}`, `${at >> 1}`, ""]).flat();
  sent.push("long".repeat(200), "long".repeat(200), "0");
  for (const text of sent) writer.begin(0).recurring(text);
  writer.flush();
  const taken = [];
  for (const batch of posted) reader.read(batch, () => taken.push(reader.recurring()));
  expect(taken).toEqual(sent);
  expect(posted.flatMap(({ values }) => values).length).toBeLessThan(sent.length / 2);
});
