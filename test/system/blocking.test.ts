import { writeFileSync } from "node:fs";
import { afterEach, beforeEach, expect, test } from "vitest";
import { openStore, removeBlocks } from "weir-ids";
import { Lab, until } from "../../bench/support/lab.ts";
import { jsonLines, WEIR } from "../support/weir.ts";

let lab: Lab;
let server: Lab["server"];
let client: Lab["server"];
let store: string;

beforeEach(async () => {
  lab = new Lab();
  server = lab.server;
  client = lab.addClient(66);
  store = lab.path("weir.db");
  await lab.serveWeb();
});
afterEach(() => lab.close());

const blocks = (...args) => server.weir("blocks", ...args, "--store", store);
const guard = (...args) => server.watch("-i", "lab", "--block", "--store", store, ...args);
const inKernel = () => server.run("nft", "list", "table", "inet", "weir").stdout.match(/ expires /g)?.length ?? 0;
const manyAddresses = (count) => Array.from({ length: count }, (_, n) => `10.${n >> 16}.${(n >> 8) & 255}.${n & 255}`);

function block(...args) {
  const { status, stderr } = blocks("add", ...args);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
}

test("blocks are added, listed and removed with no detector running, and other tables are left alone", () => {
  server.sh("nft add table inet filter");
  block(client.address, "--reason", "by hand");
  expect(client.reaches(server.address)).toBe(false);
  expect(jsonLines(blocks("list", "--json").stdout)).toMatchObject([{ address: client.address, reason: "by hand" }]);
  expect(blocks("remove", client.address).status).toBe(0);
  expect(client.reaches(server.address)).toBe(true);
  expect(server.sh("nft list tables")).toContain("inet filter");
});

test("a removal that lacked the right to change the firewall can be repeated with it", () => {
  block(client.address);
  const remove = [process.execPath, WEIR, "blocks", "remove", client.address, "--store", store];
  expect(server.run("setpriv", "--bounding-set", "-net_admin", ...remove).stderr).toContain("not yet in force");
  expect(client.reaches(server.address)).toBe(false);
  expect(server.run(...remove).status).toBe(0);
  expect(client.reaches(server.address)).toBe(true);
});

test("the kernel ends a block by itself, and takes the longest one", async () => {
  block("203.0.113.0/24", "203.0.113.7", "--block-time", "365d");
  block(client.address, "--block-time", "4s");
  expect(client.reaches(server.address)).toBe(false);
  await until("the block to expire", () => client.reaches(server.address));
  expect(inKernel()).toBe(2);
});

test("IPv6 is blocked by /64, sparing an allowed address inside it", () => {
  const [fresh, allowed] = ["2001:db8:0:66::2", "2001:db8:0:66::3"];
  for (const address of [fresh, allowed]) client.sh(`ip address add ${address}/48 dev eth0 nodad`);
  const reaches = (from) => client.reaches(server.address6, "--interface", from);
  expect([fresh, allowed].map(reaches)).toEqual([true, true]);
  block(client.address6, "--allow", allowed);
  expect([client.address6, fresh, allowed].map(reaches)).toEqual([false, false, true]);
});

test("a block stops traffic that the host forwards to a container", async () => {
  const container = lab.addHost(2);
  server.sh(`ip link add inner type veth peer name eth0 netns ${container.namespace}
    ip address add 192.0.2.1/24 dev inner; ip link set inner up; echo 1 > /proc/sys/net/ipv4/ip_forward
    nft 'add table nat; add chain nat in { type nat hook prerouting priority -100; }'
    nft add rule nat in tcp dport 8080 dnat to 192.0.2.2:80`);
  container.sh("ip address add 192.0.2.2/24 dev eth0; ip link set eth0 up; ip route add default via 192.0.2.1");
  await lab.serveWeb(container);
  const reaches = () => client.reaches(server.address, "--connect-to", ":::8080");
  expect(reaches()).toBe(true);
  block(client.address);
  expect(reaches()).toBe(false);
});

test("the host's own address, its gateways and its resolvers cannot be blocked", () => {
  server.sh(`ip route add default nexthop via 198.51.100.253 nexthop via ${client.address}`);
  expect(blocks("add", server.address).stderr).toContain("this host's own address");
  expect(blocks("add", client.address).stderr).toContain("a gateway");
  server.sh("ip route add local 192.0.2.0/24 dev lo; ip route add local default dev lo table 100");
  expect(blocks("add", "192.0.2.9").stderr).toContain("this host's own address");
  server.sh("ip route add default via 2001:db8::ff");
  expect(blocks("add", "2001:db8::ff").stderr).toContain("a gateway");
  writeFileSync(lab.path("resolv.conf"), "nameserver 198.51.100.53\n");
  const withResolver = `mount --bind ${lab.path("resolv.conf")} /etc/resolv.conf && exec "$@"`;
  const add = [process.execPath, WEIR, "blocks", "add", "198.51.100.53", "--store", store];
  expect(server.run("unshare", "--mount", "sh", "-c", withResolver, "sh", ...add).stderr).toContain("a resolver");
  block("198.51.100.0/24");
  expect(client.reaches(server.address)).toBe(true);
  expect(lab.addClient(77).reaches(server.address)).toBe(false);
});

test("an SSH peer is protected once it has logged in, and not for merely connecting", async () => {
  const [key, config] = [lab.path("key"), lab.path("sshd_config")];
  server.sh(`ssh-keygen -q -t ed25519 -N "" -f ${key}`);
  writeFileSync(config, `HostKey ${key}\nAuthorizedKeysFile ${key}.pub\nStrictModes no\nUsePAM no\nPidFile none\n`);
  // Login records go to private folders, not the machine's.
  const sshd = `mount -t tmpfs none /var/log; mount -t tmpfs none /run; mkdir /run/sshd; touch /run/utmp
    exec /usr/sbin/sshd -D -e -f ${config}`;
  const daemon = await server.start("unshare", "--mount", "sh", "-ec", sshd).says(/listening/);
  const besideDaemon = (...command) => server.run("nsenter", "--mount", "--target", `${daemon.child.pid}`, ...command);
  const add = (address) => besideDaemon(process.execPath, WEIR, "blocks", "add", address, "--store", store);

  const stranger = lab.addClient(77);
  const idle = stranger.start(process.execPath, "-e", `net.connect(22, "${server.address}").pipe(process.stderr)`);
  await idle.says(/SSH-2/);
  const options = ["-F", "none", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null"];
  client.start("ssh", "-tt", "-i", key, ...options, server.address, "sleep 30");
  await until("the login", () => besideDaemon("who").stdout.includes(client.address));
  expect(add(client.address).stderr).toContain("logged in over SSH");
  expect(add(stranger.address).status).toBe(0);
});

test.each([
  "flush ruleset",
  "flush set inet weir blocked4_32",
  "flush chain inet weir prerouting",
  "'add table inet weir { flags dormant; }'",
])("a running detector restores its blocks after nft %s", async (command) => {
  const detector = await guard();
  block(client.address, "2001:db8:ffff::/48", "203.0.113.0/24");
  server.sh(`nft ${command}`);
  await detector.says(/restoring it/);
  await until("the restore", () => inKernel() === 3 && !client.reaches(server.address));
  await new Promise((resolve) => setTimeout(resolve, 2500));
  expect(detector.stderr.match(/restoring it/g)).toHaveLength(1);
});

test("20,000 blocks come back after kill -9 and a flush", async () => {
  const first = await guard();
  block(client.address, ...manyAddresses(19_999));
  expect(inKernel()).toBe(20_000);
  first.child.kill("SIGKILL");
  await until("its end", () => first.child.signalCode);
  server.sh("nft flush ruleset");
  expect(client.reaches(server.address)).toBe(true);
  const second = await guard();
  expect(inKernel()).toBe(20_000);
  expect(client.reaches(server.address)).toBe(false);
  await second.stop();
  expect(second.stderr).not.toContain("restoring");
});

test("another process undoes a block through the store alone", async () => {
  await guard();
  block(client.address);
  const opened = await openStore(store);
  removeBlocks(opened, [client.address]);
  opened.close();
  await until("the undo", () => client.reaches(server.address));
});

test("after SIGHUP the allow list wins over an existing block, and a broken file changes nothing", async () => {
  const config = lab.path("weir.toml");
  writeFileSync(config, "allow = []\n");
  const detector = await guard("--config", config);
  block(client.address);
  writeFileSync(config, `allow = ["${client.address}"]\n`);
  detector.child.kill("SIGHUP");
  await detector.says(/Unblocked 198.51.100.66: on the allow list/);
  await until("service", () => client.reaches(server.address));
  writeFileSync(config, "allow = [\n");
  detector.child.kill("SIGHUP");
  await detector.says(/reload failed.*weir.toml, line/);
  await until("the list to be shared", () => /on the allow list/.test(blocks("add", client.address).stderr));
  expect(await detector.stop()).toBe(0);
});

test("a second blocking detector on one store is refused", async () => {
  await guard();
  const { status, stderr } = server.weir("detect", "-i", "lo", "--block", "--store", store);
  expect([status, stderr]).toEqual([2, expect.stringContaining("already blocks from")]);
});
