import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Lab } from "../../bench/support/lab.ts";
import { weirCommand } from "../../bench/support/measure.ts";
import { ROOT } from "../support/weir.ts";
import { eventually } from "./block-lab.ts";

const SAMPLE = `${ROOT}/samples/office.pcap.gz`;
let lab: Lab;

beforeAll(() => {
  lab = new Lab();
});
afterAll(() => lab?.close());

test("rsyslog reads each field of Weir's messages, over UDP and TCP", async () => {
  writeFileSync(
    lab.path("rsyslog.conf"),
    `module(load="imudp") input(type="imudp" address="127.0.0.1" port="514")
     module(load="imtcp") input(type="imtcp" address="127.0.0.1" port="514")
     template(name="fields" type="string" string="%inputname% %pri-text% %app-name% %msgid% %timereported:::date-rfc3339% %msg%\\n")
     if $app-name == "weir" then action(type="omfile" file="${lab.path("log")}" template="fields")`,
  );
  lab.server.start("rsyslogd", "-n", "-f", lab.path("rsyslog.conf"), "-i", lab.path("rsyslog.pid"));
  await eventually("rsyslog", () => lab.server.sh("ss -Hlntu").match(/:514/g)?.length >= 2);
  lab.server.weir("detect", SAMPLE, "--syslog", "127.0.0.1");
  const flags = ["--syslog-format", "eve", "--syslog-facility", "local5", "--notify-kinds", "password-guessing"];
  const { stdout } = lab.server.weir("detect", SAMPLE, "--json", "--syslog", "tcp://127.0.0.1", ...flags);
  const logged = () => (existsSync(lab.path("log")) ? readFileSync(lab.path("log"), "utf8") : "");
  const closing = stdout.split("\n").findLast((line) => line.includes("password-guessing"));
  await eventually("the last record", () => logged().includes(closing));
  expect(logged()).toMatch(/^imtcp local5.err weir incident 2026-\S+ \{"timestamp"/m);
  expect(logged()).toMatch(/^imudp daemon.notice weir incident 2026-01-01T00:00:\S+Z Port scan against 192.0.2.10 \|/m);
  expect(logged().match(/^imudp/gm)).toHaveLength(3);
});

test("over TLS, only a server that is trusted hears anything", async () => {
  const [key, certificate] = [lab.path("key.pem"), lab.path("certificate.pem")];
  lab.server.sh(
    `openssl req -x509 -newkey ed25519 -nodes -subj /CN=logs -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${certificate}`,
  );
  const serve = `tls.createServer({ key: fs.readFileSync("${key}"), cert: fs.readFileSync("${certificate}") },
    (socket) => socket.on("error", () => {}).on("data", (data) => console.log(\`\${data}\`))).listen(6514, "127.0.0.1", () => console.error("ready"))`;
  const server = await lab.server.start(process.execPath, "-e", serve).says(/ready/);
  const detect = weirCommand("detect", SAMPLE, "--syslog", "tls://127.0.0.1", "--notify-severity", "high");
  expect(lab.server.run(...detect).stderr).toMatch(/self-signed.*1 messages that did not reach syslog/s);
  lab.server.run("env", `NODE_EXTRA_CA_CERTS=${certificate}`, ...detect);
  await eventually("the message", () => server.lines.length > 0);
  expect(server.lines.map(({ text }) => text)).toEqual([expect.stringMatching(/^\d+ <27>1 .* FTP guessing against/)]);
});
