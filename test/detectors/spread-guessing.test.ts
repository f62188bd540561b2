import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { detectIncidents } from "weir-ids";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const CLIENT = "203.0.113.66";

/** sshd's lines for one client, as pairs of a second and its text. */
const tries = (client, seconds, userOf, verb = "Failed") =>
  seconds.map((second, at) => [second, `${verb} password for ${userOf(at)} from ${client} port ${1024 + at} ssh2`]);
const accepted = (client, user, second = 0) => tries(client, [second], () => user, "Accepted");
const timer = (count, start, interval) => Array.from({ length: count }, (_, at) => start + at * interval);
const scattered = (at) => `100.${64 + at}.0.1`;
const [root, app] = ["root", "app"].map((name) => () => name);
const listed = (at) => ["admin", "oracle", "git", "pi", "test"][at];
const madeUp = (at) => `invalid user guest${at}`;
/** Twelve clients that each fail so often, once a minute. */
const crowd = (userOf, count) =>
  timer(12, 0, 1).flatMap((at) => tries(scattered(at), timer(count, 10 + 4 * at, 60), userOf));

async function blockedBy(parts, settings?) {
  const lines = parts
    .flat()
    .sort(([one], [other]) => one - other)
    .map(([second, text], at) => `${new Date(1.7e12 + 1000 * second).toISOString()} host sshd[${at + 1}]: ${text}\n`);
  writeFileSync(scratch("auth.log"), lines.join(""));
  return (await detectIncidents([scratch("auth.log")], settings)).reports.flatMap(({ block }) => block);
}

test.each([
  ["a botnet that gives each source five names", [crowd(listed, 5)], 12],
  ["the same, with four names each", [crowd(listed, 4)], 0],
  ["a fleet on many networks whose password is stale", [crowd(app, 9)], 0],
  [
    "new workers that pass ten failures while an old one is refused too",
    [accepted(CLIENT, "app"), tries(CLIENT, [5], app), crowd(app, 30)],
    0,
  ],
  [
    "guessers at an account whose owner mistypes and then logs in",
    [accepted(CLIENT, "app"), tries(CLIENT, [5], app), accepted(CLIENT, "app", 9), crowd(app, 10)],
    12,
  ],
])("blocks for %s", async (_, parts, count) => {
  expect(await blockedBy(parts)).toHaveLength(count);
});

test.each([
  ["nine slips at ssh's prompts", [100, 105, 109, 121, 126, 130, 170, 174, 179], root, false],
  ["six slips, with time to think", [100, 122, 160, 178, 240, 262], root, false],
  ["six spellings of a name", [100, 108, 121, 128, 150, 159], madeUp, false],
  ["a new name about every minute", [100, 250, 312, 371, 434, 495], madeUp, true],
  ["new names in quick pairs", [100, 102, 130, 133, 190], madeUp, true],
  ["a job that retries its own account", timer(9, 100, 30), root, false],
])("while root is under attack, %s", async (_, seconds, userOf, isBlocked) => {
  expect((await blockedBy([crowd(root, 8), tries(CLIENT, seconds, userOf)])).includes(CLIENT)).toBe(isBlocked);
});

test("an office at a new address is spared when the server forgets its accounts", async () => {
  const staff = timer(9, 0, 1).map((at) => accepted(scattered(at), `guest${at}`, at));
  const office = tries(CLIENT, timer(27, 100, 2), (at) => madeUp(at % 9));
  expect(await blockedBy([office])).toEqual([CLIENT]);
  expect(await blockedBy([...staff, office])).toEqual([]);
});

test("a job that is always refused shields its account for only an hour", async () => {
  const job = [accepted(CLIENT, "app"), tries(CLIENT, timer(20, 5, 300), app)];
  const guesser = tries(scattered(0), timer(10, 4000, 5), app);
  expect(await blockedBy([...job, guesser])).toEqual([scattered(0)]);
});

test("accounts in use are remembered across runs, and through a long list of other names", async () => {
  const settings = { store: scratch("accounts.db"), memory: 16 };
  await blockedBy(
    timer(5, 0, 1).map((at) => accepted(CLIENT, listed(at))),
    settings,
  );
  const list = tries("198.51.100.1", timer(5000, 1, 0.001), madeUp);
  expect(await blockedBy([list, crowd(listed, 5)], settings)).toEqual(["198.51.100.1"]);
});
