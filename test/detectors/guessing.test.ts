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

test("a guesser is blocked by its tenth wrong password, a person's four mistakes raise nothing, and six are not blocked", async () => {
  expect(blocksOf(await incidents(logins(times(10, false))))).toEqual([CLIENT]);
  expect(await incidents(logins([...times(4, false), true], { gap: 8 }))).toEqual([]);
  expect(blocksOf(await incidents(logins([...times(6, false), true], { gap: 8 })))).toEqual([]);
});

test("five different passwords are blocked if they come in pairs too quick to type, but not for coming evenly", async () => {
  const pairs = [0, 40, 95].map((delay, seed) => logins([false, false], { gap: 0.3, delay, seed }));
  expect(blocksOf(await incidents(...pairs))).toEqual([CLIENT]);
  expect(blocksOf(await incidents(logins(times(9, false), { gap: 20 })))).toEqual([]);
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

/** One SSH connection for each outcome. The client waits `typing` seconds before it sends the password. */
function sshLogins(outcomes, { client = CLIENT, server = SERVER, program = undefined, typing = 0, ...options } = {}) {
  const connect = (scene, host) => {
    const login = ssh(scene, program);
    for (const [at, accepted] of outcomes.entries()) {
      const connection = new Connection(scene, hostOf(client), { host, port: 22 }, 7 * at, { roundTrip: 0.02 });
      login.greet(connection);
      login.attempt(connection.wait(typing), 2, accepted);
      connection.close();
    }
  };
  return traffic(connect, server, options);
}

test.each([
  [9, {}, []],
  [10, {}, [CLIENT]],
  [10, { program: "OpenSSH_9.2" }, [CLIENT]],
  [10, { program: "libssh_0.10", typing: 2 }, [CLIENT]],
  [29, { program: "OpenSSH_9.2", typing: 2 }, []],
  [30, { program: "OpenSSH_9.2", typing: 2 }, [CLIENT]],
])("%i wrong SSH passwords from %o block %o", async (count, options, blocked) => {
  expect(blocksOf(await incidents(sshLogins(times(count, false), options)))).toEqual(blocked);
});

test.each([
  [1, [CLIENT]],
  [2, []],
])(
  "when %i known SSH clients are refused and nobody gets in, a newcomer's failures block %o",
  async (known, blocked) => {
    const fleet = Array.from({ length: known }, (_, at) =>
      sshLogins([true, false, false], { client: `198.51.100.${at + 1}` }),
    );
    expect(blocksOf(await incidents(...fleet, sshLogins(times(12, false), { delay: 30 })))).toEqual(blocked);
  },
);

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
  logLine(3 * at, 10 * at, `${verb} password for ${user} from ${CLIENT} port ${1024 + 10 * at} ssh2`);
async function reportsOf(lines, settings) {
  writeFileSync(scratch("auth.log"), lines.join(""));
  return (await detectIncidents([scratch("auth.log")], settings)).reports;
}
const blockedBy = async (lines, settings) => (await reportsOf(lines, settings)).flatMap(({ block }) => block);
const failures = (count, from = 0, userOf = () => "root") =>
  Array.from({ length: count }, (_, at) => attempt(from + at, "Failed", userOf(from + at)));
const unknownUser = (at) => `invalid user guest${at}`;

test.each([
  ["one person's typos", failures(9), []],
  ["three people's typos behind one address", failures(9, 0, (at) => `staff${at % 3}`), []],
  ["typos between logins", [...failures(3), attempt(3, "Accepted"), ...failures(9, 4)], []],
  ["a known client whose password has changed", [attempt(0, "Accepted"), ...failures(80, 1)], []],
  ["five tries at one's own name", [0, 2, 5, 7, 9].map((at) => attempt(at, "Failed", unknownUser(at))), []],
  ["five accounts that do not exist, in twelve seconds", failures(5, 0, unknownUser), [CLIENT]],
  ["seven accounts that do not exist", failures(7, 0, unknownUser), [CLIENT]],
  ["seven wrong passwords at once", Array.from({ length: 7 }, (_, at) => attempt(at / 10, "Failed")), [CLIENT]],
  [
    "six typos that the client gives again at a prompt",
    failures(6).flatMap((line, at) => [
      line,
      logLine(3 * at + 2, 10 * at, `error: PAM: Authentication failure for root from ${CLIENT}`),
    ]),
    [],
  ],
  ["ten wrong passwords", failures(10), [CLIENT]],
])("sshd's log of %s", async (_, lines, blocked) => {
  expect(await blockedBy(lines)).toEqual(blocked);
});

test("sshd's line about an unknown user is no failure of its own", async () => {
  const lines = failures(12, 0, unknownUser).flatMap((line, at) => [
    logLine(3 * at, 10 * at, `Invalid user guest${at} from ${CLIENT} port ${1024 + 10 * at}`),
    line,
  ]);
  const last = logLine(40, 40, `Invalid user guest from ${CLIENT} port 2000`);
  expect(await reportsOf([...lines, last])).toMatchObject([{ incident: { events: 12 } }]);
});

test("history outlasts a run, both for a client and against one", async () => {
  const [known, slow] = ["known.db", "slow.db"].map((name) => ({ store: scratch(name) }));
  await blockedBy([attempt(0, "Accepted")], known);
  expect(await blockedBy(failures(8, 1, unknownUser), known)).toEqual([]);
  await blockedBy(failures(3, 0, unknownUser), slow);
  expect(await blockedBy(failures(5, 3, unknownUser), slow)).toEqual([CLIENT]);
});

test("a forged flood does not flush the record of a slow guesser", async () => {
  const flood = traffic(textbook["syn-flood"](20_000), SERVER, { delay: 130, budget: 100_000 });
  const path = writeCapture(scratch("flush.pcap"), logins(times(11, false), { gap: 40 }), flood);
  const { reports, counters } = await detectIncidents([path], { memory: 16 });
  expect(counters.conversations).toBeGreaterThan(100_000);
  expect(reports.flatMap(({ block }) => block)).toEqual([CLIENT]);
});

test.each([
  ["a client that a form took before it began to refuse it is spared", CLIENT, 12, /may have changed/],
  ["a client that a form has only ever refused is blocked", CLIENT, 0, undefined],
])("%s", async (_, client, taken, doubt) => {
  const lines = Array.from({ length: taken + 40 }, (_, at) => {
    const time = new Date(5000 * at).toISOString().slice(11, 19);
    return `${client} - - [01/Jan/2026:${time} +0000] "POST /wp-login.php HTTP/1.1" ${at < taken ? 200 : 401} 310 "-" "curl/8"\n`;
  });
  writeFileSync(scratch("form.log"), lines.join(""));
  const { reports } = await detectIncidents([scratch("form.log")]);
  expect(blocksOf(reports.map(({ incident }) => incident))).toEqual(doubt ? [] : [client]);
  for (const { reason } of reports.flatMap(({ spared }) => spared)) expect(reason).toMatch(doubt);
});

/** Sixty requests on one connection, which all get the same answer. After each, the client may fetch the page `next`. */
function posts(path, bodyOf, answer, { headersOf = () => "", next = "", gap = 0.5 } = {}) {
  const send = (scene, host) => {
    const connection = new Connection(scene, hostOf(CLIENT), { host, port: 80 }, 0, { roundTrip: 0.02 });
    for (let at = 100; at < 160; at++) {
      const type = "Content-Type: application/x-www-form-urlencoded";
      const request = `POST ${path} HTTP/1.1\r\n${headersOf(at)}${type}\r\nContent-Length: ${bodyOf(at).length}\r\n\r\n${bodyOf(at)}`;
      connection.wait(gap).request(request.length, request).respond(answer.length, answer);
      const [visit, page] = [`GET ${next} HTTP/1.1\r\n\r\n`, answerOf("200 OK")];
      if (next) connection.request(visit.length, visit).respond(page.length, page);
    }
    connection.close();
  };
  return incidentsIn(toCapture(traffic(send, SERVER, { seconds: 60 }), { wholePayloads: true }));
}
const answerOf = (status, header = "Server: a") => `HTTP/1.1 ${status}\r\n${header}\r\nContent-Length: 4\r\n\r\nzzzz`;

test("many passwords at a form whose answers cannot be read are blocked, in an incident of true size and start", async () => {
  const answer = answerOf("200 OK", "Content-Encoding: gzip");
  const found = await posts("/login", (at) => `username=admin&password=p${at}`, answer);
  expect(found).toMatchObject([{ events: 60 }]);
  expect(found[0].end - found[0].start).toBeGreaterThan(30e6);
  expect(blocksOf(found)).toEqual([CLIENT]);
});

test("a script that creates accounts, or signs each call with a new token, is no guesser", async () => {
  expect(await posts("/api/users", (at) => `username=staff${at}&password=p${at}`, answerOf("201 Created"))).toEqual([]);
  const asAdmin = () => "Authorization: Bearer abc\r\n";
  expect(
    await posts("/api/users", (at) => `username=staff${at}&password=p${at}`, answerOf("200 OK"), {
      headersOf: asAdmin,
    }),
  ).toEqual([]);
  const signed = (at) => `Authorization: Basic ${btoa(`sync:token${at}`)}\r\n`;
  expect(await posts("/api/items", (at) => `item=${at}`, answerOf("200 OK"), { headersOf: signed })).toEqual([]);
});

test("a client that is seen to repeat one wrong password raises nothing", async () => {
  expect(await posts("/login", () => "username=sync&password=stale", answerOf("401 Unauthorized"))).toEqual([]);
});

test("a script that gives many accounts one password is not blocked", async () => {
  const found = await posts(
    "/users/add",
    (at) => `username=staff${at}&password=welcome`,
    answerOf("302 Found", "Location: /users"),
  );
  expect(blocksOf(found)).toEqual([]);
});

test("many passwords at a form that redirects each as if it were right are blocked, and one is no guess", async () => {
  const answer = answerOf("302 Found", "Location: /account");
  expect(blocksOf(await posts("/login", (at) => `username=admin&password=p${at}`, answer))).toEqual([CLIENT]);
  expect(await posts("/login", () => "username=admin&password=right", answer)).toEqual([]);
});

test.each([
  ["a guesser is blocked", (at) => `p${at}`, 0.5, [CLIENT]],
  ["a monitor whose password ends in a one-time code is not", (at) => `right${at}`, 30, []],
  ["nor is one whose password is encrypted afresh", (at) => btoa(`${at}`.repeat(8)), 0.5, []],
])("at a form that sends every try on to the home page, %s", async (_, passwordOf, gap, blocked) => {
  const bodyOf = (at) => `username=admin&password=${passwordOf(at)}`;
  const found = await posts("/login", bodyOf, answerOf("302 Found", "Location: /"), { next: "/", gap });
  expect(blocksOf(found)).toEqual(blocked);
});

/** Whom Weir blocks when it reads the packets, and a log that tells of each failure `after` its connection began. */
async function blockedWithLog(packets, count, gap, after, program, text) {
  const capture = toCapture(packets, { start: Date.UTC(2026, 0, 1) / 1000 });
  const lines = Array.from({ length: count }, (_, at) => logLine(at * gap + after, at, text).replace("sshd", program));
  writeFileSync(scratch("both.pcap"), capture);
  writeFileSync(scratch("both.log"), lines.join(""));
  return (await detectIncidents([scratch("both.pcap"), scratch("both.log")])).reports.flatMap(({ block }) => block);
}

test.each([
  [2, []],
  [0, [CLIENT]],
])("sshd's log of passwords that the packets show to take %i s of typing blocks %o", async (typing, blocked) => {
  const packets = sshLogins(times(14, false), { program: "OpenSSH_9.2", typing });
  const text = `Failed password for ann from ${CLIENT} port 2000 ssh2`;
  expect(await blockedWithLog(packets, 14, 7, typing + 2, "sshd", text)).toEqual(blocked);
});

/** FTP logins that all send one wrong password. */
function staleLogins(count) {
  const retry = (scene, host) => {
    for (let at = 0; at < count; at++) {
      const connection = new Connection(scene, hostOf(CLIENT), { host, port: 21 }, 3 * at, { roundTrip: 0.02 });
      const say = (side, text) => connection[side](text.length + 2, `${text}\r\n`);
      say("respond", "220 FTP ready");
      say("request", "USER ann");
      say("respond", "331 Password required");
      say("request", "PASS stale");
      say("respond", "530 Login incorrect");
      connection.close();
    }
  };
  return traffic(retry, SERVER);
}

test.each([
  [30, []],
  [5, [CLIENT]],
])("a log of 30 failures, of which the packets show %i to repeat one password, blocks %o", async (seen, blocked) => {
  const text = `[ann] FAIL LOGIN: Client "${CLIENT}"`;
  expect(await blockedWithLog(staleLogins(seen), 30, 3, 1, "vsftpd", text)).toEqual(blocked);
});

test("a stale password in the packets does not excuse the guesses in a log two days later", async () => {
  const text = `[ann] FAIL LOGIN: Client "${CLIENT}"`;
  expect(await blockedWithLog(staleLogins(40), 30, 3, 2 * 86_400, "vsftpd", text)).toEqual([CLIENT]);
});

test("passwords that were typed at one server do not excuse a program's at another", async () => {
  const typed = sshLogins(times(12, false), { server: "192.0.2.11", program: "OpenSSH_9.2", typing: 2 });
  expect(blocksOf(await incidents(typed, sshLogins(times(12, false), { delay: 100 })))).toEqual([CLIENT]);
});
