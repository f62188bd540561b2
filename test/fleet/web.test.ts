import { expect, test } from "vitest";
import { requestFeed } from "../../recipes/web/requests.ts";
import { decodeBatch } from "../../src/fleet/wire/batch.ts";
import { INJECTIONS, PROBES, pageLoad, query, webIncidents } from "../support/web.ts";
import { MemoryFleet, replayOf, sensorOf } from "./memory-fleet.ts";

const REQUESTS = [
  ...pageLoad({ client: "203.0.113.1", agent: "private-agent" }),
  { uri: "/private-page?note=private-note", client: "203.0.113.1" },
  ...PROBES.map((probe) => ({ ...probe, client: "203.0.113.2" })),
  ...INJECTIONS.map((value) => query(value, { client: "203.0.113.3" })),
  { uri: "/", headers: `Cookie: sid=private-cookie${INJECTIONS[2]}\n`, client: "203.0.113.4" },
];

function sent() {
  const messages = [];
  const { meter, end } = sensorOf("a", replayOf(1), 2, (partition, message) =>
    messages.push({ at: 0, partition, message }),
  );
  requestFeed(REQUESTS, 1e6)(meter);
  end();
  return messages;
}

const essence = (incidents) =>
  incidents
    .map(({ kind, events, reasons, score, sources: [{ address, grounds, doubt }] }) => ({
      address,
      kind,
      events,
      reasons,
      score,
      grounds,
      doubt,
    }))
    .sort((a, b) => a.address.localeCompare(b.address));

test("a fleet finds the web attacks and scans that one machine finds, for the same reasons", async () => {
  const alone = essence(await webIncidents(REQUESTS));
  expect(alone.map(({ kind }) => kind)).toEqual(["web-scan", "web-attack", "web-attack"]);
  expect(essence(new MemoryFleet().play(sent()).closed)).toEqual(alone);
});

test("neither secrets nor the text of ordinary requests leave the sensor", () => {
  const text = `${Buffer.concat(sent().flatMap(({ message }) => decodeBatch(message).parts))}`;
  expect(text).toContain("phpmyadmin");
  expect(text).not.toContain("private");
});
