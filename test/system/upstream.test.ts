import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Lab, type Program } from "../../bench/support/lab.ts";
import { weirCommand } from "../../bench/support/measure.ts";
import { ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { openStore } from "../../src/respond/store/store.ts";
import { report } from "../respond/support.ts";
import { exported } from "../support/records.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { jsonLines } from "../support/weir.ts";
import { eventually } from "./block-lab.ts";

let lab: Lab;
let router: Lab["server"];
let detector: Program;

const birdc = (command) => router.run("birdc", "-s", lab.path("bird.ctl"), command).stdout;
const routes = () => birdc("show route table all protocol weir all");
const upstream = (...args) => lab.server.weir("upstream", ...args, "--store", lab.path("weir.db"));
const childrenOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
const nameOf = (pid) => readFileSync(`/proc/${pid}/comm`, "utf8").trim();

async function startDetector() {
  detector = lab.server.start(...weirCommand("detect", "--json", "--config", lab.path("weir.toml")));
  await eventually("the session", () => /The BGP session|weir: /.test(detector.stderr));
  expect(detector.stderr).toContain("The BGP session with 198.51.100.2 is up.");
}

beforeAll(async () => {
  lab = new Lab();
  router = lab.addClient(2);
  const channels = ["ipv4", "ipv6", "flow4", "flow6"].map((name) => `${name} { import all; export all; };`);
  writeFileSync(
    lab.path("bird.conf"),
    `router id ${router.address}; flow4 table flows4; flow6 table flows6;
     protocol device {} protocol static { ipv4; route 203.0.113.0/24 blackhole; }
     protocol bgp weir { local as 64500; neighbor ${lab.server.address} as 64501; multihop; passive;
       error wait time 1, 1; ${channels.join(" ")} }`,
  );
  router.start("bird", "-f", "-c", lab.path("bird.conf"), "-s", lab.path("bird.ctl"));
  writeFileSync(
    lab.path("weir.toml"),
    `follow = "conn.log"\ndelay = "3s"\nstore = "weir.db"\nhome = ["192.0.2.0/24", "2001:db8:2::/48"]
     upstream = "flowspec"\nupstream-above = "500k"\nupstream-time = "30s"\nupstream-max = 5
     bgp-peer = "${router.address}"\nbgp-as = 64501\nbgp-peer-as = 64500`,
  );
  writeFileSync(lab.path("conn.log"), ZEEK_HEADER);
  await startDetector();
});
afterAll(() => lab?.close());

test("a flood's rule reaches the router, and leaves when its time is up", async () => {
  expect(routes()).not.toContain("BGP.");
  // Its sources are forged, so it exists only in a log. The second target is not at home.
  for (const target of ["192.0.2.20", "203.0.113.20"]) {
    const flood = traffic(textbook.reflection(1900), target, { seconds: 3 });
    appendFileSync(
      lab.path("conn.log"),
      exported(flood, "zeek", Math.floor(Date.now() / 1000))
        .map(zeekLine)
        .join(""),
    );
  }
  await eventually("the rule", () => routes().includes("flow4 { dst 192.0.2.20/32; proto 17; sport 1900; }"));
  expect(routes()).not.toContain("203.0.113.20");
  const rule = "FlowSpec: discard UDP from port 1900 to 192.0.2.20";
  await eventually("its record", () => detector.records.some(({ alert }) => alert.metadata.upstream?.includes(rule)));
  await eventually("the rule to leave", () => !routes().includes("BGP."));
  expect(birdc("show protocols weir")).toContain("Established");
  const listed = jsonLines(upstream("list", "--all", "--json").stdout);
  expect(listed).toContainEqual(expect.objectContaining({ state: "expired", description: rule }));
});

test("an operator announces and withdraws, only at home and only so many", async () => {
  const store = await openStore(lab.path("weir.db"));
  const evidence = { profile: "host-windows", features: { fragment_share: 0.5 } };
  store.saveIncidents([
    report({ id: "ntp", kind: "reflection", protocol: 17, sourcePort: 123, evidence }),
    report({ id: "syn", kind: "syn-flood", target: "2001:db8:2::1" }),
  ]);
  store.close();
  const announce = (...args) => upstream("announce", ...args, "--for", "1h");
  expect(announce("203.0.113.1", "--blackhole").stderr).toContain("not within the home networks");
  for (const args of [["ntp"], ["syn"], ["192.0.2.7", "--blackhole"], ["2001:db8:2::7", "--blackhole"]]) {
    expect(announce(...args)).toMatchObject({ stderr: "", stdout: expect.stringContaining("announced") });
  }
  expect(announce("192.0.2.8", "--blackhole").stderr).toContain("limit of 5 rules");
  await eventually("five routes", () => routes().match(/BGP.origin/g)?.length === 5);
  expect(routes()).toMatch(/flow4 \{ dst 192.0.2.10\/32; proto 17; dport [^;]*123; sport 123; \}/);
  expect(routes()).toContain("flow4 { dst 192.0.2.10/32; proto 17; fragment is_fragment; }");
  expect(routes()).toContain(
    "flow6 { dst 2001:db8:2::1/128; next header 6; dport 80; tcp flags 0x2/0x2 && !0x10/0x10; }",
  );
  expect(routes().match(/\(generic, 0x80060000, 0x0\)/g)).toHaveLength(2);
  // 10 Mbit/s in bytes, as a float.
  expect(routes()).toContain("(generic, 0x80060000, 0x49989680)");
  expect(routes().match(/BGP.community: \(65535,666\) \(65535,65281\)/g)).toHaveLength(2);
  expect(upstream("withdraw", "syn", "2001:db8:2::7").status).toBe(0);
  expect(lab.server.weir("incidents", "mark", "ntp", "false-alarm", "--store", lab.path("weir.db")).status).toBe(0);
  await eventually("one route", () => routes().match(/BGP.origin/g)?.length === 1);
  expect(routes()).toContain("192.0.2.7/32");
});

test("GoBGP and the router take the rule of every kind of flood", async () => {
  const floods = [
    [{ kind: "icmp-flood", protocol: 1 }, "proto 1; }"],
    [{ kind: "icmp-flood", protocol: 58, target: "2001:db8:2::/64" }, "dst 2001:db8:2::/64; next header 58; }"],
    [{ kind: "ack-flood", targetPort: undefined }, "proto 6; tcp flags"],
    [{ kind: "reflection", protocol: 17 }, "dport != 123 && != 137"],
  ];
  const store = await openStore(lab.path("weir.db"));
  store.saveIncidents(floods.map(([fields], at) => report({ id: `flood${at}`, ...fields })));
  store.close();
  for (const [at, [, route]] of floods.entries()) {
    expect(upstream("announce", `flood${at}`).stderr).toBe("");
    await eventually(route, () => routes().includes(route));
    expect(upstream("withdraw", `flood${at}`).stderr).toBe("");
  }
  await eventually("one route", () => routes().match(/BGP.origin/g)?.length === 1);
});

test("the router's own routes are not taken, so none can be passed to another", () => {
  const guard = childrenOf(detector.child.pid).find((pid) => nameOf(pid) === "bash");
  const api = /unix:[^\0]+/.exec(readFileSync(`/proc/${childrenOf(guard)[0]}/cmdline`, "utf8"))[0];
  const gobgp = (words) => lab.server.sh(`gobgp --target ${api} ${words}`);
  expect(gobgp(`neighbor ${router.address} adj-in`)).toContain("203.0.113.0/24");
  expect(gobgp("global rib").match(/[\d.]+\/\d+/g)).toEqual(["192.0.2.7/32"]);
  expect(lab.server.sh("ss -Htln")).toBe("");
});

test("rules leave when Weir hangs or is killed, and come back with it", async () => {
  const [held, gone] = [() => routes().includes("192.0.2.7/32"), () => !routes().includes("BGP.")];
  expect(held()).toBe(true);
  detector.child.kill("SIGSTOP");
  await eventually("the rule to leave a hung detector", gone);
  detector.child.kill("SIGCONT");
  await eventually("the rule to come back", held);
  // With the guard too, as a service manager would.
  const guard = childrenOf(detector.child.pid).find((pid) => nameOf(pid) === "bash");
  for (const pid of [Number(guard), detector.child.pid]) process.kill(pid, "SIGKILL");
  await detector.ended;
  await eventually("the rule to leave a dead detector", gone);
  expect(upstream("list").stdout).toContain("waiting");
  await startDetector();
  await eventually("the rule to come back", held);
  expect(await detector.stop()).toBe(0);
  await eventually("the rule to leave a stopped detector", gone);
});
