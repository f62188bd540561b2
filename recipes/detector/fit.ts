import { deepStrictEqual } from "node:assert";
import {
  HOST_WINDOWS_PROFILE,
  type Model,
  RoutedPredictor,
  trainModel,
  WINDOW_FEATURES,
  withDetectorSettings,
} from "weir-ids";
import { WINDOW_KINDS } from "./evidence.ts";
import type { Example, Recording } from "./examples.ts";
import { fitRowModel } from "./fit-rows.ts";
import { RULES } from "./rules.ts";
import { tableOf } from "./table.ts";

const NAME = "weir-hosts-3";
/** On programs left out of training, boosting misses under half as many attacks as a forest with as many false alarms. */
const BOOSTING = { rounds: 30, rate: 0.25, leaves: 20, "min-leaf": 20 };
/** Busy clients and monitors resemble these, the more so in records, which show no requests. */
const RESEMBLED = ["http-flood", "slow-http", "connection-flood", "host-sweep"];
const THRESHOLDS = { packets: { resembled: 0.9, rest: 0.8 }, records: { resembled: 0.95, rest: 0.9 } };

const byKind = ({ resembled, rest }: typeof THRESHOLDS.packets): Record<string, number> =>
  Object.fromEntries(WINDOW_KINDS.map((kind) => [kind, RESEMBLED.includes(kind) ? resembled : rest]));

function fitTrees(examples: readonly Example[]): Promise<Model> {
  return trainModel(
    tableOf(examples, WINDOW_FEATURES, ({ label }) => label),
    {
      learner: "boosting",
      settings: BOOSTING,
      seed: 1,
      profile: HOST_WINDOWS_PROFILE,
      keep: WINDOW_FEATURES,
      rememberRows: false,
    },
  );
}

/** Packets and flow records have trees of their own, so that neither source costs the other accuracy. */
async function fitWindowModel(recordings: readonly Recording[]): Promise<Model> {
  const packets = await fitTrees(recordings.flatMap(({ windows }) => windows));
  const records = await fitTrees(recordings.flatMap(({ exported }) => exported.flat()));
  deepStrictEqual([records.columns, records.classes], [packets.columns, packets.classes]);
  const onlyInRecords = packets.columns.findIndex(({ name }) => name === "sampling_rate");
  const predictor = new RoutedPredictor(onlyInRecords, packets.predictor, records.predictor);
  const provenance = { ...packets.provenance, rows: packets.provenance.rows + records.provenance.rows };
  return withDetectorSettings(
    { ...packets, predictor, provenance },
    {
      name: NAME,
      threshold: THRESHOLDS.packets.rest,
      thresholds: Object.fromEntries(RESEMBLED.map((kind) => [kind, THRESHOLDS.packets.resembled])),
      recordThresholds: byKind(THRESHOLDS.records),
      rules: RULES,
    },
  );
}

/** The models of host windows, guessing and scans. */
export async function fitModels(recordings: readonly Recording[]): Promise<Model[]> {
  return [
    await fitWindowModel(recordings),
    await fitRowModel("guessing", recordings),
    await fitRowModel("scans", recordings),
  ];
}
