import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect, nkeys } from "@nats-io/transport-node";
import { afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { detectIncidents, openStore, runFleetSensor } from "weir-ids";
import { Lab, until } from "../../bench/support/lab.ts";
import { LocalFleet } from "../../bench/support/nats.ts";
import { toCapture } from "../../generator/capture-file.ts";
import { CaptureParser } from "../../src/input/packets/capture-parser.ts";
import { busyNetwork, deal, THIN_TARGET } from "../fleet/support.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { jsonLines, ROOT, scratchFolder, shared, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const GROUP = ["--group", "dealt", "--group-size", "4"];
/** A user with the permissions that the manual gives. */
function userFromManual(role) {
  const row = readFileSync(join(ROOT, "docs/fleet.md"), "utf8").split(`\n| ${role} |`)[1].split("\n")[0];
  const publish = JSON.stringify(row.match(/(?<=`)[\w$][^`]+(?=`)/g));
  return `{ user: ${role}, password: secret, permissions: { publish: ${publish}, subscribe: "_INBOX.>" } }`;
}
const PASSWORD = `authorization { users: [{ user: weir, password: secret }, ${["Sensor", "Enforcer"].map(userFromManual)}] }`;
let fleet: LocalFleet;
let whole: string;
let hands: string[];

beforeAll(() => {
  const packets = busyNetwork();
  whole = writeCapture(scratch("whole.pcap"), packets);
  hands = deal(packets, 4).map((hand, at) => writeCapture(scratch(`${at}.pcap`), hand));
});
beforeEach(() => {
  fleet = new LocalFleet();
});
afterEach(() => fleet.close());

const inFleet = (name) => join(fleet.folder, name);
const collect = (...args) => fleet.member("collect", "--json", "--store", inFleet("fleet.db"), ...args);
const stateOf = (record) => record.alert.metadata.state[0];
const closedOf = (records) => records.filter((record) => stateOf(record) === "closed");
const plain = (records) => records.map(({ seenAt: _, ...record }) => record);
const gist = (records) =>
  closedOf(records)
    .map(({ alert: { metadata }, flow }) => `${metadata.kind} ${metadata.target} ${flow.start} block ${metadata.block}`)
    .sort();
const isThin = ({ incident }) => incident.target === THIN_TARGET;
const alone = (path) => jsonLines(weir(["detect", "--json", path]).stdout);

async function closings(collector, count) {
  await until(`${count} closed incidents`, () => closedOf(collector.records).length >= count, 60);
  // Time for a surplus one to show.
  await sleep(700);
  return plain(collector.records);
}

async function withClient(work) {
  const client = await connect({ servers: `127.0.0.1:${fleet.port}` });
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

/** Sends a capture down a sensor's standard input, in slices, calling `between` after each. */
async function trickle(sensors, captures, slices, between) {
  for (let slice = 0; slice < slices; slice++) {
    for (const [at, bytes] of captures.entries()) {
      const cut = (step) => Math.floor((bytes.length * step) / slices);
      sensors[at].child.stdin.write(bytes.subarray(cut(slice), cut(slice + 1)));
    }
    await between(slice);
  }
  for (const sensor of sensors) sensor.child.stdin.end();
  expect(await Promise.all(sensors.map((sensor) => sensor.ended))).toEqual(sensors.map(() => 0));
}

test("four sensors give the incidents of one, including an attack too thin for any of them", async () => {
  await (await fleet.serve()).run("init");
  fleet.member("detector", "--partitions", "0,1");
  fleet.member("detector", "--partitions", "2-3");
  const collector = collect();
  expect(await refusal("sensor", scratch("mistyped.pcap"), ...GROUP)).toMatch(/mistyped/);
  await Promise.all(hands.map((hand, at) => fleet.run("sensor", hand, "--name", `edge-${at}`, ...GROUP)));
  const expected = alone(whole);
  expect(closedOf(expected)).toHaveLength(5);
  expect(gist(await closings(collector, 5))).toEqual(gist(expected));

  expect(`${gist(expected)}`).toContain(`password-guessing ${THIN_TARGET}`);
  for (const hand of hands) expect(`${gist(alone(hand))}`).not.toContain(THIN_TARGET);
  const store = await openStore(inFleet("fleet.db"));
  expect(store.incidents().find(isThin)).toMatchObject({
    seenBy: ["edge-0", "edge-1", "edge-2", "edge-3"],
    incident: { packets: (await detectIncidents([whole])).reports.find(isThin).incident.packets },
  });
  const count = (wanted) => store.statuses().filter(wanted).length;
  await until("the sensors to stop", () => count(({ machine, stopped }) => stopped && /^edge-/.test(machine)) === 4);
  await until("the detectors to show", () => count(({ role }) => role === "detector") === 2);
  const { counters } = await detectIncidents([whole]);
  expect(store.traffic().reduce((sum, { packets }) => sum + packets, 0)).toBe(counters.packets);
  store.close();
});

test("flow logs go through a sensor as they go through weir detect", async () => {
  const log = execFileSync("find", [shared("data/captures/logs"), "-name", "slips_vertical-scan.conn.json*"])
    .toString()
    .trim();
  await (await fleet.serve()).run("init");
  fleet.member("detector");
  const collector = collect();
  await fleet.run("sensor", log);
  const expected = gist(alone(log));
  expect(`${expected}`).toContain("port-scan");
  expect(gist(await closings(collector, expected.length))).toEqual(expected);
});

test("killing detectors, the collector and the server in mid-stream loses and repeats no record", async () => {
  const sensors = () => hands.map((_, at) => fleet.member("sensor", "-", "--name", `edge-${at}`, ...GROUP));
  const captures = hands.map((hand) => readFileSync(hand));
  await (await fleet.serve()).run("init");
  fleet.member("detector");
  const calm = collect();
  await trickle(sensors(), captures, 1, () => {});
  const expected = await closings(calm, 5);
  await fleet.close();

  fleet = await new LocalFleet().serve();
  await fleet.run("init");
  const detect = (partitions) =>
    fleet.member("detector", "--partitions", partitions, "--checkpoint", "1s").says(/Judging/);
  const collectToFile = () => collect("--eve", inFleet("eve.json")).says(/Collecting/);
  const written = {
    get records() {
      return jsonLines(readFileSync(inFleet("eve.json"), "utf8"));
    },
  };
  let [first, second, collector] = await Promise.all([detect("0,1"), detect("2,3"), collectToFile()]);
  const restart = async (signal) => {
    await fleet.server.stop(signal);
    await sleep(1000);
    await fleet.serve();
  };
  const faults = {
    8: async () => {
      await until("an open incident", () => written.records.length > 0);
      await withClient(async (client) => {
        const { state } = await (await jetstreamManager(client)).streams.info("OBJ_weir-checkpoints");
        expect(state.messages).toBeGreaterThan(0);
      });
      await first.stop("SIGKILL");
    },
    9: async () => (first = await detect("0,1")),
    11: () => restart("SIGKILL"),
    13: () => second.stop("SIGKILL"),
    // Two detectors now do the same work.
    14: () => detect("0-3"),
    16: async () => {
      await collector.stop("SIGKILL");
      collector = await collectToFile();
    },
    18: () => restart("SIGTERM"),
  };
  await trickle(sensors(), captures, 20, async (slice) => {
    await sleep(700);
    await faults[slice]?.();
  });
  expect(await closings(written, 5)).toEqual(expected);
});

test("running members go on when the server loses its data or its streams, and the fleet is made again", async () => {
  await (await fleet.serve()).run("init");
  const detector = await fleet.member("detector", "--checkpoint", "1s").says(/Judging/);
  const collector = collect();
  let rounds = 0;
  const attack = async () => {
    const scans = [1, 2].map((host) => traffic(textbook["port-scan"](), `192.0.${rounds}.${host}`, { seconds: 2 }));
    await fleet.run("sensor", writeCapture(scratch("round.pcap"), ...scans));
    expect(closedOf(await closings(collector, 2 * ++rounds))).toHaveLength(2 * rounds);
  };
  const wipe = async () => {
    await fleet.server.stop("SIGKILL");
    rmSync(inFleet("jetstream"), { recursive: true });
    await fleet.serve();
  };
  await attack();
  await wipe();
  await fleet.run("init");
  await attack();
  expect(detector.stderr).toContain("The server has lost what tracker was reading");
  await withClient(async (client) => {
    const { streams } = await jetstreamManager(client);
    for (const name of ["WEIR_WINDOWS", "WEIR_INCIDENTS"]) await streams.delete(name);
  });
  await fleet.run("init");
  await attack();

  const sensor = fleet.member("sensor", "--listen", "0");
  await sensor.says(/Listening/);
  await wipe();
  await fleet.run("init", "--partitions", "2");
  for (const member of [detector, sensor]) {
    expect(await member.ended).toBe(2);
    expect(member.stderr).toContain("now has 2 partitions, not 4");
  }
});

/** A live input of forged-source packets that exist only in memory, shifted so that `seconds` of them end now. */
function liveInput(packets, seconds, whileOpen) {
  return {
    name: "test",
    live: true,
    counters: {},
    async feed(detector) {
      await whileOpen(() => {
        const parser = new CaptureParser((packet) => detector.addPacket(packet));
        parser.push(toCapture(packets, { start: Date.now() / 1000 - seconds }));
      });
    },
  };
}

test("a sensor that loses the server keeps within its buffer, and counts what it drops", async () => {
  await (await fleet.serve()).run("init", "--partitions", "1");
  const notices = [];
  const scans = Array.from({ length: 12 }, (_, at) =>
    traffic(textbook["port-scan"](undefined, 14), `192.0.2.${at + 1}`, { seconds: 300 }),
  );
  const send = (buffer, outage) => {
    const input = liveInput(scans.flat(), 300, async (play) => {
      if (outage) await fleet.server.stop();
      await until("the loss to show", () => !outage || notices.some((notice) => /Lost the server/.test(notice)));
      play();
      await sleep(1000);
      if (outage) await fleet.serve();
    });
    notices.length = 0;
    return runFleetSensor(input, { server: fleet.url, buffer }, { onNotice: (notice) => notices.push(notice) });
  };
  const calm = await send(64, false);
  expect(await send(64, true)).toMatchObject({ droppedWindows: 0, bufferedBytes: 0 });
  const tight = await send(0.02, true);
  expect(tight.droppedWindows).toBeGreaterThan(0);
  expect(tight.sentBytes).toBeLessThan(calm.sentBytes / 2);
  expect((tight.sentWindows + tight.droppedWindows) / calm.sentWindows).toBeCloseTo(1, 1);
});

test("what waits for a dead sensor is judged even if nobody else has more to send", async () => {
  await (await fleet.serve()).run("init");
  await fleet.member("detector").says(/Judging/);
  const collector = await collect().says(/Collecting/);
  const doomed = fleet.member("sensor", "-");
  const scan = traffic(textbook["port-scan"](), "192.0.2.1", { seconds: 2 });
  await withClient(async (client) => {
    const heard = client.subscribe("weir.windows.*", { max: 4 });
    await client.flush();
    doomed.child.stdin.write(toCapture(scan.slice(0, 1), { start: Date.now() / 1000 + 1 }));
    for await (const _ of heard);
  });
  await doomed.stop("SIGKILL");
  await runFleetSensor(
    liveInput(scan, 0, (play) => play()),
    { server: fleet.url },
  );
  await until("the incident", () => collector.records.length > 0);
  expect(collector.records[0].alert.metadata.kind).toEqual(["port-scan"]);
});

test("damaged and foreign messages are counted, and hold nothing up", async () => {
  await (await fleet.serve()).run("init");
  await withClient(async (client) => {
    for (const subject of ["weir.windows.0", "weir.findings.clock", "weir.status"]) {
      for (const bytes of [
        [1, 2, 3],
        [99, 0],
      ])
        await jetstream(client).publish(subject, Uint8Array.from(bytes));
    }
  });
  const [detector, collector] = [fleet.member("detector", "--json"), collect()];
  await fleet.run("sensor", whole);
  expect(gist(await closings(collector, 5))).toEqual(gist(alone(whole)));
  expect([await detector.stop(), await collector.stop()]).toEqual([0, 0]);
  expect(detector.records).toMatchObject([{ refusedMessages: 4 }]);
  expect(collector.stderr).toMatch(/2 fleet messages refused/);
});

async function refusal(role, ...args) {
  const member = fleet.member(role, ...args);
  expect(await member.ended).toBe(2);
  return member.stderr;
}

test("TLS, client certificates and NKeys work, and what is wrong is named", async () => {
  const [cert, key, seed] = ["cert.pem", "key.pem", "user.nk"].map(inFleet);
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=weir -days 1".split(" ");
  execFileSync("openssl", [...request, "-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key], {
    stdio: "ignore",
  });
  const user = nkeys.createUser();
  writeFileSync(seed, `${Buffer.from(user.getSeed())}\r\n`);
  await fleet.serve(`tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${cert}", verify: true }
    authorization { users: [{ nkey: ${user.getPublicKey()} }] }`);
  const tls = ["--tls-ca", cert, "--tls-cert", cert, "--tls-key", key];
  expect(await refusal("init", "--creds", seed)).toMatch(/certificate.*--tls-ca/);
  expect(await refusal("init", ...tls)).toMatch(/check the credentials/);
  expect(await refusal("init", ...tls, "--creds", cert)).toMatch(/neither NATS user credentials/);
  fleet.flags = [...tls, "--creds", seed];
  expect(await refusal("sensor", whole)).toMatch(/weir fleet init/);
  await fleet.run("init");
  expect(await refusal("init", "--partitions", "8")).toMatch(/has 4 partitions/);
  expect(await refusal("detector", "--partitions", "4")).toMatch(/from 0 to 3/);
  expect((await fleet.run("sensor", whole)).stderr).toMatch(/Sent [\d,]+ windows/);
});

test("blocks reach an enforcer only over an authenticated connection, and its allow list wins", async () => {
  const lab = new Lab();
  try {
    const { server } = lab;
    const [attacker, friend, other] = [66, 67, 68].map((number) => lab.addClient(number));
    await lab.serveWeb();
    await fleet.close();
    fleet = await new LocalFleet((...command) => server.start(...command)).serve();
    await fleet.run("init");
    writeFileSync(lab.path("local.toml"), "");
    const local = ["--config", lab.path("local.toml"), "--store", lab.path("local.db"), "--allow", friend.address];
    const blocks = (...args) => server.weir("blocks", ...args, "--store", inFleet("fleet.db"));
    const inKernel = () => server.run("nft", "list", "table", "inet", "weir").stdout.match(/ expires /g)?.length ?? 0;
    expect(await refusal("enforce", ...local)).toMatch(/only over an authenticated connection/);
    fleet.login = "weir:secret@";
    expect(await refusal("enforce", ...local)).toMatch(/lets anyone in/);
    await fleet.server.stop();
    await fleet.serve(PASSWORD);

    fleet.member("detector");
    const collector = await collect("--block", "--allow", other.address).says(/Collecting/);
    fleet.login = "Enforcer:secret@";
    let enforcer = await fleet.member("enforce", ...local).says(/Enforcing/);
    fleet.login = "Sensor:secret@";
    // A file never leads to a block, even if its times are the present.
    const flood = traffic(textbook["http-flood"]("203.0.113.5"), "192.0.2.40", { seconds: 4 });
    writeFileSync(lab.path("now.pcap"), toCapture(flood, { start: Date.now() / 1000 }));
    await fleet.run("sensor", lab.path("now.pcap"));
    expect((await closings(collector, 1)).at(-1).alert).toMatchObject({
      action: "allowed",
      metadata: { block: ["203.0.113.5"] },
    });
    expect(blocks("list").stdout).toBe("");

    await fleet.member("sensor", "-i", "lab").says(/Listening on/);
    const load = attacker.start("wrk", "-t1", "-c20", "-d15s", `http://${server.address}/`);
    await until("the block", () => inKernel() === 1);
    await load.stop();
    expect(attacker.reaches(server.address)).toBe(false);
    // This host forwards for nobody, so its enforcer blocks the port at every address.
    const serviceIn = (store) => jsonLines(server.weir("blocks", "list", "--json", "--store", store).stdout)[0].service;
    expect(serviceIn(inFleet("fleet.db"))).toEqual({ protocol: "tcp", port: 80, target: server.address });
    expect(serviceIn(lab.path("local.db"))).toEqual({ protocol: "tcp", port: 80 });
    expect(collector.records.at(-1).alert).toMatchObject({
      action: "blocked",
      metadata: { block: [attacker.address] },
    });

    // The console's undo is this same change to the collector's store.
    expect(blocks("remove", attacker.address).status).toBe(0);
    await until("the undo", () => attacker.reaches(server.address));
    expect(blocks("add", friend.address, "198.51.100.64/28", attacker.address6).status).toBe(0);
    await until("the manual blocks", () => inKernel() === 2);
    expect([attacker, friend, other].map((host) => host.reaches(server.address))).toEqual([false, true, true]);

    writeFileSync(lab.path("local.toml"), `allow = ["${attacker.address}"]`);
    enforcer.child.kill("SIGHUP");
    await until("the new allow list", () => attacker.reaches(server.address));

    await enforcer.stop();
    expect(blocks("remove", "198.51.100.64/28").status).toBe(0);
    fleet.login = "Enforcer:secret@";
    enforcer = await fleet.member("enforce", ...local).says(/Enforcing/);
    await until("the removal that it missed", () => inKernel() === 1);

    await fleet.server.stop();
    await fleet.serve();
    await enforcer.says(/lets anyone in/);
    expect(blocks("add", "203.0.113.0/24").status).toBe(0);
    await sleep(1000);
    expect(inKernel()).toBe(1);
    await fleet.server.stop();
    await fleet.serve(PASSWORD);
    await until("the block to come through", () => inKernel() === 2);
    await collector.stop();
    expect(blocks("add", "192.0.2.99").stderr).toMatch(/not yet in force.*weir fleet collect/);
  } finally {
    await fleet.close();
    lab.close();
  }
});
