import { writeFileSync } from "node:fs";
import { deflateRawSync, gzipSync, inflateRawSync } from "node:zlib";
import { nkeys } from "@nats-io/transport-node";
import { expect, test } from "vitest";
import { CaptureParser, initFleet, Random, toEveRecord, WindowSummary } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { HostMeter } from "../../src/detect/host-meter.ts";
import { connectionOptions } from "../../src/fleet/nats/connection-options.ts";
import { parseBlock } from "../../src/fleet/response/block-bucket.ts";
import { decodeBatch, encodeBatch } from "../../src/fleet/wire/batch.ts";
import { MESSAGE_VERSION, pack, RefusedMessage, unpack } from "../../src/fleet/wire/envelope.ts";
import { Refusals } from "../../src/fleet/wire/refusals.ts";
import { IncidentMessage, StatusMessage } from "../../src/fleet/wire/reports.ts";
import { decodeWindow, encodeWindows, scanWindows } from "../../src/fleet/wire/windows.ts";
import { windowFeatures } from "../../src/flow/windows/window-features.ts";
import { describeIncident, suggestFilter } from "../../src/respond/index.ts";
import { incident } from "../respond/support.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { scratchFolder } from "../support/weir.ts";
import { LIVE, MemoryFleet, messagesOf } from "./memory-fleet.ts";

const scratch = scratchFolder();
const attacks = [
  traffic(textbook["port-scan"](), "2001:db8::1", { seconds: 1 }),
  traffic(textbook["host-sweep"](), "198.51.100.1", { seconds: 4 }),
  traffic(textbook["http-flood"](), "192.0.2.1", { seconds: 1 }),
  traffic(textbook.reflection(), "192.0.2.2", { seconds: 1 }),
].flat();

function mutate(bytes, random) {
  const copy = Buffer.from(bytes);
  for (let edits = 1 + random.below(3); edits > 0; edits--) {
    copy[random.below(copy.length)] = [0, 1, 3, 0x39, 0x7f, 0xff, random.below(256)][random.below(7)];
  }
  return random.below(10) === 0 ? copy.subarray(0, random.below(copy.length)) : copy;
}

/** Mostly beneath the compression, where a change is not simply a broken stream. */
function damage(message, random) {
  if (random.below(10) === 0) return mutate(message, random);
  return Buffer.concat([message.subarray(0, 1), deflateRawSync(mutate(inflateRawSync(message.subarray(1)), random))]);
}

test.each([false, true])("a window survives the wire, missing values too (headers only: %s)", (headersOnly) => {
  const copy = new WindowSummary();
  const view = (window) => [
    windowFeatures(window),
    window.totals,
    window.firstTime,
    window.lastTime,
    `${window.source()} ${window.target()}`,
  ];
  let checked = 0;
  const onWindows = (windows) => {
    for (const window of windows) {
      scanWindows(encodeWindows([window]), (_, evidence, encoded) => {
        decodeWindow(encoded, window.end, copy);
        expect(evidence).toBe(Math.fround(window.evidence));
        expect(view(copy)).toEqual(view(window));
        checked++;
      });
    }
  };
  const meter = new HostMeter({ leastEvidence: 0.2, onWindows });
  new CaptureParser((packet) => meter.addPacket(packet)).push(toCapture(attacks, { headersOnly }));
  meter.finish();
  expect(checked).toBeGreaterThan(20);
});

test("another version, another layout and a message that inflates without end are refused", () => {
  const message = pack({});
  expect(() => decodeBatch(Buffer.concat([Buffer.of(MESSAGE_VERSION + 1), message.subarray(1)]))).toThrow(/version/);
  expect(() => scanWindows(Buffer.of(7), () => {})).toThrow(/layout/);
  expect(() => decodeBatch(pack({}, [Buffer.alloc(1 << 25)]))).toThrow(/larger/);
});

test("damaged windows stop no detector, and lead to no incident that cannot be shown", () => {
  const random = new Random(11);
  const fleet = new MemoryFleet(1);
  const full = messagesOf("s", attacks, LIVE, { partitions: 1 }).filter(({ message }) => message.length > 400);
  for (let round = 0; round < 500; round++) {
    const batch = { ...decodeBatch(full[round % full.length].message), serial: undefined, ended: true };
    fleet.take({ at: round, partition: 0, message: damage(encodeBatch(batch), random) });
  }
  expect(fleet.refusals.count).toBeGreaterThan(100);
  expect(fleet.reports.length).toBeGreaterThan(100);
  for (const incident of fleet.reports) {
    const report = { incident, block: [], spared: [], enforced: false, filter: suggestFilter(incident) };
    expect([toEveRecord(report), describeIncident(report)]).toHaveLength(2);
  }
});

test("damaged findings and checkpoints are refused or survived", () => {
  const random = new Random(12);
  const fleet = new MemoryFleet(1);
  const findings = [];
  const track = fleet.track.bind(fleet);
  fleet.track = (at, message) => findings.push(message) && track(at, message);
  fleet.play(messagesOf("s", attacks, LIVE, { partitions: 1 }).slice(0, -1));
  const [checkpoints, refusals] = [fleet.checkpoints(), new Refusals(undefined)];
  for (let round = 0; round < 600; round++) track(round, damage(findings[round % findings.length], random));
  for (let round = 0; round < 300; round++) {
    refusals.attempt(() =>
      fleet.restart(checkpoints.map((bytes, at) => (at === round % 2 ? damage(bytes, random) : bytes))),
    );
  }
  expect(fleet.refusals.count).toBeGreaterThan(100);
  expect(refusals.count).toBeGreaterThan(100);
});

test("damaged incidents, statuses and blocks are refused or read", () => {
  const random = new Random(13);
  const status = {
    role: "sensor",
    machine: "a",
    input: "eth0",
    live: true,
    stopped: false,
    counters: { packets: 1 },
    traffic: [],
  };
  const block = { version: 1, address: "2001:db8::/64", expires: 5, reason: "", except: [] };
  const readers = [
    [
      pack({ live: true, seenBy: [], incident: incident({ id: "0".repeat(16) }) }),
      damage,
      (bytes) => unpack(IncidentMessage, bytes),
    ],
    [pack(status), damage, (bytes) => unpack(StatusMessage, bytes)],
    [Buffer.from(JSON.stringify(block)), mutate, (bytes) => parseBlock("2001_db8__/64", bytes)],
  ];
  for (const [bytes, change, read] of readers) {
    const refusals = new Refusals(undefined);
    expect(read(bytes)).toBeDefined();
    for (let round = 0; round < 500; round++) refusals.attempt(() => read(change(bytes, random)));
    expect(refusals.count).toBeGreaterThan(250);
  }
  expect(() => parseBlock("192.0.2.1", Buffer.from(JSON.stringify(block)))).toThrow(RefusedMessage);
});

test("credentials need TLS anywhere but on loopback, and are never repeated", async () => {
  const options = (server) => connectionOptions({ server });
  expect(await options("nats://weir:p%40ss@127.0.0.1:4222")).toMatchObject({
    label: "127.0.0.1:4222",
    identity: { user: "weir", pass: "p@ss" },
  });
  expect((await options("token@[::1]")).place.tls).toBeUndefined();
  for (const server of ["weir:pass@nats.example", "token@localhost, 192.0.2.1", "tls://localhost"]) {
    expect((await options(server)).place.tls).toBeDefined();
  }
  for (const server of ["http://weir:hunter2@localhost", "weir:hunter2/x@localhost", "weir:hunter2%@localhost"]) {
    await expect(options(server)).rejects.toThrow(/^--server(?!.*hunter2)/);
  }
  for (const server of ["hunter2,x@localhost", "weir:2,hunter2@localhost", "localhost,weir:hunter2@localhost"]) {
    await expect(options(server)).rejects.toThrow(/^--server: put the credentials in the first URL(?!.*hunter2)/);
  }
  expect((await options("weir:pass@localhost:1,weir:pass@localhost:2")).label).toBe("localhost:1, localhost:2");
  await expect(initFleet({ partitions: 0 })).rejects.toThrow(/--partitions must be a whole number/);
});

test("credentials that went through Windows or a mail still sign in, and a huge file is refused", async () => {
  const user = nkeys.createUser();
  const section = (name, text) => [`-----BEGIN ${name}-----`, text, `------END ${name}------`, ""];
  const lines = [...section("NATS USER JWT", "a.b.c"), ...section("USER NKEY SEED", Buffer.from(user.getSeed()))];
  const signIn = async (content) => {
    writeFileSync(scratch("user.creds"), content);
    return (await connectionOptions({ creds: scratch("user.creds") })).identity.authenticator("nonce");
  };
  for (const end of ["\n", "\r\n", " \n"]) {
    expect(await signIn(`\ufeff${lines.join(end)}`)).toMatchObject({ jwt: "a.b.c", nkey: user.getPublicKey() });
  }
  await expect(signIn(gzipSync(Buffer.alloc(5 << 20)))).rejects.toThrow("user.creds is over 4 MiB");
});
