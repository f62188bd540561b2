import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { detectIncidents } from "weir-ids";
import { accessLine } from "../fuzz/seeds/message-logs.ts";
import { jsonLines, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const [CLIENT, FRAMED] = ["203.0.113.7", "198.51.100.9"];
const line = (program, text, second = 0) =>
  `${new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString()} mail1 ${program}: ${text}\n`;

function write(lines) {
  writeFileSync(scratch("mail.log"), lines.join(""));
  return scratch("mail.log");
}

const loginsIn = (lines) =>
  jsonLines(weir(["flows", write(lines), "--profile", "logins", "--json"]).stdout).map((row) =>
    [row["id.orig_h"], row.service, row.username, row.outcome].join(" "),
  );

const dovecot = (start, user = "ann", second = 0) =>
  line("dovecot", `${start}: user=<${user}>, method=PLAIN, rip=${CLIENT}, lip=192.0.2.1, TLS, session=<a+b>`, second);
const refused = (attempts = 1) => `(auth failed, ${attempts} attempts in 2 secs)`;
const postfix = (text, second = 0) => line("postfix/submission/smtpd[7]", text, second);
const sasl = (method, reason, second) =>
  postfix(`warning: unknown[${CLIENT}]: SASL ${method} authentication failed: ${reason}`, second);
const hangUp = (counts, second) => postfix(`disconnect from unknown[${CLIENT}] ehlo=2 ${counts} commands=4`, second);
const vsftpd = (text, second) => line("vsftpd[9]", text, second);

test("Dovecot's logins are read in each version's words, and a name frames nobody", () => {
  const forged = `x>, method=PLAIN, rip=${FRAMED}, lip=192.0.2.1, user=<y`;
  const lines = [
    dovecot("imap-login: Login"),
    dovecot("pop3-login: Logged in"),
    dovecot(`imap-login: Aborted login ${refused()}`),
    dovecot(`submission-login: Disconnected: Connection closed: read(size=9) failed: Reset ${refused(3)}`),
    dovecot(`imap-login: Login aborted: Logged out ${refused(4)} (auth_failed)`, "bob"),
    dovecot("imap-login: Disconnected: Connection closed (auth service reported temporary failure)"),
    dovecot("imap-login: Disconnected (client didn't finish SASL auth, waited 1 secs)", `${refused()}: user=<z`),
    dovecot(`imap-login: Disconnected ${refused()}`, forged),
  ];
  expect(loginsIn(lines)).toEqual(
    [
      "imap ann succeeded",
      "pop3 ann succeeded",
      "imap ann failed",
      "smtp ann failed",
      "imap bob failed",
      "imap bob failed",
      `imap ${forged} failed`,
    ].map((login) => `${CLIENT} ${login}`),
  );
});

test.each([", method=A.B", ""])("a name frames nobody where Dovecot's line goes on with %j", (method) => {
  const forged = `x>, method=PLAIN, rip=${FRAMED}, `;
  const text = `imap-login: Disconnected ${refused()}: user=<${forged}>${method}, rip=${CLIENT}, lip=192.0.2.1`;
  expect(loginsIn([line("dovecot", text)])).toEqual([`${CLIENT} imap ${forged} failed`]);
});

test("a name that looks like a request does not pass its line off as an access log's", () => {
  const name = 'x [01/Jan/2026:00:00:00 +0000] "GET / HTTP/1.1" 200 5 ';
  const logged = dovecot(`imap-login: Disconnected ${refused()}`, name);
  const lines = [logged, logged.replace("Z mail1", `+00:00 ${FRAMED}`)];
  expect(loginsIn(lines)).toEqual(Array(2).fill(`${CLIENT} imap ${name} failed`));
});

test("Postfix's refusals of one password by several methods are one failure, and its faults are none", () => {
  const lines = [
    ...["PLAIN", "LOGIN", "PLAIN", "LOGIN"].map((method) => sasl(method, "(reason unavailable), sasl_username=ann")),
    hangUp("auth=0/4"),
    sasl("LOGIN", "Connection lost to authentication server, sasl_username=(unavailable)"),
    sasl("GSSAPI", "Invalid authentication mechanism"),
    sasl("LOGIN", "UGFzc3dvcmQ6"),
    hangUp("auth=1/4"),
    postfix(`4F2A1: client=a.example[${CLIENT}], sasl_method=PLAIN, sasl_username=ann`),
    hangUp("auth=1"),
    hangUp("mail=1"),
  ];
  expect(loginsIn(lines)).toEqual(
    ["ann failed", "ann failed", " failed", " succeeded", "ann succeeded"].map((login) => `${CLIENT} smtp ${login}`),
  );
});

test("where only Postfix's warnings are logged, one client's failure does not stand for the next one's", () => {
  const lines = [sasl("PLAIN", "").replace(CLIENT, FRAMED), sasl("LOGIN", "UGFzc3dvcmQ6")];
  expect(loginsIn(lines)).toEqual([`${FRAMED} smtp  failed`, `${CLIENT} smtp  failed`]);
});

test("a journal entry is read even if a name makes journalctl print it as bytes", () => {
  const entry = {
    __REALTIME_TIMESTAMP: "1767225601000000",
    _COMM: "vsftpd",
    MESSAGE: [...Buffer.from(`[a\xff] FAIL LOGIN: Client "${CLIENT}"`, "latin1")],
  };
  expect(loginsIn([`${JSON.stringify(entry)}\n`])).toEqual([`${CLIENT} ftp a\\xff failed`]);
});

test("vsftpd's logins are read, and no anonymous password or name frames anybody", () => {
  const lines = [
    `[ann] FAIL LOGIN: Client "::ffff:${CLIENT}"`,
    `[ann] OK LOGIN: Client "${CLIENT}"`,
    `[ftp] OK LOGIN: Client "${CLIENT}", anon password "] FAIL LOGIN: Client "${FRAMED}"`,
    `[x] FAIL LOGIN: Client "${FRAMED}"] FAIL LOGIN: Client "${CLIENT}"`,
  ];
  expect(loginsIn(lines.map((text) => vsftpd(text, 0)))).toEqual([
    `${CLIENT} ftp ann failed`,
    `${CLIENT} ftp ann succeeded`,
  ]);
});

test("the journal must vouch for a mail server's lines", () => {
  const entry = (members) =>
    `${JSON.stringify({
      __REALTIME_TIMESTAMP: "1767225601000000",
      SYSLOG_IDENTIFIER: "postfix/smtpd",
      MESSAGE: `warning: unknown[${CLIENT}]: SASL LOGIN authentication failed: UGFzc3dvcmQ6`,
      _COMM: "smtpd",
      _UID: "105",
      ...members,
    })}\n`;
  const lines = [{ _SYSTEMD_UNIT: "postfix@-.service" }, { _SYSTEMD_UNIT: "session-3.scope" }, { _COMM: "logger" }];
  expect(loginsIn(lines.map(entry))).toEqual([`${CLIENT} smtp  failed`]);
});

test.each([
  ["imap", (at) => dovecot(`imap-login: Disconnected ${refused()}`, "ann", at), dovecot("imap-login: Login")],
  ["smtp", (at) => sasl("LOGIN", "UGFzc3dvcmQ6", at) + hangUp("auth=0/1", at), hangUp("auth=1", 0)],
  ["ftp", (at) => vsftpd(`[ann] FAIL LOGIN: Client "${CLIENT}"`, at), vsftpd(`[ann] OK LOGIN: Client "${CLIENT}"`, 0)],
])(
  "ten failures in the %s log block a stranger, and not a client that has logged in",
  async (service, fail, success) => {
    const failures = Array.from({ length: 10 }, (_, at) => fail(5 + 7 * at));
    const reportsOf = async (lines) => (await detectIncidents([write(lines)])).reports;
    expect(await reportsOf(failures)).toMatchObject([{ incident: { service }, block: [CLIENT] }]);
    expect((await reportsOf([success, ...failures])).flatMap(({ block }) => block)).toEqual([]);
  },
);

test("an empty log is called empty, with no word of captures", () => {
  expect(weir(["detect", write([])]).stderr).toMatch(/mail\.log is empty\n/);
});

test.each([
  ["Exim's syslog", line("exim[3]", `login authenticator failed for (User) [${CLIENT}]: 535 Incorrect data`)],
  ["Dovecot's own file", `Jan 03 10:00:01 imap-login: Info: Login: user=<ann>, method=PLAIN, rip=${CLIENT}, TLS\n`],
])("%s is named with the remedy, also beside a log that is of use", (_, text) => {
  const told = /no login in \S*mail\.log\. It reads the logins of OpenSSH.* log_path = syslog/;
  writeFileSync(scratch("access.log"), accessLine());
  expect(weir(["detect", write([text])]).stderr).toMatch(told);
  expect(weir(["detect", write([text]), scratch("access.log")]).stderr).toMatch(told);
  expect(weir(["detect", write([text, dovecot("imap-login: Login")])]).stderr).not.toMatch(/no login/);
});
