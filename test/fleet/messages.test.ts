import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { nkeys } from "@nats-io/transport-node";
import { expect, test } from "vitest";
import { CaptureParser, initFleet, WindowSummary } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { connectionOptions } from "../../src/fleet/nats/connection-options.ts";
import { parseBlock } from "../../src/fleet/response/block-bucket.ts";
import { decodeBatch } from "../../src/fleet/wire/batch.ts";
import { MESSAGE_VERSION, pack, RefusedMessage, unpack } from "../../src/fleet/wire/envelope.ts";
import { Refusals } from "../../src/fleet/wire/refusals.ts";
import { IncidentMessage, StatusMessage } from "../../src/fleet/wire/reports.ts";
import { decodeWindow, encodeWindows, scanWindows } from "../../src/fleet/wire/windows.ts";
import { StoredTrackerEntry } from "../../src/incidents/schema.ts";
import { windowFeatures } from "../../src/traffic/windows/window-features.ts";
import { incident } from "../respond/support.ts";
import { textbook, traffic, windowMeter } from "../support/traffic.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const attacks = [
  traffic(textbook["port-scan"](), "2001:db8::1", { seconds: 1 }),
  traffic(textbook["host-sweep"](), "198.51.100.1", { seconds: 4 }),
  traffic(textbook["http-flood"](), "192.0.2.1", { seconds: 1 }),
  traffic(textbook.reflection(), "192.0.2.2", { seconds: 1 }),
].flat();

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
  const meter = windowMeter({ leastEvidence: 0.2, onWindows });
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

test("an address in a message can carry no rule or subject, and no block hides under another's key", () => {
  const message = (fields) => pack({ live: true, seenBy: [], incident: incident({ id: "0".repeat(16), ...fields }) });
  expect(unpack(IncidentMessage, message({})).header.incident.target).toBe("192.0.2.10");
  for (const target of ["192.0.2.10 accept; flush ruleset", "192.0.2.10\n", "fe80::1%x accept"]) {
    expect(() => unpack(IncidentMessage, message({ target }))).toThrow(RefusedMessage);
  }
  expect(() => unpack(IncidentMessage, message({ score: -1 }))).toThrow(RefusedMessage);
  const block = (address) => Buffer.from(JSON.stringify({ version: 1, address, expires: 5, reason: "", except: [] }));
  expect(parseBlock("2001_db8__/64", block("2001:db8::/64")).address).toBe("2001:db8::/64");
  expect(() => parseBlock("192.0.2.1", block("2001:db8::/64"))).toThrow(RefusedMessage);
  const service = { protocol: "tcp", port: 22, target: "2001:db8:1::1" };
  const narrow = Buffer.from(JSON.stringify({ ...JSON.parse(`${block("2001:db8::/64")}`), service }));
  expect(parseBlock("2001_db8__/64=tcp=22=2001_db8_1__1", narrow).service).toEqual(service);
  expect(() => parseBlock("2001_db8__/64", narrow)).toThrow(RefusedMessage);
  expect(() => parseBlock("192.0.2.>", block("192.0.2.>"))).toThrow(RefusedMessage);
});

test("a checkpoint's series cannot size an array", () => {
  const { sizes } = StoredTrackerEntry.entries.incident.entries;
  const size = { start: 0, end: 1, conversations: 1, packets: 1, bytes: 1 };
  expect(unpack(sizes, pack([[2, size]])).header).toHaveLength(1);
  expect(() => unpack(sizes, pack([[2 ** 31 - 1, size]]))).toThrow(RefusedMessage);
});

test("a refused message cannot add a line to the log", () => {
  const notices = [];
  new Refusals((notice) => notices.push(notice)).attempt(() => unpack(StatusMessage, pack({ role: "x\nAll is well" })));
  expect(notices).toEqual([expect.stringContaining("x\\u{a}All is well")]);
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
