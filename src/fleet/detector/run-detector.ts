import type { Counters } from "../../core/counters.ts";
import { parseDuration } from "../../core/duration.ts";
import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { DetectorSetOptions } from "../../detectors/detector-set.ts";
import { DetectorSet, loadDetectors } from "../../detectors/detector-set.ts";
import { loadBundledDetector } from "../../detectors/windows/bundled-model.ts";
import type { Model } from "../../model/model.ts";
import { loadModel } from "../../model/model-file.ts";
import { DEFAULT_MEMORY_MB, LEAST_MEMORY_MB, tableSizes } from "../../traffic/table-sizes.ts";
import { HOST_WINDOWS_PROFILE } from "../../traffic/windows/window-features.ts";
import { type FleetLayout, findingsLog, INCIDENTS, readLayout, watchLayout, windowsLog } from "../nats/layout.ts";
import { untilStopped, withLink } from "../nats/link.ts";
import { withStatusReports } from "../nats/status.ts";
import { checkName, checkNumber, DEFAULT_CHECKPOINT, type FleetDetectorSettings } from "../settings.ts";
import { Refusals } from "../wire/refusals.ts";
import { Judging } from "./judging.ts";
import { StageRunner } from "./run-stage.ts";
import { Stage } from "./stage.ts";
import { Tracking } from "./tracking.ts";

async function windowModel(path?: string): Promise<Model> {
  const model = await (path === undefined ? loadBundledDetector() : loadModel(path));
  if (model.profile === HOST_WINDOWS_PROFILE) return model;
  throw new InputError(
    `${path} judges single flows, which sensors do not send; use a model of ${HOST_WINDOWS_PROFILE}`,
  );
}

function choosePartitions({ partitions: count }: FleetLayout, chosen?: readonly number[]): number[] {
  if (!chosen?.length) return Array.from({ length: count }, (_, partition) => partition);
  return [...new Set(chosen)].map((partition) => checkNumber("each of --partitions", partition, 0, count - 1));
}

function total<Item>(items: readonly Item[], amount: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amount(item), 0);
}

export async function runDetector(settings: FleetDetectorSettings, options: RunOptions): Promise<Counters> {
  const machine = checkName("--name", settings.name);
  const common = { ...options, checkpointMs: 1000 * parseDuration(settings.checkpoint ?? DEFAULT_CHECKPOINT) };
  const model = await windowModel(settings.model);
  if (settings.intel?.length) options.onNotice?.("A fleet does not match the intel lists; weir detect does.");
  const classes = await loadDetectors(model);
  return withLink(settings, options, async (link) => {
    const layout = await readLayout(link);
    const partitions = choosePartitions(layout, settings.partitions);
    const refusals = new Refusals(options.onNotice);
    // Each partition has a share of the clients, and so of the room for their history.
    const sizes = tableSizes(Math.max(LEAST_MEMORY_MB, (settings.memory ?? DEFAULT_MEMORY_MB) / partitions.length));
    const detectorsFor = (onFinding: DetectorSetOptions["onFinding"]) =>
      new DetectorSet(classes, model, { sizes, onFinding });
    const judging = partitions.map((partition) => new Judging(partition, layout, detectorsFor, refusals));
    const stages = judging.map((work) => new Stage(work, refusals));
    const runners = partitions.map((partition, at) => {
      const [input, output] = [windowsLog(partition), findingsLog(partition)];
      return new StageRunner(link, stages[at], {
        ...common,
        name: `partition ${partition}`,
        input,
        output,
        clockSubject: input.subject,
      });
    });
    const tracking = new Tracking(layout, refusals);
    if (partitions.includes(0)) {
      const logs = { input: findingsLog("*"), clockSubject: findingsLog("clock").subject, output: INCIDENTS };
      runners.push(new StageRunner(link, new Stage(tracking, refusals), { ...common, name: "tracker", ...logs }));
    }
    const counters = (): Counters => ({
      receivedWindows: total(judging, ({ merger }) => merger.received),
      judged: total(judging, ({ judged }) => judged),
      lateBatches: total(stages, ({ lateBatches }) => lateBatches),
      droppedActivities: total(judging, ({ merger }) => merger.dropped),
      displacedIncidents: tracking.displaced,
      refusedMessages: refusals.count,
      backlogSeconds: Math.max(...runners.map(({ backlogSeconds }) => backlogSeconds)),
    });
    const input = `partitions ${partitions.join(", ")}`;
    await withStatusReports(
      link,
      { role: "detector", machine, input, live: true },
      counters,
      { ...options, metrics: settings.metrics },
      () => {
        options.onNotice?.(`Judging ${input} of ${layout.partitions} at ${link.label}.`);
        return untilStopped(link, [...runners.map((runner) => runner.run()), watchLayout(link, layout)], options);
      },
    );
    return counters();
  });
}
