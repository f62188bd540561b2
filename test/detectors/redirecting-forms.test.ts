import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { detectIncidents } from "weir-ids";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const CLIENT = "203.0.113.66";

/** An access log in which one client makes each visit's requests, and starts the next `gap` seconds later. */
async function blockedBy(visits, gap = 2) {
  const lines = visits.flatMap((requests, at) =>
    requests.map((request) => {
      const [method, uri, status] = request.split(" ");
      const time = new Date(1000 * gap * at).toISOString().slice(11, 19);
      return `${CLIENT} - - [01/Jan/2026:${time} +0000] "${method} ${uri} HTTP/1.1" ${status} 310 "-" "curl/8"\n`;
    }),
  );
  writeFileSync(scratch("access.log"), lines.join(""));
  return (await detectIncidents([scratch("access.log")])).reports.flatMap(({ block }) => block);
}
const repeat = (count, ...visits) => Array(count).fill(visits).flat();

const POST = "POST /login 302";
const TURNED_AWAY = [POST, "GET /account 302", "GET /login?next=/account 200"];
const LET_IN = [POST, "GET /account 200"];

test("a guesser that is refused with 401 is blocked", async () => {
  expect(await blockedBy(repeat(11, ["POST /login 401"]))).toEqual([CLIENT]);
});

test.each([
  ["a person who is sent back nine times", [...repeat(9, TURNED_AWAY), LET_IN]],
  ["an office that mistypes more often than not", repeat(30, TURNED_AWAY, TURNED_AWAY, LET_IN)],
  ["the same, at a form that refuses with 401", repeat(30, ["POST /login 401"], ["POST /login 200"])],
  ["a monitor that logs in and out", repeat(40, [POST, "GET /logout 302", "GET /login 200"])],
  ["a monitor that logs in, and then checks the form", repeat(40, [POST, "GET /login 200"])],
  ["a client that is sent on to a second factor", repeat(40, [POST, "GET /account 302", "GET /mfa/auth 200"])],
])("%s is spared", async (_, visits) => {
  expect(await blockedBy(visits)).toEqual([]);
});

test.each([0.7, 10])("a monitor that keeps no cookies, and is sent back every %d s, is spared", async (gap) => {
  expect(await blockedBy(repeat(40, TURNED_AWAY), gap)).toEqual([]);
});
