import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decideBlocks, detectIncidents } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { Connection } from "../../generator/connection.ts";
import { plainLogin } from "../../generator/logins.ts";
import { hostOf } from "../../generator/scenario.ts";
import { incidentsIn } from "../../recipes/detector/incidents.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const SERVER = "192.0.2.10";
const CLIENT = "203.0.113.66";
const incidents = (...parts) => incidentsIn(toCapture(parts.flat()));
const blocksOf = (found) => found.flatMap((incident) => decideBlocks(incident, { protections: [] }).block);

/** One FTP connection for each outcome, `gap` seconds apart. */
function logins(outcomes, { gap = 2, client = CLIENT, port = 21, ...options } = {}) {
  const connect = (scene, host) => {
    const login = plainLogin(scene, 21);
    for (const [at, accepted] of outcomes.entries()) {
      const connection = new Connection(scene, hostOf(client), { host, port }, at * gap, { roundTrip: 0.02 });
      login.greet(connection);
      login.attempt(connection, 0.1, accepted);
      connection.close();
    }
  };
  return traffic(connect, SERVER, options);
}
const times = (count, outcome) => new Array(count).fill(outcome);

test.each([0.2, 5, 300])("a guesser at one try in %d s is one incident of true size, and is blocked", async (gap) => {
  const packets = logins(times(41, false), { gap, port: 2121 });
  const found = await incidents(packets);
  expect(found).toMatchObject([
    { kind: "password-guessing", service: "ftp", targetPort: 2121, events: 41, conversations: 41 },
  ]);
  expect(found[0].packets).toBe(packets.filter(({ to }) => to.port === 2121).length);
  expect(found[0].reasons[0]).toMatch(/^41 logins refused/);
  expect(blocksOf(found)).toEqual([CLIENT]);
});

test("a guesser is blocked by its eighth wrong password, and a person's four mistakes raise nothing", async () => {
  expect(blocksOf(await incidents(logins(times(8, false))))).toEqual([CLIENT]);
  expect(await incidents(logins([...times(4, false), true], { gap: 8 }))).toEqual([]);
});

test("a hundred quick logins that succeed raise nothing", async () => {
  expect(await incidents(logins(times(100, true), { gap: 0.1 }))).toEqual([]);
});

test("one account of its own does not excuse a client that goes on to try many passwords", async () => {
  expect(blocksOf(await incidents(logins([true, ...times(60, false)], { gap: 1 })))).toEqual([CLIENT]);
});

test("guessing whose outcome cannot be read is reported, and not blocked", async () => {
  const found = await incidents(traffic(textbook["password-guessing"](), SERVER));
  expect(found).toMatchObject([
    { kind: "password-guessing", sources: [{ doubt: expect.stringContaining("no login was seen") }] },
  ]);
});

test("two hundred guessers in a day are a few incidents that name them all", async () => {
  const clients = Array.from({ length: 200 }, (_, at) => `198.51.100.${at + 1}`);
  const found = await incidents(
    ...clients.map((client, seed) => logins(times(12, false), { client, seed, gap: 60, delay: 100 * seed })),
  );
  expect(found.length).toBeLessThanOrEqual(5);
  expect(blocksOf(found).sort()).toEqual(clients.sort());
});

test("a blocked guesser's retries are not a new attack", async () => {
  const retries = (scene, host) => {
    for (const time of scene.arrivals(1500)) scene.tcp(time, scene.client(hostOf(CLIENT)), { host, port: 21 }, 2);
  };
  const found = await incidents(logins(times(12, false), { gap: 0.5 }), traffic(retries, SERVER, { delay: 8 }));
  expect(found.map(({ kind }) => kind)).toEqual(["password-guessing"]);
});

const logLine = (second, process, text) =>
  `${new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString()} host sshd[${process}]: ${text}\n`;
const attempt = (at, verb, user = "root") =>
  logLine(3 * at, at, `${verb} password for ${user} from ${CLIENT} port ${40_000 + at} ssh2`);
async function blockedBy(lines, settings) {
  writeFileSync(scratch("auth.log"), lines.join(""));
  return (await detectIncidents([scratch("auth.log")], settings)).reports.flatMap(({ block }) => block);
}
const failures = (count, from = 0) => Array.from({ length: count }, (_, at) => attempt(from + at, "Failed"));

test("a log blocks at five failures, or at three accounts, but not a known client whose password has changed", async () => {
  expect(await blockedBy(failures(4))).toEqual([]);
  expect(await blockedBy(failures(5))).toEqual([CLIENT]);
  const spray = ["a", "b", "c"].flatMap((user, at) => [
    logLine(3 * at, at, `Invalid user ${user} from ${CLIENT} port ${40_000 + at}`),
    attempt(at, "Failed", `invalid user ${user}`),
  ]);
  expect(await blockedBy(spray.slice(0, 4))).toEqual([]);
  expect(await blockedBy(spray.slice(0, 5))).toEqual([CLIENT]);
  expect(await blockedBy([attempt(0, "Accepted"), ...failures(80, 1)])).toEqual([]);
});

test("history outlasts a run, both for a client and against one", async () => {
  const [known, slow] = ["known.db", "slow.db"].map((name) => ({ store: scratch(name) }));
  await blockedBy([attempt(0, "Accepted")], known);
  expect(await blockedBy(failures(30, 1), known)).toEqual([]);
  await blockedBy(failures(3), slow);
  expect(await blockedBy(failures(2, 3), slow)).toEqual([CLIENT]);
});

test("a forged flood does not flush the record of a slow guesser", async () => {
  const flood = traffic(textbook["syn-flood"](20_000), SERVER, { delay: 130, budget: 100_000 });
  const path = writeCapture(scratch("flush.pcap"), logins(times(8, false), { gap: 40 }), flood);
  const { reports, counters } = await detectIncidents([path], { memory: 16 });
  expect(counters.conversations).toBeGreaterThan(100_000);
  expect(reports.flatMap(({ block }) => block)).toEqual([CLIENT]);
});

test.each([
  ["a client that a form took before it began to refuse it is spared", 12, []],
  ["a client that a form has only ever refused is blocked", 0, [CLIENT]],
])("%s", async (_, taken, blocked) => {
  const lines = Array.from({ length: taken + 40 }, (_, at) => {
    const time = new Date(5000 * at).toISOString().slice(11, 19);
    return `${CLIENT} - - [01/Jan/2026:${time} +0000] "POST /wp-login.php HTTP/1.1" ${at < taken ? 200 : 401} 310 "-" "curl/8"\n`;
  });
  writeFileSync(scratch("form.log"), lines.join(""));
  const { reports } = await detectIncidents([scratch("form.log")]);
  expect(blocksOf(reports.map(({ incident }) => incident))).toEqual(blocked);
});

test("many passwords at a form whose answers cannot be read are blocked", async () => {
  const guess = (scene, host) => {
    const connection = new Connection(scene, hostOf(CLIENT), { host, port: 80 }, 0, { roundTrip: 0.02 });
    const answer = "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 4\r\n\r\nzzzz";
    for (let at = 100; at < 160; at++) {
      const head = "POST /login HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 28";
      const request = `${head}\r\n\r\nusername=admin&password=p${at}`;
      connection.wait(0.5).request(request.length, request).respond(answer.length, answer);
    }
    connection.close();
  };
  const capture = toCapture(traffic(guess, SERVER, { seconds: 60 }), { wholePayloads: true });
  expect(blocksOf(await incidentsIn(capture))).toEqual([CLIENT]);
});
