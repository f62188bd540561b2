import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { openStore } from "weir-ids";
import { Lab, until } from "../../bench/support/lab.ts";
import { jsonLines, ROOT, WEIR } from "../support/weir.ts";

let lab: Lab;
let server: Lab["server"];
let attacker: Lab["server"];
let store: string;

beforeEach(async () => {
  lab = new Lab();
  server = lab.server;
  attacker = lab.addClient(66);
  store = lab.path("weir.db");
  await lab.serveWeb();
});
afterEach(() => lab.close());

const guard = (...args) => server.watch("-i", "lab", "--block", "--store", store, ...args);
const flood = (seconds, from = attacker, host = server.address) =>
  from.start("wrk", "-t1", "-c32", `-d${seconds}s`, `http://${host}/`);
const scan = () => attacker.start("nmap", "-n", "-Pn", "-sS", "-p", "1-1000", server.address).ended;
const kindOf = (record) => record.alert.metadata.kind[0];
const reported = (detector, kind, seconds) =>
  until(`a ${kind}`, () => detector.records.find((record) => kindOf(record) === kind), seconds);
const blocked = (detector) => until("a block", () => detector.records.find(({ alert }) => alert.action === "blocked"));
const evidenceTime = ({ timestamp }) => Date.parse(timestamp.replace("+0000", "Z"));
const firewall = () => server.sh("nft list ruleset");

/** Fetches a page five times a second and prints each status. */
function browse(host, pages) {
  const fetchPage = `curl -s --noproxy '*' -m 2 -o /dev/null -w '%{http_code}\\n' http://${server.address}/`;
  return host.start("sh", "-c", `for n in $(seq ${pages}); do ${fetchPage}; sleep 0.2; done`);
}

async function record(path) {
  const args = ["-i", "lab", "-Z", "root", "-s", "256", "-B", "65536", "--immediate-mode", "-w", path];
  return server.start("tcpdump", ...args).says(/listening on/);
}

// The times are the packets' own. The blocks benchmark measures the delay on the wall clock.
test("an HTTP flood is reported on its first second and blocked within five, a visitor is served, and the block ends", async () => {
  const detector = await guard("--block-time", "8s");
  const visitor = lab.addClient(7);
  const visits = browse(visitor, 30);
  const firstPacket = ["-i", "lab", "-n", "-tt", "-c", "1", `tcp and src host ${attacker.address}`];
  const witness = await server.start("tcpdump", "--immediate-mode", ...firstPacket).says(/listening on/);
  await until("a first visit", () => visits.lines.length > 0);
  const load = flood(6);
  const first = await reported(detector, "http-flood");
  const block = await blocked(detector);
  await witness.ended;
  const start = Number.parseFloat(witness.lines[0].text) * 1000;
  expect(evidenceTime(first) - start).toBeLessThan(1000);
  expect(evidenceTime(block) - start).toBeLessThan(5000);
  expect(block).toMatchObject({ src_ip: attacker.address, dest_ip: server.address, dest_port: 80 });
  expect(attacker.reaches(server.address)).toBe(false);

  await Promise.all([load.ended, visits.ended]);
  expect(visits.lines.map(({ text }) => text)).toEqual(Array(30).fill("200"));
  expect(new Set(detector.records.flatMap(({ alert }) => alert.metadata.block))).toEqual(new Set([attacker.address]));
  await until("the block to expire", () => !firewall().includes(attacker.address), 40);
  expect(attacker.reaches(server.address)).toBe(true);

  expect(await detector.stop()).toBe(0);
  const last = detector.records.at(-1).alert;
  expect([last.metadata.state, last.action]).toEqual([["closed"], "blocked"]);
  expect(new Set(detector.records.map(({ flow_id }) => flow_id)).size).toBe(1);
});

test("-i any on a host with a bridge counts each packet once", async () => {
  const run = async (link) => {
    const detector = await server.watch("-i", link, "--filter", `tcp and host ${attacker.address}`);
    await scan();
    await reported(detector, "port-scan");
    await sleep(500);
    await detector.stop();
    return detector.stderr.replaceAll(",", "");
  };
  const [bridge, any] = [await run("lab"), await run("any")];
  const packets = /in (\d+) packets/.exec(bridge)[1];
  expect(bridge).not.toContain("duplicate");
  expect(any).toContain(`in ${packets} packets`);
  expect(any).toContain(`${packets} duplicate packets removed`);
});

test("a flood over IPv6 gets its /64 blocked", async () => {
  const detector = await guard();
  flood(5, attacker, `[${server.address6}]`);
  expect((await blocked(detector)).alert.metadata.block).toEqual(["2001:db8:0:66::/64"]);
  expect(attacker.reaches(server.address6)).toBe(false);
});

test("a gateway that floods is spared live, with or without --block, but a recording knows no gateway", async () => {
  server.sh(`ip route add default via ${attacker.address}`);
  const capture = lab.path("flood.pcap");
  const [detectors, tcpdump] = [[await guard(), await server.watch("-i", "lab")], await record(capture)];
  await flood(5).ended;
  await Promise.all([tcpdump, ...detectors].map((program) => program.stop()));
  for (const { records } of detectors) {
    expect(records.flatMap(({ alert }) => alert.metadata.block)).toEqual([]);
    expect(records.at(-1).alert.metadata.spared).toEqual([`${attacker.address}: a gateway of this host`]);
  }
  const recorded = jsonLines(server.weir("detect", capture, "--json").stdout);
  expect(recorded.at(-1).alert.metadata.block).toEqual([attacker.address]);
});

test("an allowed address is reported and never blocked", async () => {
  const detector = await guard("--allow", attacker.address);
  await flood(5).ended;
  await reported(detector, "http-flood");
  expect(attacker.reaches(server.address)).toBe(true);
  await detector.stop();
  for (const { alert } of detector.records) expect([alert.action, alert.metadata.block]).toEqual(["allowed", []]);
  expect(detector.records.at(-1).alert.metadata.spared).toEqual([`${attacker.address}: on the allow list`]);
});

test("without --block, and from a recording however it is fed, the firewall is never changed", async () => {
  const capture = lab.path("flood.pcap");
  const [detector, tcpdump] = [await server.watch("-i", "lab"), await record(capture)];
  await flood(5).ended;
  await Promise.all([detector.stop(), tcpdump.stop()]);
  const detect = `${process.execPath} ${WEIR} detect --json --block --store ${store}`;
  const runs = [detector.records, jsonLines(server.sh(`${detect} ${capture}`))];
  runs.push(jsonLines(server.sh(`${detect} - < ${capture}`)));
  runs.push(jsonLines(server.sh(`cat ${capture} | ${detect} -`)));
  expect(firewall()).toBe("");
  for (const records of runs) {
    expect(records.at(-1).alert).toMatchObject({ action: "allowed", metadata: { block: [attacker.address] } });
  }
});

test("a live capture on a pipe leads to a block", async () => {
  const visitor = lab.addClient(7);
  const detect = `${process.execPath} ${WEIR} detect - --json --block --store ${store}`;
  const detector = await server.start("sh", "-c", `tcpdump -i lab -s 256 -U -w - | ${detect}`).says(/listening on/);
  await until("the table", () => visitor.reaches(server.address) && firewall(), 60);
  flood(6);
  await blocked(detector);
  expect(attacker.reaches(server.address)).toBe(false);
});

test("a port scan is reported once the link is silent, and its unproven source is not blocked", async () => {
  const detector = await guard();
  await scan();
  const { src_ip, dest_ip, alert } = await reported(detector, "port-scan");
  expect([src_ip, dest_ip, alert.metadata.block]).toEqual([attacker.address, server.address, []]);
});

test("a slow HTTP attack is reported", async () => {
  const detector = await guard();
  const holdConnections = `for (let n = 0; n < 200; n++) {
      const socket = net.connect(80, "${server.address}").on("error", () => {});
      socket.write("GET /?" + n + " HTTP/1.1\\r\\nHost: example.test\\r\\n");
      setInterval(() => socket.write("X-Wait: " + n + "\\r\\n"), 5000);
    }
    setTimeout(process.exit, 130_000);`;
  attacker.start(process.execPath, "-e", holdConnections);
  expect(await reported(detector, "slow-http", 130)).toMatchObject({ src_ip: attacker.address, dest_port: 80 });
});

test("the same traffic gives the same incidents live and from a file", async () => {
  const capture = lab.path("both.pcap");
  const second = lab.addClient(67);
  // Slow enough that neither capture loses a packet on a busy machine.
  second.sh("tc qdisc add dev eth0 root tbf rate 2mbit burst 10kb latency 200ms");
  const [detector, tcpdump] = [await server.watch("-i", "lab"), await record(capture)];
  await scan();
  await sleep(2000);
  await flood(6, second).ended;
  await sleep(2000);
  await Promise.all([detector.stop(), tcpdump.stop()]);
  const outline = (records) =>
    records
      .filter(({ alert }) => alert.metadata.state[0] === "closed")
      .map(({ src_ip, dest_ip, dest_port, flow, alert }) => {
        const { kind, block } = alert.metadata;
        return { src_ip, dest_ip, dest_port, kind: kind[0], block, packets: flow.pkts_toserver };
      });
  const live = outline(detector.records);
  expect(live.map(({ kind }) => kind)).toEqual(["port-scan", "http-flood"]);
  expect(outline(jsonLines(server.weir("detect", capture, "--json").stdout))).toEqual(live);
});

test("a capture program that dies is started again, and metrics count it", async () => {
  const detector = await server.watch("-i", "lab", "--metrics", "9464");
  const { pid } = detector.child;
  process.kill(Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ")[0]), "SIGKILL");
  await detector.says(/tcpdump ended \(SIGKILL\); starting it again.\nListening/);
  await scan();
  await reported(detector, "port-scan");
  const metrics = server.sh("curl -s --noproxy '*' http://127.0.0.1:9464/metrics");
  expect(metrics).toMatch(/^weir_capture_restarts_total 1$/m);
  expect(metrics).toMatch(/^weir_incidents_total\{kind="port-scan"\} 1$/m);
  expect(attacker.reaches(server.address, "--connect-to", ":::9464", "--request-target", "/metrics")).toBe(false);
});

test("packets that the kernel drops while Weir is held up are counted and shown", async () => {
  const detector = await server.watch("-i", "lab");
  detector.child.kill("SIGSTOP");
  const burst = `const socket = dgram.createSocket("udp4");
    const send = (left) => left ? socket.send("x", 9, "${server.address}", () => send(left - 1)) : socket.close();
    send(200_000);`;
  await attacker.start(process.execPath, "-e", burst).ended;
  detector.child.kill("SIGCONT");
  await detector.says(/the kernel has dropped [1-9]/);
  await detector.stop();
  expect(detector.stderr).toMatch(/^[\d,]+ packets dropped by the kernel/m);
});

test("dumpcap serves where tcpdump is missing, and a filter narrows the capture", async () => {
  mkdirSync(lab.path("bin"));
  symlinkSync(server.sh("command -v dumpcap").trim(), lab.path("bin/dumpcap"));
  const command = [process.execPath, WEIR, "detect", "--json", "-i", "lab", "--filter", "not port 80"];
  const detector = await server.start("env", `PATH=${lab.path("bin")}`, ...command).says(/through dumpcap/);
  await flood(1).ended;
  await scan();
  await reported(detector, "port-scan");
  expect(await detector.stop()).toBe(0);
  expect(new Set(detector.records.map(kindOf))).toEqual(new Set(["port-scan"]));
});

test("SIGHUP reopens a rotated log, and kill -9 loses nothing that was reported", async () => {
  const eve = lab.path("eve.json");
  const detector = await guard("--eve", eve);
  renameSync(eve, `${eve}.1`);
  detector.child.kill("SIGHUP");
  await detector.says(/Reloaded/);
  flood(5);
  const { alert } = await blocked(detector);
  detector.child.kill("SIGKILL");
  await until("its end", () => detector.child.signalCode);
  expect(readFileSync(`${eve}.1`, "utf8")).toBe("");
  expect(jsonLines(readFileSync(eve, "utf8")).length).toBeGreaterThanOrEqual(detector.records.length);
  const kept = await openStore(store);
  expect(kept.incident(alert.metadata.incident_id[0])).toMatchObject({ enforced: true });
  expect(kept.blocks()).toMatchObject([{ address: attacker.address, incidentId: alert.metadata.incident_id[0] }]);
  kept.close();
});

test("a full disk stops neither detection nor blocking, and the store catches up", async () => {
  const disk = lab.path("disk");
  const script = `mkdir ${disk}; mount -t tmpfs -o size=1m none ${disk}; exec "$@" > ${disk}/out.json`;
  const flags = ["-i", "lab", "--json", "--block", "--store", `${disk}/weir.db`, "--eve", `${disk}/eve.json`];
  const command = ["unshare", "--mount", "sh", "-ec", script, "sh", process.execPath, WEIR, "detect", ...flags];
  const detector = await server.start(...command).says(/Listening/);
  const onDisk = (...args) => server.run("nsenter", "--mount", "--target", `${detector.child.pid}`, ...args);
  expect(onDisk("dd", "if=/dev/zero", `of=${disk}/filler`).stderr).toContain("No space left");
  flood(5);
  await detector.says(/Cannot write .*eve.json.*detection goes on/);
  await detector.says(/Cannot record blocks/);
  await until("the block", () => firewall().includes(attacker.address));
  onDisk("rm", `${disk}/filler`);
  await detector.says(/Able to record incidents again/);
  await detector.says(/Able to record blocks again/);
  const list = onDisk(process.execPath, WEIR, "blocks", "list", "--store", `${disk}/weir.db`);
  expect(list.stdout).toContain(attacker.address);
  expect(await detector.stop()).toBe(0);
});

test("detection and blocking start on a disk that is full already", async () => {
  const disk = lab.path("disk");
  const script = `mkdir ${disk}; mount -t tmpfs -o size=64k none ${disk}; cat /dev/zero > ${disk}/filler || exec "$@"`;
  const weir = [process.execPath, WEIR, "detect", "-i", "lab", "--json", "--block", "--store", `${disk}/weir.db`];
  const detector = await server.start("unshare", "--mount", "sh", "-ec", script, "sh", ...weir).says(/Listening/);
  flood(5);
  await blocked(detector);
  expect(detector.stderr).toContain("keeps its records in memory");
});

test("a wrong interface, a wrong filter and a missing right each get their remedy", () => {
  const failure = ({ status, stderr }) => `${status} ${stderr}`;
  expect(failure(server.weir("detect", "-i", "eth9"))).toMatch(/^2 .*eth9.*such as lo, lab/);
  expect(failure(server.weir("detect", "-i", "lab", "-f", "port eighty and"))).toMatch(/^2 .*correct the filter/);
  const without = (right, ...args) =>
    server.run("setpriv", "--bounding-set", `-${right}`, process.execPath, WEIR, "detect", "-i", "lab", ...args);
  expect(failure(without("net_raw"))).toMatch(/^2 .*CAP_NET_RAW/);
  expect(failure(without("net_admin", "--block", "--store", store))).toMatch(/^2 .*CAP_NET_ADMIN/);
});

test("the unit's two capabilities are enough for an unprivileged user to capture and block", async () => {
  const unit = readFileSync(`${ROOT}/deploy/weir.service`, "utf8");
  const rights = /^AmbientCapabilities=(.*)/m.exec(unit)[1].replaceAll("CAP_", "+").replace(" ", ",").toLowerCase();
  // The checkout may be in a home folder that other users cannot enter.
  const [state, copy] = [lab.path("state"), lab.path("package")];
  const script = `install -d -o nobody ${state} ${copy}; mount --rbind ${ROOT} ${copy}; exec "$@"`;
  const user = ["--reuid=nobody", "--regid=nogroup", "--clear-groups", "--no-new-privs"];
  const caps = ["--inh-caps", "--ambient-caps", "--bounding-set"].map((flag) => `${flag}=-all,${rights}`);
  const weir = [process.execPath, `${copy}/dist/weir.js`, "detect", "--json", "-i", "lab", "--block"];
  const command = ["unshare", "--mount", "sh", "-ec", script, "sh", "setpriv", ...user, ...caps, ...weir];
  const detector = await server.start(...command, "--store", `${state}/weir.db`).says(/Listening/);
  flood(5);
  await blocked(detector);
  expect(await detector.stop()).toBe(0);
  expect(existsSync(`${state}/weir.db`)).toBe(true);
});
