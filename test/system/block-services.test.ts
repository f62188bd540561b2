import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, readdirSync, writeFileSync } from "node:fs";
import { afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { Lab } from "../../bench/support/lab.ts";
import { jsonLines, scratchFolder, WEIR } from "../support/weir.ts";
import { addBackend, blockByHand, eventually, onPort, publish, served } from "./block-lab.ts";

let lab: Lab;
let server: Lab["server"];
let client: Lab["server"];

beforeEach(() => {
  lab = new Lab();
  server = lab.server;
  client = lab.addClient(66);
});
afterEach(() => lab.close());

const block = (...args) => blockByHand(lab, ...args);
const node = (host, script) => host.start(process.execPath, "-e", script);

describe("PostgreSQL", () => {
  const SLOTS = 3;
  const scratch = scratchFolder();
  const program = (name) => `/usr/lib/postgresql/${readdirSync("/usr/lib/postgresql")[0]}/bin/${name}`;
  const asOwner = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"];

  beforeAll(() => {
    chmodSync(scratch(), 0o777);
    const [command, ...args] = [...asOwner, program("initdb"), "--no-sync", "--auth=trust", scratch("data")];
    execFileSync(command, args, { cwd: scratch() });
    appendFileSync(scratch("data/pg_hba.conf"), "host all all all trust\n");
  });

  async function serve(host) {
    execFileSync("cp", ["-a", scratch("data"), lab.path("data")]);
    const settings = [
      "listen_addresses=*",
      `max_connections=${SLOTS}`,
      "superuser_reserved_connections=0",
      "fsync=off",
    ];
    const quiet = ["unix_socket_directories=", "max_wal_senders=0", "shared_memory_type=mmap", "log_statement=all"];
    const flags = [...settings, ...quiet].flatMap((setting) => ["-c", setting]);
    // Its shared memory goes with these namespaces, however it ends.
    const apart = ["unshare", "--ipc", "--mount", "sh", "-ec", 'mount -t tmpfs none /dev/shm; exec "$@"', "sh"];
    const postgres = host.start(...apart, ...asOwner, program("postgres"), "-D", lab.path("data"), ...flags);
    await eventually("PostgreSQL", () => postgres.stderr.includes("ready to accept"));
    return postgres;
  }

  const psql = (address, port, seconds = 60) => [
    ...[
      program("psql"),
      "-XAt",
      `host=${address} port=${port} user=postgres sslmode=disable connect_timeout=${seconds}`,
    ],
  ];
  const query = (host, address, port, seconds) =>
    host.run(...psql(address, port, seconds), "-c", "SELECT count(*) FROM pg_stat_activity WHERE client_port > 0");

  /** The client takes every slot and then sends nothing, like a pool. */
  async function fillSlots(address, port) {
    const sessions = Array.from({ length: SLOTS }, () => client.start(...psql(address, port)));
    for (const { child } of sessions) child.stdin.write("SELECT 1;\n");
    await eventually("the sessions", () => sessions.every(({ lines }) => lines.length > 0));
    return sessions;
  }

  test("a block frees the slots of a local server, and leaves the source its other services", async () => {
    await Promise.all([serve(server), lab.serveWeb()]);
    const other = lab.addClient(7);
    const visit = node(client, `net.connect(80, "${server.address}", () => console.log("open")).resume()`);
    await eventually("the visit", () => visit.lines.length > 0);
    for (const family of ["address", "address6"]) {
      await fillSlots(server[family], 5432);
      expect(query(other, server[family], 5432).stderr).toContain("too many clients");
      block(client[family], "--port", "5432");
      await eventually("the slots", () => query(other, server[family], 5432).stdout === "1\n");
      expect(query(client, server[family], 5432, 2).stderr).toContain("timeout");
      if (family === "address") expect(server.sh("ss -Htn state established sport = :80")).toContain(client.address);
      await served(client, server[family]);
    }
  });

  test("a block frees the slots of a container that is published at another port", async () => {
    await serve(addBackend(lab, [...publish(15_432, 5432), "out meta nfproto ipv6 oifname inner masquerade"]));
    const other = lab.addClient(7);
    for (const [family, scope] of [
      ["address", ["--port", "15432"]],
      ["address6", ["--port", "15432", "--target", server.address6]],
    ]) {
      await fillSlots(server[family], 15_432);
      expect(query(other, server[family], 15_432).stderr).toContain("too many clients");
      block(client[family], ...scope);
      await eventually("the slots", () => query(other, server[family], 15_432).stdout === "1\n");
    }
  });

  test.each([
    ["address translation", [...publish(15_432, 5432), "out meta nfproto ipv6 oifname inner masquerade"], 15_432],
    ["plain routing", [], 5432],
  ])("behind %s, another machine frees each slot at its client's next packet", async (_, rules, port) => {
    const postgres = await serve(addBackend(lab, rules, { behindSwitch: true }));
    // Checksums are then real, as on a wire.
    client.sh("ethtool -K eth0 tx off");
    const other = lab.addClient(7);
    for (const host of [client, other]) {
      host.sh(`ip route add 192.0.2.0/24 via ${server.address}; ip route add 2001:db8:2::/64 via ${server.address6}`);
    }
    const [place, place6] = rules.length > 0 ? [server.address, server.address6] : ["192.0.2.2", "2001:db8:2::2"];
    for (const [address, scope] of [
      [place, [client.address, "--port", `${port}`]],
      [place6, [client.address6]],
    ]) {
      const [leaving, ...asking] = await fillSlots(address, port);
      block(...scope);
      expect(query(other, address, port).stderr).toContain("too many clients");
      await leaving.stop("SIGKILL");
      for (const { child } of asking) child.stdin.write("SELECT 'after the block';\n");
      await eventually("the slots", () => query(other, address, port).stdout === "1\n");
    }
    expect(postgres.stderr).toContain("SELECT 1");
    expect(postgres.stderr).not.toContain("after the block");
  });
});

test("where sockets cannot be closed, Weir says so, and the firewall resets a local connection at its next packet", async () => {
  await lab.serveWeb();
  const visit = node(client, `process.stdin.pipe(net.connect(80, "${server.address}", () => console.log("open")))`);
  await eventually("the visit", () => visit.lines.length > 0);
  writeFileSync(lab.path("ss"), "#!/bin/sh\necho not today >&2; exit 1\n", { mode: 0o755 });
  const add = [WEIR, "blocks", "add", client.address, "--port", "80", "--store", lab.path("weir.db")];
  const { status, stderr } = server.run("env", `PATH=${lab.folder}:${process.env.PATH}`, process.execPath, ...add);
  expect([status, stderr]).toEqual([0, expect.stringContaining("Cannot close a blocked source's idle connections")]);
  const open = () => server.sh("ss -Htn state established sport = :80");
  expect(open()).toContain(client.address);
  visit.child.stdin.write("GET /");
  await eventually("the reset", () => open() === "");
});

test.each([[["--port", "80,53/udp"]], [[]]])("nothing answers a source that is blocked with %j", async (scope) => {
  await lab.serveWeb();
  const probe = (address) => {
    const scan = (...kinds) => client.sh(`nmap -n -Pn --max-retries 0 --reason ${kinds.join(" ")} ${address}`);
    return [scan("-sS -sU -p T:80,U:53"), scan("-sA -p 80")].join("").match(/^\d+\/\w+ .*/gm);
  };
  const answered = () =>
    [server.address, `-6 ${server.address6}`].flatMap(probe).filter((line) => !/no-response/.test(line));
  await eventually("every answer", () => answered().length === 6);
  block(client.address, client.address6, ...scope);
  expect(answered()).toEqual([]);
});

test.each([false, true])("the host's own traffic to a blocked address goes on (tracking: %s)", async (tracking) => {
  if (tracking) server.sh("nft 'add table inet own; add chain inet own c; add rule inet own c ct state new accept'");
  await Promise.all([lab.serveWeb(), lab.serveWeb(client)]);
  const services = node(
    client,
    `const echo = dgram.createSocket("udp6").on("message", (data, { port, address }) => echo.send(data, port, address));
     const feed = net.createServer((socket) => setInterval(() => socket.write("news\\n"), 50));
     echo.bind(7, () => feed.listen(7, () => console.log("ready")));`,
  );
  await eventually("the services", () => services.lines.length > 0);
  const addresses = [client.address, client.address6];
  const feeds = addresses.map((address) => node(server, `net.connect(7, "${address}").pipe(process.stdout)`));
  await eventually("the feeds", () => feeds.every(({ lines }) => lines.length > 0));
  const visit = node(client, `net.connect(80, "${server.address}", () => console.log("open")).on("error", () => {})`);
  await eventually("the visit", () => visit.lines.length > 0);

  block(...addresses);
  const blockedAt = Date.now();
  expect(server.sh("ss -Htn state established sport = :80")).toBe("");
  server.sh("ip neighbour flush dev lab");
  const fresh = ({ lines }) => lines.filter(({ time }) => time > blockedAt + 1000).length > 5;
  await eventually("more news", () => feeds.every(fresh));
  for (const [at, address] of addresses.entries()) {
    await served(server, address);
    const ask = `const socket = dgram.createSocket("udp${4 + 2 * at}").on("message", () => process.exit());
      setInterval(() => socket.send("?", 7, "${address}"), 200);`;
    const question = node(server, ask);
    await eventually("the answer", () => question.child.exitCode === 0);
  }
  expect([server.address, server.address6].map((address) => client.reaches(address))).toEqual([false, false]);
  expect(Number(server.sh("cat /proc/sys/net/netfilter/nf_conntrack_count")) > 0).toBe(tracking);
});

test.each(["port66", "inner"])("a flood seen on %s is blocked at the forwarded service alone", async (link) => {
  const second = "198.51.100.2";
  server.sh(`ip address add ${second}/24 dev lab`);
  const backend = addBackend(lab, [
    `in ip daddr ${server.address} tcp dport 8080 dnat ip to 192.0.2.2:80`,
    `in ip daddr ${second} tcp dport 8080 dnat ip to 192.0.2.3:80`,
  ]);
  backend.sh("ip address add 192.0.2.3/24 dev eth0");
  await Promise.all([lab.serveWeb(), lab.serveWeb(backend)]);
  const detector = await server.watch("-i", link, "--block", "--store", lab.path("weir.db"));
  const load = client.start("wrk", "-t1", "-c32", "-d120s", `http://${server.address}:8080/`);
  const { alert } = await eventually("a block", () => detector.records.find(({ alert }) => alert.action === "blocked"));
  const place = link === "port66" ? `8080 at ${server.address}` : "80 at 192.0.2.2";
  expect(alert.metadata.blocked_from).toEqual([`${client.address}: TCP port ${place}`]);
  await load.stop("SIGKILL");
  await eventually("the resets", () => backend.sh("ss -Htn state established") === "");
  expect(client.reaches(server.address, ...onPort(8080))).toBe(false);
  await served(client, second, ...onPort(8080));
  await served(client, server.address);
});

/** .ci/run fetches Debian 11's, which cannot open a socket as standard input, and Debian 13's, which refuses one. */
test.each([0, 1])("another release of nft takes every shape of block, and is read back (%i)", async (at) => {
  const program = process.env.WEIR_OTHER_NFTS?.split(":")[at];
  expect(program, "WEIR_OTHER_NFTS, which .ci/run sets").toBeTruthy();
  await lab.serveWeb();
  const weir = (...args) => [
    "env",
    `WEIR_NFT=${program}`,
    process.execPath,
    WEIR,
    ...args,
    "--store",
    lab.path("weir.db"),
  ];
  const blocks = (...args) => expect(server.run(...weir("blocks", ...args))).toMatchObject({ status: 0, stderr: "" });
  blocks("add", client.address, "2001:db8:ffff::/48", "--port", "80,53/udp");
  expect(client.reaches(server.address)).toBe(false);
  const detector = server.start(...weir("detect", "-i", "lo", "--filter", "port 9", "--block"));
  await eventually("the detector", () => /Listening/.test(detector.stderr));
  blocks("add", "203.0.113.0/24", "--port", "22", "--target", "192.0.2.0/28");
  blocks("add", "2001:db8:fffe::1", "--port", "22", "--target", "2001:db8::1:0:0:1");
  blocks("add", "203.0.113.7", "--port", "22", "--target", "0.0.0.0");
  blocks("add", "203.0.113.8", "2001:db8:fffd::1");
  server.sh(`${program} flush set inet weir service4_32`);
  await eventually("the restore", () => /restoring it/.test(detector.stderr) && !client.reaches(server.address));
  // With tracking on, the rules are others.
  server.sh(`${program} 'add table inet own; add chain inet own c; add rule inet own c ct state new accept'`);
  await served(server, "127.0.0.1");
  blocks("remove", client.address);
  await served(client, server.address);
  expect(server.sh(`${program} list table inet weir`)).toContain("ct direction reply");
  await new Promise((resolve) => setTimeout(resolve, 4500));
  expect(await detector.stop()).toBe(0);
  expect(detector.stderr.match(/restoring it|Cannot/g)).toHaveLength(1);
  expect(jsonLines(server.run(...weir("blocks", "list", "--json")).stdout)).toHaveLength(7);
});
