import { expect, test } from "vitest";
import { decideBlocks } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { Connection } from "../../generator/connection.ts";
import { hostOf } from "../../generator/scenario.ts";
import { incidentsIn } from "../../recipes/detector/incidents.ts";
import { textbook, traffic } from "../support/traffic.ts";

const SERVER = "192.0.2.10";
const CLIENT = "203.0.113.66";

/** The service's only client fetches `pages` in `seconds`, pauses, and then floods it. */
async function decisionAfter(pages, seconds, pause) {
  const browse = (scene, host) => {
    for (let page = 0; page < pages; page++) {
      const time = (page * seconds) / pages;
      const connection = new Connection(scene, hostOf(CLIENT), { host, port: 80 }, time, { roundTrip: 0.01 });
      connection.fetch(scene.around(400, 0.4), scene.around(3000, 1)).close();
    }
  };
  const flood = traffic(textbook["http-flood"](CLIENT), SERVER, { delay: seconds + pause, seconds: 5 });
  const found = await incidentsIn(toCapture([...traffic(browse, SERVER, { seconds, seed: 3 }), ...flood]));
  expect(found).toMatchObject([{ kind: "http-flood" }]);
  return decideBlocks(found[0], { protections: [] });
}

test.each([
  [8, 4],
  [30, 5],
  [40, 120],
  [200, 20],
])("an idle service's only visitor is blocked after %i fetches in %i s", async (pages, seconds) => {
  expect((await decisionAfter(pages, seconds, 70)).block).toEqual([CLIENT]);
});

test.each([
  [2000, 200],
  [200, 200],
  [200, 1500],
])("a proxy is spared after %i fetches in %i s", async (pages, seconds) => {
  const { block, spared } = await decisionAfter(pages, seconds, 0);
  expect([block, spared]).toEqual([[], [{ address: CLIENT, reason: expect.stringContaining("like a proxy") }]]);
});
