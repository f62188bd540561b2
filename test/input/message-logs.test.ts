import { mkdirSync, writeFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Network, writeFlows } from "weir-ids";
import { accessLine, MESSAGE_LOGS, sshdLine, zeekEntry, zeekLog } from "../fuzz/seeds/message-logs.ts";
import { jsonLines, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();

function write(name, content) {
  writeFileSync(scratch(name), content);
  return scratch(name);
}

async function rowsIn(profile, paths, options = {}) {
  const output = new PassThrough();
  const printed = textOf(output);
  await writeFlows(paths, { profile, output, format: "jsonl", ...options });
  output.end();
  return jsonLines(await printed);
}

const rowsOf = (profile, log, options) => rowsIn(profile, [write("the.log", log)], options);
const loginsIn = async (...lines) =>
  (await rowsOf("logins", lines.map((line) => sshdLine(line)).join(""))).map(
    (row) => `${row["id.orig_h"]} ${row.outcome} ${row.method}`,
  );

const EXPECTED = {
  http: { method: "GET", uri: "/a?b=c", user_agent: "curl/8", status_code: 404, response_body_len: 153 },
  dns: {
    query: "www.example.com",
    qtype_name: "A",
    rcode_name: "NOERROR",
    answers: "a.example,192.0.2.9",
    proto: "udp",
  },
  tls: { server_name: "a.example", "id.resp_p": 443 },
  logins: { service: "ssh", outcome: "failed", "id.orig_p": 40000, "id.resp_p": 22 },
};

test.each(
  Object.entries(MESSAGE_LOGS).flatMap(([profile, logs]) => Object.entries(logs).map((log) => [profile, ...log])),
)("the %s profile has the same row from %s", async (profile, _, log) => {
  const expected = { ts: "2026-01-01T00:00:01.000000Z", "id.orig_h": "203.0.113.7", ...EXPECTED[profile] };
  expect(await rowsOf(profile, log)).toMatchObject([expected]);
});

test("syslog's old times are this machine's, in the latest year that is past", () => {
  const path = write(
    "auth.log",
    "Jan  1 03:00:01 web1 sshd[7]: Failed password for root from 203.0.113.7 port 1 ssh2\n",
  );
  const [{ ts }] = jsonLines(
    weir(["flows", "--json", "--profile", "logins", path], { env: { TZ: "Etc/GMT-3" } }).stdout,
  );
  expect(ts).toMatch(/-01-01T00:00:01/);
  expect((Date.now() - Date.parse(ts)) / 86_400_000).toSatisfy((days) => days > -1 && days < 366);
});

test("each try at an SSH login counts once, and a banner check not at all", async () => {
  const peer = "203.0.113.7 port 5";
  expect(
    await loginsIn(
      `Connection closed by ${peer} [preauth]`,
      `Invalid user a from ${peer}`,
      "pam_unix(sshd:auth): authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost=203.0.113.7",
      "error: PAM: Authentication failure for illegal user a from 203.0.113.7",
      `Failed keyboard-interactive/pam for invalid user a from ${peer} ssh2`,
      `message repeated 2 times: [ Failed password for invalid user a from ${peer} ssh2]`,
      `Connection closed by invalid user a ${peer} [preauth]`,
      `Failed publickey for git from ${peer} ssh2: RSA SHA256:a`,
      `Accepted publickey for git from ${peer} ssh2: ED25519 SHA256:b`,
      `Disconnected from authenticating user git ${peer} [preauth]`,
    ),
  ).toEqual([...Array(3).fill("203.0.113.7 failed password"), "203.0.113.7 succeeded key", "203.0.113.7 failed key"]);
});

test.each(["-", '[meta sequenceId="1"]', String.raw`[timeQuality isSynced="1"][origin software="a\] b"]`])(
  "an RFC 5424 line is read past the structured data %s",
  async (data) => {
    const line = `<38>1 2026-01-01T00:00:01Z web1 sshd 7 - ${data} Failed password for a] b from 203.0.113.7 port 1 ssh2\n`;
    expect(await rowsOf("logins", line)).toMatchObject([{ "id.orig_h": "203.0.113.7", username: "a] b" }]);
  },
);

test.each(["combined", "Zeek's JSON"])("the line after the NULs that a crash leaves is read, in %s", async (form) => {
  const line = MESSAGE_LOGS.http[form];
  const rows = await rowsOf("http", line + "\0".repeat(300) + line.replace("203.0.113.7", "203.0.113.8"));
  expect(rows.map((row) => row["id.orig_h"])).toEqual(["203.0.113.7", "203.0.113.8"]);
});

const FRAMING = fc
  .array(
    fc.constantFrom(
      " from ",
      "192.0.2.66",
      " port 1",
      " ssh2",
      " [preauth]",
      ": ",
      "]",
      " [",
      " ",
      "\r",
      "sshd[1]: Accepted password for a",
      "invalid user ",
      " [01/Jan/2020:00:00:00 +0000] ",
      " - ",
      '\\"',
      "\\x22",
    ),
    { maxLength: 12 },
  )
  .map((parts) => parts.join(""));

test.each([20, 5_000_000])("a log that copytruncate left %d NULs at the start of is read whole", async (hole) => {
  const log = Buffer.concat([Buffer.alloc(hole), Buffer.from(accessLine() + accessLine())]);
  expect(await rowsOf("http", log)).toHaveLength(2);
  expect(await rowsIn("http", [write("rotated.log.gz", gzipSync(log))])).toHaveLength(2);
});

test("spaces around Zeek's names and answers are no part of them", async () => {
  const entry = zeekEntry(53, { proto: "udp", query: " a.example ", qtype: 1, rcode: 0, answers: "192.0.2.9 " });
  expect(await rowsOf("dns", zeekLog(entry))).toMatchObject([{ query: "a.example", answers: "192.0.2.9" }]);
});

test("EVE's answer belongs to the question that its own server was asked", async () => {
  const [query, answer] = MESSAGE_LOGS.dns["EVE 2"].split(/(?<=\n)/);
  const log = query + query.replace("192.0.2.1", "192.0.2.2") + answer;
  const rows = await rowsOf("dns", log);
  expect(rows.map((row) => [row["id.resp_h"], row.answers || "none"]).sort()).toEqual([
    ["192.0.2.1", "a.example,192.0.2.9"],
    ["192.0.2.2", "none"],
  ]);
});

test("no text of a client's changes whom a line is about", async () => {
  const texts = fc.sample(FRAMING, { seed: 14, numRuns: 1500 });
  const sshd = texts.flatMap((text, at) => [
    sshdLine(`Failed password for invalid user ${text} from 203.0.113.7 port 9 ssh2`, 2 * at),
    sshdLine(`Disconnected from invalid user ${text} 203.0.113.7 port 9 [preauth]`, 2 * at + 1),
    sshdLine(
      `Received disconnect from 203.0.113.7 port 9:11: ${text} Failed password for a from 192.0.2.66 port 1 ssh2`,
    ),
    sshdLine(`Failed publickey for a from 203.0.113.7 port 9 ssh2: RSA-CERT ID ${text} from 192.0.2.66 port 1 ssh2`),
    `2026-01-01T00:00:01Z web1 app[3]: ${text}${sshdLine("Failed password for a from 192.0.2.66 port 1 ssh2")}`,
  ]);
  const logins = await rowsOf("logins", sshdLine("Server listening on :: port 22.") + sshd.join(""));
  expect(logins.map((row) => `${row["id.orig_h"]} ${row.outcome}`)).toEqual(
    Array(2 * texts.length).fill("203.0.113.7 failed"),
  );
  const access = texts.map((text) =>
    accessLine(undefined, { user: `a${text}`, request: `GET /${text}`, rest: ` "${text}" "${text}" "192.0.2.66"` }),
  );
  const requests = await rowsOf("http", accessLine() + access.join(""));
  expect(requests.map((row) => `${row["id.orig_h"]} ${row.ts} ${row.status_code}`)).toEqual(
    Array(texts.length + 1).fill("203.0.113.7 2026-01-01T00:00:01.000000Z 404"),
  );
});

test("a client's host and path do not pass its request off as a table's header", async () => {
  const request = "GET /,SrcAddr,DstAddr, HTTP/1.1";
  const log = ["a.example", "srcaddr"].map((host) => `${host}:80 ${accessLine(undefined, { request })}`).join("");
  expect(await rowsOf("http", log)).toMatchObject([{ host: "a.example" }, { host: "srcaddr" }]);
});

test.each(Object.entries(MESSAGE_LOGS.dns))("a look-up with no protocol is taken for UDP, in %s", async (_, log) => {
  expect(await rowsOf("dns", log.replace(/udp/gi, ""))).toMatchObject([{ proto: "udp" }]);
});

test("a damaged first entry is told of, and a title is not", async () => {
  const noticesOf = async (first) => {
    const notices = [];
    await rowsOf("http", first + accessLine() + accessLine(), { onNotice: (notice) => notices.push(notice) });
    return notices.join();
  };
  expect(await noticesOf(accessLine().replace(" ", "\xa0"))).toMatch(/1 line could not be read, first line 1; each/);
  expect(await noticesOf("Exported on 2026-01-02 at 10:00:00\n")).toBe("");
});

test.each(Object.entries(MESSAGE_LOGS.dns))("an unknown protocol is not taken for TCP, in %s", async (_, log) => {
  await expect(rowsOf("dns", log.replace(/udp/gi, "udq"))).rejects.toThrow("could not be read");
});

test("the journal's word on who wrote a line counts, not the line's own", async () => {
  const genuine = MESSAGE_LOGS.logins["journalctl -o json"];
  const forged = [
    genuine.replace('"_UID":"0"', '"_UID":"1000"'),
    genuine.replace('"_COMM":"sshd"', '"_COMM":"logger","SYSLOG_IDENTIFIER":"sshd"'),
  ];
  expect(await rowsOf("logins", genuine + forged.join(""))).toHaveLength(1);
});

test("a forwarded-for address is believed only as far as trusted proxies wrote it", async () => {
  const via = (peer, hops) => accessLine(peer, { rest: ` "-" "-" "${hops}"` });
  const log = [
    via("10.0.0.1", "192.0.2.66, 203.0.113.7, 10.0.0.2"),
    via("203.0.113.8", "192.0.2.66"),
    via("10.0.0.1", "192.0.2.66, junk"),
    via("10.0.0.1", "[2001:db8::1]:55"),
  ].join("");
  const clients = async (proxies) => (await rowsOf("http", log, { proxies })).map((row) => row["id.orig_h"]);
  expect(await clients([Network.parse("10.0.0.0/24")])).toEqual([
    "203.0.113.7",
    "203.0.113.8",
    "10.0.0.1",
    "2001:db8::1",
  ]);
  expect(await clients([])).toEqual(["10.0.0.1", "203.0.113.8", "10.0.0.1", "10.0.0.1"]);
});

test("a client's bytes come out as escapes, and never as a formula", async () => {
  const rows = await rowsOf(
    "http",
    accessLine(undefined, { request: "\\x16\\x03\\x01", rest: ' "=1+1" "a\\x22\\x1b[2J"' }),
  );
  expect(rows).toMatchObject([{ method: "", uri: "\\x16\\x03\\x01", referrer: "\\x3d1+1", user_agent: 'a"\\x1b[2J' }]);
});

test("a day's folder is merged by time, whatever else is in it and however many rows overlap", async () => {
  const lookups = (first) =>
    zeekLog(
      ...Array.from({ length: 4000 }, (_, at) =>
        zeekEntry(53, { ts: 1767225600 + first + 2 * at, query: "a.example", rcode: 0 }),
      ),
    );
  mkdirSync(scratch("day"));
  write("day/dns.a.log.gz", gzipSync(lookups(1)));
  write("day/dns.b.log", lookups(0));
  write("day/weird.log", zeekLog(zeekEntry(80, { name: "bad_checksum" })));
  write("day/http.log", MESSAGE_LOGS.http.Zeek);
  write("day/conn-summary.log", ">== Total === 2026-01-01\n");
  const notices = [];
  const times = (await rowsIn("dns", [scratch("day")], { onNotice: (notice) => notices.push(notice) })).map(
    ({ ts }) => Date.parse(ts) / 1000 - 1767225600,
  );
  expect(times).toEqual([...Array(8000).keys()]);
  expect(notices).toEqual([expect.stringMatching(/^Passed over what holds no DNS look-ups: .*weird.log/)]);
});

test("a log of another kind than the profile's is refused", () => {
  const { status, stderr } = weir(["flows", "--profile", "dns", write("access.log", accessLine())]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/access.log holds no DNS look-ups/)]);
});

test("quotes around every cell of a Zeek log are no part of its values, and a client's own quotes are", async () => {
  const log = zeekLog(zeekEntry(80, { method: "GÉT", host: "a.example", uri: '"/a"', status_code: 404 }));
  const quoted = log.replace(/^\d.*/m, (row) => row.replaceAll('"', '""').replace(/[^\t]+/g, '"$&"'));
  const rows = await rowsOf("http", log);
  expect(rows).toMatchObject([{ method: "G\\xc3\\x89T", host: "a.example", uri: '"/a"' }]);
  expect(await rowsOf("http", quoted)).toEqual(rows);
  await expect(
    rowsOf(
      "http",
      log.replace(/^\d.*/m, (row) => row.replaceAll("\t", ";")),
    ),
  ).rejects.toThrow("separator");
});
