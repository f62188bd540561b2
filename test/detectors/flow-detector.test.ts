import { expect, test } from "vitest";
import { decideBlocks, FlowDetector } from "weir-ids";
import { Network } from "../../src/core/address.ts";
import { CaptureParser } from "../../src/input/packets/capture-parser.ts";
import { trainModel } from "../../src/learn/train.ts";
import { writeFlows } from "../../src/run/rows/write-flows.ts";
import { readTable } from "../../src/table/read-table.ts";
import { FLOW_PROFILES } from "../../src/traffic/meter/profiles.ts";
import { ethernet, ip, pcap, tcp } from "../input/frames.ts";
import { scratchFolder } from "../support/weir.ts";
import { datagram, meterIn, SERVER } from "../traffic/meter/support.ts";

const scratch = scratchFolder();
const { store } = meterIn(scratch);
const ATTACKER = "203.0.113.9";
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();

function connection(start, from, to, port, { payload, acknowledgement = 78 }) {
  const out = (flags, options) => ethernet(ip(from, to, 6, tcp(port, 80, flags, options)));
  const back = (flags, options) => ethernet(ip(to, from, 6, tcp(80, port, flags, options)));
  const frames = [
    out("S"),
    back("SA", { sequence: 77 }),
    out("A", { acknowledgement }),
    out("PA", { payload }),
    back("R"),
  ];
  return frames.map((frame, at) => [start + 100 * at, frame]);
}

const ordinary = times(60, (at) => connection(at * 1e6, `192.0.2.${at}`, SERVER, 2000 + at, { payload: 300 + at }));
const attack = (start, { target = () => SERVER, acknowledgement } = {}) =>
  times(200, (at) => connection(start + at * 1e5, ATTACKER, target(at), 3000 + at, { payload: 5, acknowledgement }));
const captureOf = (...parts) => pcap(parts.flat().sort((a, b) => a[0] - b[0]));

async function train(profile) {
  const output = scratch(`${profile}.csv`);
  await writeFlows([store(captureOf(ordinary, attack(0)))], {
    profile,
    output,
    labels: store(`label,src_ip\nProbe,${ATTACKER}`),
  });
  return trainModel(await readTable(output), { learner: "forest", settings: { trees: 9 }, threads: 1 });
}

function detect(model, capture, options) {
  const incidents = [];
  const detector = new FlowDetector(model, { ...options, onIncident: (incident) => incidents.push(incident) });
  new CaptureParser((packet) => detector.addPacket(packet)).push(capture);
  detector.finish();
  return incidents.filter(({ state }) => state === "closed");
}

test.each(FLOW_PROFILES)("a model trained on %s rows makes one incident of an attack", async (profile) => {
  const model = await train(profile);
  expect(model.profile).toBe(profile);
  expect(detect(model, captureOf(ordinary))).toEqual([]);
  const incidents = detect(model, captureOf(ordinary, attack(7e6)));
  expect(incidents).toMatchObject([
    {
      kind: "Probe",
      target: SERVER,
      targetPort: 80,
      conversations: 200,
      sources: [{ address: ATTACKER, provedHandshake: true }],
    },
  ]);
  expect(incidents[0].reasons[0]).toMatch(/ is \d/);
});

const model = await train("weir");

/** Gives every flow this probability of being an attack. */
const flagging = (score) => ({
  ...model,
  predictor: { predict: ({ rows }) => new Float32Array(2 * rows).map((_, at) => (at % 2 ? score : 1 - score)) },
});

test("a lone doubtful flow is no incident, but three are one, and so is a certain one", () => {
  const flows = (count) =>
    captureOf(times(count, (at) => connection(at * 20e6, ATTACKER, SERVER, 3000 + at, { payload: 5 })));
  expect(detect(flagging(0.7), flows(2))).toEqual([]);
  expect(detect(flagging(0.7), flows(3))).toMatchObject([{ conversations: 3 }]);
  expect(detect(flagging(0.95), flows(1))).toMatchObject([{ conversations: 1 }]);
});

test("a stored threshold decides which flows are flagged", () => {
  const incidentsAt = (score, attackScore) =>
    detect({ ...flagging(score), threshold: { attackScore } }, captureOf(attack(0))).length;
  expect([incidentsAt(0.2, 0.1), incidentsAt(0.95, 0.99)]).toEqual([1, 0]);
});

test("an anomaly model of unlabelled traffic flags an attack that it never saw", async () => {
  const output = scratch("quiet.csv");
  const quiet = (first) =>
    times(600, (at) =>
      connection(at * 1e5, `192.0.2.${at % 200}`, SERVER, 2000 + at, { payload: 300 + ((first + 7 * at) % 600) }),
    );
  await writeFlows([store(captureOf(quiet(0)))], { output });
  const unlabelled = await trainModel(await readTable(output), { learner: "anomaly" });
  const incidents = detect(unlabelled, captureOf(ordinary, attack(7e6)));
  expect(incidents).toMatchObject([{ kind: "anomaly", target: SERVER, sources: [{ address: ATTACKER }] }]);
  expect(incidents[0].reasons[0]).toMatch(/ is \d/);
});

test("anomalies stay out of an attack's incident, so the attacker is blocked and the merely unusual are not", () => {
  const bytes = model.columns.findIndex(({ name }) => name === "Total Length of Fwd Packet");
  const predict = ({ columns }) => Float32Array.from([...columns[bytes]].flatMap((n) => [0, n === 5, n !== 5]));
  const hybrid = { ...model, classes: [model.normalClass, "Probe", "anomaly"], predictor: { predict } };
  const odd = (from, count) => times(count, (at) => connection(at * 5e4, from, SERVER, 5000 + at, { payload: 7 }));
  const incidents = detect(hybrid, captureOf(attack(0), odd(ATTACKER, 400), odd("198.51.100.7", 100)));
  const blocks = incidents.map((incident) => [incident.kind, decideBlocks(incident, { protections: [] }).block]);
  expect(blocks.sort()).toEqual([
    ["Probe", [ATTACKER]],
    ["anomaly", []],
  ]);
});

test("flows are metered with the model's time-outs", () => {
  const talk = pcap(times(10, (at) => [[at * 10e6, datagram(ATTACKER, SERVER)]]));
  const flowsWith = (timeouts) => detect({ ...flagging(1), timeouts }, talk)[0].conversations;
  expect([flowsWith(undefined), flowsWith({ idleTimeout: 5 })]).toEqual([1, 10]);
});

test.each([86_400e6, -86_400e6])("one packet stamped %d µs off does not split an attack", (error) => {
  const frames = attack(0);
  frames.splice(502, 0, [error, datagram("10.0.0.1", "10.0.0.2")]);
  expect(detect(model, pcap(frames)).filter(({ target }) => target === SERVER)).toMatchObject([{ conversations: 200 }]);
});

test("segments forged onto a real client's connection do not prove its address", () => {
  const handshake = connection(0, ATTACKER, SERVER, 3000, { payload: 5 }).slice(0, 3);
  const forged = times(500, (at) => [[1000 + at, ethernet(ip(ATTACKER, SERVER, 6, tcp(3000, 80, "S")))]]);
  const proofOf = (...parts) => detect(flagging(1), captureOf(...parts))[0].sources[0].provedHandshake;
  expect([proofOf(handshake), proofOf(handshake, forged)]).toEqual([true, false]);
});

test("attacks an hour apart are two incidents, and a sweep is one", () => {
  expect(detect(model, captureOf(attack(0), attack(3600e6)))).toHaveLength(2);
  const sweep = detect(model, captureOf(attack(0, { target: (at) => `198.51.100.${at}` })));
  expect(sweep.map(({ target }) => target)).toEqual(["198.51.100.0/24"]);
});

test("a source that guessed the server's sequence number wrong is not proved", () => {
  expect(detect(model, captureOf(attack(0, { acknowledgement: 1 })))[0].sources[0].provedHandshake).toBe(false);
});

test("the sources of a flood are counted across all of it", () => {
  const flood = times(30_000, (at) => [[at, ethernet(ip(`10.0.${at >> 8}.${at & 255}`, SERVER, 6, tcp(1, 80, "S")))]]);
  const [incident, ...others] = detect(flagging(1), pcap(flood));
  expect([incident.conversations, others]).toEqual([30_000, []]);
  expect(Math.abs(incident.sourceCount / 30_000 - 1)).toBeLessThan(0.2);
});

test("broadcast and multicast are no targets", () => {
  const frames = ["255.255.255.255", "239.255.255.250", SERVER].map((to, at) => [at, datagram(ATTACKER, to)]);
  expect(detect(flagging(1), pcap(frames)).map(({ target }) => target)).toEqual([SERVER]);
});

test("only targets at home count", () => {
  expect(detect(model, captureOf(attack(0)), { home: [Network.parse("10.0.0.0/8")] })).toEqual([]);
});

test("a model whose columns traffic cannot supply is refused, naming them", () => {
  const kdd = { ...model, profile: undefined, columns: [{ name: "num_failed_logins" }, { name: "Flow Duration" }] };
  expect(() => detect(kdd, pcap([]))).toThrow(/cannot supply 1 of the model's 2 columns: "num_failed_logins"/);
  expect(() => detect({ ...model, profile: undefined }, pcap([]))).toThrow(/--profile/);
});
