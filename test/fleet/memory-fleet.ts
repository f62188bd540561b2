import { CaptureParser, loadBundledDetector } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { DetectorSet, loadDetectors } from "../../src/detectors/detector-set.ts";
import { Judging } from "../../src/fleet/detector/judging.ts";
import { Stage } from "../../src/fleet/detector/stage.ts";
import { Tracking } from "../../src/fleet/detector/tracking.ts";
import { WindowSender } from "../../src/fleet/sensor/window-sender.ts";
import { DEFAULT_LEAST_EVIDENCE } from "../../src/fleet/settings.ts";
import { unpack } from "../../src/fleet/wire/envelope.ts";
import { Refusals } from "../../src/fleet/wire/refusals.ts";
import { IncidentMessage } from "../../src/fleet/wire/reports.ts";
import { tableSizes } from "../../src/traffic/table-sizes.ts";
import { Traffic } from "../../src/traffic/traffic.ts";

const model = await loadBundledDetector();
const classes = await loadDetectors(model);
const detectorsFor = (onFinding) => new DetectorSet(classes, model, { onFinding, sizes: tableSizes(16) });
/** When generated captures start, in seconds since 1970. */
export const START = 1_767_225_600;
export const LIVE = { id: "", live: true, senders: 1 };
export const replayOf = (senders) => ({ id: "group", live: false, senders });

/** A sensor that hands `send` a message for each partition at each tick. */
export function sensorOf(name, channel, partitions, send, { eachTick = true, home = undefined } = {}) {
  const leastEvidence = DEFAULT_LEAST_EVIDENCE;
  const outbox = { isIdle: () => true, add: (partition, { message }) => send(partition, message) };
  const sender = new WindowSender(outbox, { channel, sender: { id: name, name } }, partitions, leastEvidence, home);
  const meter = new Traffic({
    needs: ["windows", "conversation", "login", "http", "dns", "tls"],
    leastEvidence,
    sizes: tableSizes(128),
    onObservation(observation) {
      if (observation.type !== "windows") return sender.observations.add(observation);
      sender.add(observation.windows, observation.time);
      if (eachTick) sender.flush();
    },
  });
  const end = () => {
    meter.finish();
    sender.end();
  };
  return { meter, end };
}

/** All that a sensor sends for `packets`. Each message has the second of the scene at which it is sent. */
export function messagesOf(name, packets, channel, { partitions = 2, seconds = 0, clockError = 0 } = {}) {
  const messages = [];
  let at = 0;
  const { meter, end } = sensorOf(name, channel, partitions, (partition, message) =>
    messages.push({ at, partition, message }),
  );
  const start = START + clockError;
  const reach = (second) => {
    while (at + 0.5 <= second) {
      at += 0.5;
      meter.advanceTo((start + at) * 1e6);
    }
  };
  new CaptureParser((packet) => {
    reach(packet.time / 1e6 - start);
    meter.addPacket(packet);
  }).push(toCapture(packets, { start }));
  reach(seconds);
  end();
  return messages;
}

/** Detectors with no server between them: what one stage gives, the next takes at once. */
export class MemoryFleet {
  readonly reports = [];
  readonly refusals = new Refusals(undefined);
  private sequence = 0;
  private stages: Stage[];

  constructor(
    private readonly partitions = 2,
    private readonly mostHeldBytes = undefined,
  ) {
    this.stages = this.newStages();
  }

  get closed() {
    return this.reports.filter(({ state }) => state === "closed");
  }

  get lateBatches() {
    return this.stages.slice(0, -1).reduce((sum, stage) => sum + stage.lateBatches, 0);
  }

  take({ at, partition, message }) {
    const time = (START + at) * 1000;
    for (const findings of this.stages[partition].take(++this.sequence, time, message)) this.track(at, findings);
  }

  /** Takes messages in the order of their times. */
  play(...sensors) {
    for (const message of sensors.flat().sort((a, b) => a.at - b.at)) this.take(message);
    return this;
  }

  track(at, findings) {
    for (const bytes of this.stages.at(-1).take(++this.sequence, (START + at) * 1000, findings)) {
      const { incident, seenBy } = unpack(IncidentMessage, bytes).header;
      this.reports.push({ ...incident, seenBy, at });
    }
  }

  checkpoints() {
    return this.stages.map((stage) => stage.store());
  }

  restart(checkpoints = this.checkpoints()) {
    this.stages = this.newStages();
    for (const [at, checkpoint] of checkpoints.entries()) this.stages[at].restore(checkpoint);
  }

  private newStages() {
    const layout = { version: 1, partitions: this.partitions, patienceSeconds: 5 } as const;
    const judging = Array.from(
      { length: this.partitions },
      (_, at) => new Judging(at, layout, detectorsFor, this.refusals),
    );
    return [...judging, new Tracking(layout, this.refusals)].map(
      (work) => new Stage(work, this.refusals, this.mostHeldBytes),
    );
  }
}

/** What a fleet with one sensor finds in a capture. */
export function incidentsInFleet(capture) {
  const fleet = new MemoryFleet();
  const { meter, end } = sensorOf("a", replayOf(1), 2, (partition, message) =>
    fleet.take({ at: 0, partition, message }),
  );
  new CaptureParser((packet) => meter.addPacket(packet)).push(capture);
  end();
  return fleet.closed;
}
