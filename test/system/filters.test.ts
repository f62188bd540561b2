import { afterEach, beforeEach, expect, test } from "vitest";
import { suggestFilter } from "weir-ids";
import { Lab, until } from "../../bench/support/lab.ts";
import { incident } from "../respond/support.ts";

let lab: Lab;
let server: Lab["server"];
let attacker: Lab["server"];
let visitor: Lab["server"];

beforeEach(async () => {
  lab = new Lab();
  server = lab.server;
  [attacker, visitor] = [lab.addClient(66), lab.addClient(7)];
  server.sh("nft 'add table inet filter; add chain inet filter input { type filter hook input priority 0; }'");
  await lab.serveWeb();
});
afterEach(() => lab.close());

function applyFilter(fields) {
  const { nftables } = suggestFilter(incident({ target: server.address, ...fields }));
  server.sh(`nft 'add rule inet filter input ${nftables.replace(/drop$/, "counter drop")}'`);
}

const dropped = () => Number(/counter packets (\d+)/.exec(server.sh("nft list chain inet filter input"))[1]);

function serveEchoes(port) {
  const echo = `const socket = dgram.createSocket("udp4").bind(${port}, () => console.error("ready"));
    socket.on("message", (text, from) => socket.send(text, from.port, from.address));`;
  return server.start(process.execPath, "-e", echo).says(/ready/);
}

/** Whether one datagram, never repeated, is answered. */
function isEchoed(host, port, from = 0) {
  const ask = `dgram.createSocket("udp4").bind(${from}).on("message", () => process.exit(0))
    .send("x", ${port}, "${server.address}", () => setTimeout(process.exit, 2000, 1));`;
  return host.run(process.execPath, "-e", ask).status === 0;
}

test("nft and tcpdump accept every suggested filter", () => {
  const attacks = [
    { kind: "syn-flood", protocol: 6, sourceCount: 24_000 },
    { kind: "ack-flood", protocol: 6, targetPort: undefined },
    { kind: "udp-flood", protocol: 17, targetPort: 53 },
    { kind: "udp-flood", protocol: 47 },
    { kind: "reflection", protocol: 17 },
    { kind: "reflection", protocol: 17, sourcePort: 123 },
    { kind: "reflection", protocol: 17, sourcePort: 123, targetPort: 123 },
    { kind: "reflection", protocol: 6, sourcePort: 443 },
  ];
  let id = 0;
  for (const target of ["192.0.2.1", "192.0.2.0/24", "2001:db8::1"]) {
    for (const attack of [...attacks, { kind: "icmp-flood", protocol: target.includes(":") ? 58 : 1 }]) {
      const { nftables, bpf } = suggestFilter(incident({ ...attack, target, id: `${id++}` }));
      expect(server.run("nft", `add rule inet filter input ${nftables}`).stderr, nftables).toBe("");
      expect(server.run("tcpdump", "-i", "lab", "-d", bpf).status, bpf).toBe(0);
    }
  }
});

test("the filters of a flood in fragments select and drop those after the first, in IPv4 and IPv6", async () => {
  server.sh("nft 'add chain inet filter early { type filter hook prerouting priority -450; }'");
  const evidence = { profile: "host-windows", features: { fragment_share: 0.9 } };
  for (const [type, target] of Object.entries({ udp4: server.address, udp6: server.address6 })) {
    const filter = suggestFilter(incident({ kind: "reflection", protocol: 17, sourcePort: 53, target, evidence }));
    server.sh(
      `nft 'flush chain inet filter early; add rule inet filter early ${filter.nftablesFragments.replace(/drop$/, "counter drop")}'`,
    );
    const tcpdump = await server.start("tcpdump", "-lni", "port66", filter.bpf).says(/listening/);
    attacker.run(
      process.execPath,
      "-e",
      `dgram.createSocket("${type}").bind(53).send(Buffer.alloc(4000), 9, "${target}", () => setTimeout(process.exit, 500))`,
    );
    await until("three fragments", () => tcpdump.lines.length === 3, 60);
    expect(server.sh("nft list chain inet filter early")).toContain("counter packets 2 ");
  }
});

test("a visitor is served while the filter drops one source's flood of SYNs", async () => {
  applyFilter({ kind: "syn-flood", targetPort: undefined });
  attacker.start(
    "nmap",
    "-n",
    "-Pn",
    "-sS",
    "-p",
    "1-30000",
    "--min-rate",
    "3000",
    "--max-rate",
    "3000",
    server.address,
  );
  await until("the flood to be dropped", () => dropped() > 1000);
  // A dropped SYN is sent again only after a second, which this does not wait for.
  expect(Array.from({ length: 10 }, () => visitor.reaches(server.address))).toEqual(Array(10).fill(true));
});

test("against made-up sources, a visitor loses only its first SYN", () => {
  applyFilter({ kind: "syn-flood", sourceCount: 24_000 });
  expect([1, 2, 3].map(() => visitor.reaches(server.address, "-m", "5"))).toEqual([true, true, true]);
  expect(dropped()).toBe(1);
});

test("a UDP service answers while the filter drops a flood on all ports", async () => {
  await serveEchoes(53);
  applyFilter({ kind: "udp-flood", protocol: 17, targetPort: undefined });
  const flood = `const socket = dgram.createSocket("udp4");
    setInterval(() => { for (let n = 0; n < 30; n++) socket.send("x", 2000 + n, "${server.address}"); }, 10);
    setTimeout(process.exit, 20_000);`;
  attacker.start(process.execPath, "-e", flood);
  await until("the flood to be dropped", () => dropped() > 1000);
  expect([1, 2, 3].map(() => isEchoed(visitor, 53))).toEqual([true, true, true]);
});

test("filters for reflection leave the target's own services open", async () => {
  await Promise.all([serveEchoes(53), serveEchoes(123)]);
  applyFilter({ kind: "reflection", protocol: 17, targetPort: 53 });
  applyFilter({ kind: "reflection", protocol: 17, sourcePort: 123 });
  applyFilter({ kind: "reflection", protocol: 6, targetPort: 80 });
  expect([visitor.reaches(server.address), isEchoed(visitor, 53), isEchoed(visitor, 123, 123)]).not.toContain(false);
  expect(isEchoed(attacker, 53, 123)).toBe(false);
});

test("a filter for an ICMPv6 flood leaves neighbour discovery alone", () => {
  applyFilter({ kind: "icmp-flood", protocol: 58, target: server.address6, sourceCount: 24_000 });
  server.sh(`curl -s --noproxy '*' -m 3 'http://[${visitor.address6}]/' || true`);
  expect(server.sh(`ip neighbour show ${visitor.address6}`)).toContain("lladdr");
  expect(dropped()).toBe(0);
});
