import { appendFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { afterEach, beforeEach, expect, test } from "vitest";
import { Lab } from "../../bench/support/lab.ts";
import { ROOT, WEIR } from "../support/weir.ts";
import { addBackend, eventually, onPort, publish, served } from "./block-lab.ts";

let lab: Lab;
let server: Lab["server"];
let client: Lab["server"];

beforeEach(async () => {
  lab = new Lab();
  server = lab.server;
  client = lab.addClient(66);
  await lab.serveWeb();
});
afterEach(() => lab.close());

const SSH_PORTS = [2200, 2222];

/** It sees a /run and a /var/log of its own, so that it leaves no record on the machine. */
async function serveSsh() {
  const [key, config] = [lab.path("key"), lab.path("sshd_config")];
  server.sh(`ssh-keygen -q -t ed25519 -N "" -f ${key}`);
  const settings = [`HostKey ${key}`, "UsePAM no", "PidFile none", ...SSH_PORTS.map((port) => `Port ${port}`)];
  writeFileSync(config, `${settings.join("\n")}\n`);
  const sshd = `mount -t tmpfs none /var/log; mount -t tmpfs none /run; mkdir /run/sshd; exec /usr/sbin/sshd -D -e -f ${config}`;
  const daemon = server.start("unshare", "--mount", "sh", "-ec", sshd);
  await eventually("sshd", () => daemon.stderr.match(/listening/g)?.length === 2 * SSH_PORTS.length);
  return daemon;
}

const connects = (address, port) =>
  client.run("timeout", "2", "bash", "-c", `exec 3<>/dev/tcp/${address}/${port}`).status === 0;

function blockedPorts(address, service, ...logs) {
  const script = [process.execPath, "--import", "tsx", "test/system/respond-to-log.ts"];
  const { stdout, stderr } = server.run("env", "-C", ROOT, ...script, lab.path("weir.db"), address, service, ...logs);
  expect(stderr).toBe("");
  const { placed, enforced } = JSON.parse(stdout);
  expect(enforced).toBe(true);
  return placed.map(({ service }) => service?.port ?? "host").sort();
}

test("sshd's ports are found, whatever its log lets one guess, and without them the whole host is blocked", async () => {
  expect(blockedPorts("203.0.113.5", "ssh")).toEqual(["host"]);
  await serveSsh();
  await eventually("a connection", () => connects(server.address6, SSH_PORTS[0]));
  expect(blockedPorts(client.address6, "ssh")).toEqual(SSH_PORTS);
  expect(SSH_PORTS.map((port) => connects(server.address6, port))).toEqual([false, false]);
  await served(client, server.address6);
});

test("a web server is known by its name or by the log that it writes, and other programs are left open", async () => {
  const log = lab.path("access.log");
  const listen = (port) => `http.createServer((_, reply) => reply.end()).listen(${port})`;
  server.start(process.execPath, "-e", `fs.openSync("${log}", "a"); ${listen(3000)}`);
  server.start(process.execPath, "-e", listen(9000));
  for (const port of [3000, 9000]) await served(client, server.address, ...onPort(port));
  expect(blockedPorts(client.address, "http", log)).toEqual([3000, 80]);
  expect([80, 3000].map((port) => connects(server.address, port))).toEqual([false, false]);
  await served(client, server.address, ...onPort(9000));
});

test("a container's log blocks the port that it is published at, but not that port of hosts further on", async () => {
  await lab.serveWeb(addBackend(lab, publish(8080, 80)));
  client.sh(`ip route add 192.0.2.0/24 via ${server.address}`);
  await served(client, server.address, ...onPort(8080));
  expect(blockedPorts(client.address, "http")).toEqual([80, 8080]);
  expect(connects(server.address, 8080)).toBe(false);
  await served(client, "192.0.2.2");
});

const asSyslog = (message, id) => `${new Date().toISOString()} server sshd[${id}]: ${message}\n`;
const asJournal = (MESSAGE, _PID) =>
  `${JSON.stringify({ __REALTIME_TIMESTAMP: `${Date.now()}000`, _COMM: "sshd", _UID: "0", _PID, MESSAGE })}\n`;

test.each([
  ["a followed log", ["--follow", "auth.log"]],
  ["a log beside an interface", ["--follow", "auth.log", "-i", "lab"]],
  ["the journal on a pipe", ["-"]],
])("%s gets a guesser blocked from sshd's real ports", async (_, input) => {
  const daemon = await serveSsh();
  writeFileSync(lab.path("auth.log"), "");
  const detect = [process.execPath, WEIR, "detect", ...input, "--json", "--block", "--store", "weir.db"];
  const detector = server.start("env", "-C", lab.folder, ...detect);
  const piped = input[0] === "-";
  // sshd may still be logging as the lab closes.
  detector.child.stdin.on("error", () => {});
  if (!piped)
    await eventually("the detector", () => (input.includes("-i") ? /Listening/ : /Following/).test(detector.stderr));
  // Stands for the system's logger. The client's port tells sshd's processes apart.
  createInterface(daemon.child.stderr).on("line", (line) => {
    const id = /port (\d+)/.exec(line)?.[1] ?? "1";
    if (piped) detector.child.stdin.write(asJournal(line, id));
    else appendFileSync(lab.path("auth.log"), asSyslog(line, id));
  });
  const options = "-F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o PubkeyAuthentication=no";
  const guess = `SSH_ASKPASS=echo SSH_ASKPASS_REQUIRE=force ssh ${options} -p ${SSH_PORTS[1]} admin@${server.address}`;
  client.start("sh", "-c", `for n in $(seq 30); do ${guess} true; done`);
  const { alert } = await eventually("a block", () => detector.records.find(({ alert }) => alert.action === "blocked"));
  expect(alert.metadata).toMatchObject({ block: [client.address], grounds: [expect.stringContaining("failed")] });
  expect(alert.metadata.blocked_from).toContain(`${client.address}: TCP port ${SSH_PORTS[1]}`);
  expect(connects(server.address, SSH_PORTS[1])).toBe(false);
  await served(client, server.address);
});
