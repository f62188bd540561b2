import { ok } from "node:assert";
import * as v from "valibot";
import { InputError } from "weir-ids";
import { parseBlock } from "../../../src/fleet/response/block-bucket.ts";
import { pack, RefusedMessage, unpack } from "../../../src/fleet/wire/envelope.ts";
import { IncidentMessage, StatusMessage } from "../../../src/fleet/wire/reports.ts";
import { LIVE, MemoryFleet, messagesOf } from "../../fleet/memory-fleet.ts";
import { incident } from "../../respond/support.ts";
import { textbook, traffic } from "../../support/traffic.ts";
import { binary, changeTree, inPlace, jsonLine, oneOf, repeated, text } from "../mutations.ts";
import { checkIncident } from "./traffic.ts";

const attacks = [
  traffic(textbook["port-scan"](), "2001:db8::1", { seconds: 1 }),
  traffic(textbook["host-sweep"](), "198.51.100.1", { seconds: 1 }),
  traffic(textbook.reflection(), "192.0.2.2", { seconds: 1, budget: 120 }),
].flat();

/** What passes through a fleet that sees `attacks`, and its checkpoints from when their incidents are open. */
function record() {
  const [fleet, findings] = [new MemoryFleet(1), []];
  const messages = messagesOf("s", attacks, LIVE, { partitions: 1, seconds: 2 });
  const track = fleet.track.bind(fleet);
  fleet.track = (at, message) => findings.push(message) && track(at, message);
  const checkpoints = fleet.play(messages.slice(0, -1)).checkpoints();
  fleet.play(messages.slice(-1));
  return { messages, findings, checkpoints };
}

const { messages, findings, checkpoints } = record();
const opened = (message) => unpack(v.unknown(), message);
const hasParts = (message) => opened(message).parts.length > 0;
const isJson = (part) => "[{".includes(String.fromCharCode(part[0]));

/** Beneath the compression and the lengths, where a change is not simply a broken stream. */
function inEnvelope(message, random) {
  const { header, parts } = opened(message);
  if (parts.length === 0 || random.below(3) === 0) return Buffer.from(pack(changeTree(header, random), parts));
  const at = random.below(parts.length);
  const mutation = isJson(parts[at]) ? jsonLine : oneOf(inPlace, inPlace, binary);
  return Buffer.from(pack(header, parts.with(at, mutation(Buffer.from(parts[at]), random, parts))));
}

/** A fleet refuses a message with an error of its own. */
function fleetTarget(seeds, read, mutate = oneOf(...Array(9).fill(repeated(inEnvelope)), binary)) {
  return {
    seeds: () => seeds,
    mutate,
    read(_, bytes) {
      try {
        read(bytes);
      } catch (error) {
        throw error instanceof RefusedMessage ? new InputError(error.message) : error;
      }
    },
  };
}

/** After the message, a fleet must still take sound ones, show its incidents, and restart from what it saves. */
function survive(take) {
  return (bytes) => {
    const fleet = new MemoryFleet(1);
    take(fleet, bytes);
    const refused = fleet.refusals.count > 0;
    const saved = fleet.checkpoints();
    ok(
      fleet.refusals.attempt(() => fleet.restart(saved) ?? true),
      "a fleet refuses its own checkpoint",
    );
    fleet.play(messages.slice(-1));
    fleet.reports.forEach(checkIncident);
    if (refused) throw new RefusedMessage("it was counted and passed over");
  };
}

const STATUS = { role: "sensor", machine: "a", input: "eth0", live: true, stopped: false, counters: { packets: 1 } };
const SERVICE = { protocol: "tcp", port: 22, target: "2001:db8:1::1" };
const BLOCK = {
  version: 1,
  address: "2001:db8::/64",
  service: SERVICE,
  expires: 5,
  reason: "",
  except: ["2001:db8::1"],
};
const resume = (stage) => survive((fleet, bytes) => fleet.restart(checkpoints.with(stage, bytes)));

export const FLEET_TARGETS = {
  "fleet-windows": fleetTarget(
    messages.map(({ message }) => message).filter(hasParts),
    survive((fleet, message) => fleet.take({ at: 1, partition: 0, message })),
  ),
  "fleet-findings": fleetTarget(
    findings.filter(hasParts),
    survive((fleet, message) => fleet.track(1, message)),
  ),
  "fleet-judge-checkpoints": fleetTarget([checkpoints[0]], resume(0)),
  "fleet-tracker-checkpoints": fleetTarget([checkpoints[1]], resume(1)),
  "fleet-incidents": fleetTarget(
    [pack({ live: true, seenBy: ["a"], incident: incident({ id: "0".repeat(16) }) })],
    (bytes) => checkIncident(unpack(IncidentMessage, bytes).header.incident),
  ),
  "fleet-statuses": fleetTarget([pack({ ...STATUS, traffic: [] })], (bytes) => unpack(StatusMessage, bytes)),
  "fleet-blocks": fleetTarget(
    [JSON.stringify(BLOCK)],
    (bytes) => parseBlock("2001_db8__/64=tcp=22=2001_db8_1__1", bytes),
    oneOf(text(), jsonLine),
  ),
};
