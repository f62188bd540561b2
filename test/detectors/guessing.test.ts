import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decideBlocks, detectIncidents } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { Connection } from "../../generator/connection.ts";
import { chooseExporter } from "../../generator/exporter.ts";
import { plainLogin, ssh } from "../../generator/logins.ts";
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

test("a guesser is blocked by its tenth wrong password, and a person's four mistakes raise nothing", async () => {
  expect(blocksOf(await incidents(logins(times(10, false))))).toEqual([CLIENT]);
  expect(await incidents(logins([...times(4, false), true], { gap: 8 }))).toEqual([]);
});

test("a hundred quick logins that succeed raise nothing", async () => {
  expect(await incidents(logins(times(100, true), { gap: 0.1 }))).toEqual([]);
});

test("one account of its own does not excuse a client that goes on to try many passwords", async () => {
  expect(blocksOf(await incidents(logins([true, ...times(60, false)], { gap: 1 })))).toEqual([CLIENT]);
});

test("guessing whose outcome cannot be read is reported, and not blocked", async () => {
  const capture = toCapture(traffic(textbook["password-guessing"](), SERVER));
  const found = await incidentsIn(capture, undefined, chooseExporter("zeek", 1));
  expect(found).toMatchObject([
    { kind: "password-guessing", sources: [{ doubt: expect.stringContaining("no login was seen") }] },
  ]);
});

/** SSH connections three seconds apart, each with wrong passwords whose requests have these sizes. */
function sshFailures(connections, options) {
  const connect = (scene, host) => {
    for (const [at, sizes] of connections.entries()) {
      const connection = new Connection(scene, hostOf(CLIENT), { host, port: 22 }, 3 * at, { roundTrip: 0.02 });
      ssh(scene).greet(connection);
      for (const size of sizes) connection.request(size).wait(1).respond(52);
      connection.close();
    }
  };
  return traffic(connect, SERVER, options);
}
const inTurn = (count, ...connections) =>
  Array.from({ length: count }, (_, at) => connections[at % connections.length]);

test.each([
  ["one job's stale password", inTurn(60, [84]), []],
  ["two jobs' stale passwords", inTurn(60, [84], [92]), []],
  ["a stale password that its owner tries to mend", [...inTurn(40, [84]), [92], [76], ...inTurn(9, [84])], []],
  ["passwords of three lengths", inTurn(10, [84], [76], [92]), [CLIENT]],
  ["passwords whose length changes within a connection", inTurn(5, [84, 92]), [CLIENT]],
])("SSH packets that hide %s", async (_, connections, blocked) => {
  const found = await incidents(sshFailures(connections));
  expect(found).toMatchObject([{ kind: "password-guessing", events: connections.flat().length }]);
  expect(blocksOf(found)).toEqual(blocked);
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
const attempt = (at, verb, user = "root", { client = CLIENT, connection = at } = {}) =>
  logLine(3 * at, connection, `${verb} password for ${user} from ${client} port ${1024 + connection} ssh2`);
async function reportsOf(lines, settings) {
  writeFileSync(scratch("auth.log"), lines.join(""));
  return (await detectIncidents([scratch("auth.log")], settings)).reports;
}
const blockedBy = async (lines, settings) => (await reportsOf(lines, settings)).flatMap(({ block }) => block);
const failures = (count, from = 0, userOf = () => "root", options = () => ({})) =>
  Array.from({ length: count }, (_, at) => attempt(from + at, "Failed", userOf(from + at), options(at)));
const unknownUser = (at) => `invalid user guest${at}`;
const sideBySide = (lanes, tries) => (at) => ({ connection: lanes * Math.floor(at / lanes / tries) + (at % lanes) });

test.each([
  ["one person's typos", failures(9), []],
  ["three people's typos behind one address", failures(9, 0, (at) => `staff${at % 3}`), []],
  ["a stale password", failures(300), []],
  ["a stale password for an account that is gone", failures(300, 0, () => unknownUser(0)), []],
  ["a stale password sent six times a connection", failures(60, 0, undefined, sideBySide(1, 6)), []],
  ["a stale password given to many of OpenSSH's prompts at once", failures(90, 0, undefined, sideBySide(10, 3)), []],
  ["a known client whose password has changed", [attempt(0, "Accepted"), ...failures(80, 1)], []],
  ["five accounts that do not exist", failures(5, 0, unknownUser), [CLIENT]],
  ["ten accounts that do", failures(10, 0, (at) => `staff${at}`), [CLIENT]],
  ["one password after another on four connections", failures(13, 0, undefined, sideBySide(4, 6)), [CLIENT]],
])("sshd's log of %s", async (_, lines, blocked) => {
  expect(await blockedBy(lines)).toEqual(blocked);
});

test("a client that may only have a stale password is reported, with the reason that it is spared", async () => {
  expect(await reportsOf(failures(30))).toMatchObject([
    { incident: { events: 30 }, spared: [{ address: CLIENT, reason: expect.stringContaining("stale") }] },
  ]);
});

test("sshd's line about an unknown user is no failure of its own", async () => {
  const lines = failures(12, 0, unknownUser).flatMap((line, at) => [
    logLine(3 * at, at, `Invalid user guest${at} from ${CLIENT} port ${1024 + at}`),
    line,
  ]);
  const last = logLine(40, 40, `Invalid user guest from ${CLIENT} port 2000`);
  expect(await reportsOf([...lines, last])).toMatchObject([{ incident: { events: 12 } }]);
});

test.each([
  [CLIENT, 30_000, [CLIENT]],
  [CLIENT, 20_000, []],
  ["10.1.2.3", 30_000, []],
])(
  "once a service has been watched for a day, a newcomer from outside is no stale client: %s",
  async (client, from, blocked) => {
    const regular = attempt(0, "Accepted", "deploy", { client: "198.51.100.9" });
    expect(await blockedBy([regular, ...failures(20, from, undefined, () => ({ client }))])).toEqual(blocked);
  },
);

test("history outlasts a run, both for a client and against one", async () => {
  const [known, slow] = ["known.db", "slow.db"].map((name) => ({ store: scratch(name) }));
  await blockedBy([attempt(0, "Accepted")], known);
  expect(await blockedBy(failures(6, 1, unknownUser), known)).toEqual([]);
  await blockedBy(failures(3, 0, unknownUser), slow);
  expect(await blockedBy(failures(3, 3, unknownUser), slow)).toEqual([CLIENT]);
});

test("a forged flood does not flush the record of a slow guesser", async () => {
  const flood = traffic(textbook["syn-flood"](20_000), SERVER, { delay: 130, budget: 100_000 });
  const path = writeCapture(scratch("flush.pcap"), logins(times(11, false), { gap: 40 }), flood);
  const { reports, counters } = await detectIncidents([path], { memory: 16 });
  expect(counters.conversations).toBeGreaterThan(100_000);
  expect(reports.flatMap(({ block }) => block)).toEqual([CLIENT]);
});

test.each([
  ["a client that a form took before it began to refuse it is spared", 12, []],
  ["a newcomer that a form has only ever refused is blocked", 0, [CLIENT]],
])("%s", async (_, taken, blocked) => {
  const line = (client, day, at, status) =>
    `${client} - - [0${day}/Jan/2026:${new Date(5000 * at).toISOString().slice(11, 19)} +0000] "POST /wp-login.php HTTP/1.1" ${status} 310 "-" "curl/8"\n`;
  const lines = Array.from({ length: taken + 40 }, (_, at) => line(CLIENT, 3, at, at < taken ? 200 : 401));
  writeFileSync(scratch("form.log"), line("198.51.100.9", 1, 0, 200) + lines.join(""));
  const { reports } = await detectIncidents([scratch("form.log")]);
  expect(blocksOf(reports.map(({ incident }) => incident))).toEqual(blocked);
});

/** Sixty requests on one connection, two a second, which all get the same answer. */
function posts(path, bodyOf, answer, headersOf = () => "") {
  const send = (scene, host) => {
    const connection = new Connection(scene, hostOf(CLIENT), { host, port: 80 }, 0, { roundTrip: 0.02 });
    for (let at = 100; at < 160; at++) {
      const type = "Content-Type: application/x-www-form-urlencoded";
      const request = `POST ${path} HTTP/1.1\r\n${headersOf(at)}${type}\r\nContent-Length: ${bodyOf(at).length}\r\n\r\n${bodyOf(at)}`;
      connection.wait(0.5).request(request.length, request).respond(answer.length, answer);
    }
    connection.close();
  };
  return incidentsIn(toCapture(traffic(send, SERVER, { seconds: 60 }), { wholePayloads: true }));
}
const answerOf = (status, header = "Server: a") => `HTTP/1.1 ${status}\r\n${header}\r\nContent-Length: 4\r\n\r\nzzzz`;

test.each([["whose answers cannot be read", answerOf("200 OK", "Content-Encoding: gzip")]])(
  "many passwords at a form %s are blocked, in an incident of true size and start",
  async (_, answer) => {
    const found = await posts("/login", (at) => `username=admin&password=p${at}`, answer);
    expect(found).toMatchObject([{ events: 60 }]);
    expect(found[0].end - found[0].start).toBeGreaterThan(30e6);
    expect(blocksOf(found)).toEqual([CLIENT]);
  },
);

test("a script that creates accounts, or signs each call with a new token, is no guesser", async () => {
  expect(await posts("/api/users", (at) => `username=staff${at}&password=p${at}`, answerOf("201 Created"))).toEqual([]);
  const signed = (at) => `Authorization: Basic ${btoa(`sync:token${at}`)}\r\n`;
  expect(await posts("/api/items", (at) => `item=${at}`, answerOf("200 OK"), signed)).toEqual([]);
});

test("a script that gives many accounts one password is not blocked", async () => {
  const found = await posts(
    "/users/add",
    (at) => `username=staff${at}&password=welcome`,
    answerOf("302 Found", "Location: /users"),
  );
  expect(blocksOf(found)).toEqual([]);
});
