import { deepStrictEqual } from "node:assert";
import {
  detectorSettings,
  HOST_WINDOWS_PROFILE,
  type Model,
  RoutedPredictor,
  trainModel,
  type Verdict,
  WINDOW_FEATURES,
  type WindowFeatures,
  WindowScorer,
  withDetectorSettings,
} from "weir-ids";
import { WINDOW_KINDS } from "./evidence.ts";
import type { Example, Recording } from "./examples.ts";
import { fitRowModel } from "./fit-rows.ts";
import { RULES } from "./rules.ts";
import { tableOf } from "./table.ts";

const NAME = "weir-hosts-2";
const SEED = 1;
const FOREST = { trees: 54, keep: 0.85, "min-leaf": 2 };
/** The shares of unseen ordinary recordings that may reach the threshold. A few real programs are an attack's twins. */
const FALSE_ALARMS = { real: 0.01, generated: 0.005 };
const THRESHOLD_RANGE = [0.5, 0.95];
const WEB_KINDS = ["http-flood", "slow-http", "connection-flood"];

/** One of the model's two forests. `versionsOf` gives a recording's windows as each source of that sort saw them. */
interface Forest {
  readonly settings: Record<string, number>;
  readonly versionsOf: (recording: Recording) => readonly (readonly Example[])[];
}

const PACKET_FOREST: Forest = { settings: FOREST, versionsOf: ({ windows }) => [windows] };
const RECORD_FOREST: Forest = {
  settings: { ...FOREST, trees: 19, "min-leaf": 6 },
  versionsOf: ({ exported }) => exported,
};

async function fitForest(recordings: readonly Recording[], { settings, versionsOf }: Forest): Promise<Model> {
  const table = tableOf(recordings.flatMap(versionsOf).flat(), WINDOW_FEATURES, ({ label }) => label);
  const options = { settings, seed: SEED, profile: HOST_WINDOWS_PROFILE, keep: WINDOW_FEATURES, rememberRows: false };
  const model = await trainModel(table, { learner: "fused-forest", ...options });
  return withDetectorSettings(model, { name: NAME, threshold: THRESHOLD_RANGE[0], rules: RULES });
}

interface HeldOutScore {
  readonly recording: Recording;
  /** The highest among its windows. */
  readonly score: number;
  readonly verdicts: readonly Verdict[];
}

const highest = (verdicts: readonly Verdict[]): number => Math.max(0, ...verdicts.map(({ score }) => score));

/** Scores each half of the ordinary recordings by a forest trained on the other, with no publisher or program in both. */
async function heldOutScores(recordings: readonly Recording[], forest: Forest): Promise<HeldOutScore[]> {
  const origins = [...new Set(recordings.map(({ origin }) => origin))].sort();
  // Scenarios take their behaviours in turn, so halves go by blocks that hold every behaviour.
  const halfOf = ({ origin }: Recording, at: number): number => (origin ? origins.indexOf(origin) : at >> 5) % 2;
  const scores: HeldOutScore[] = [];
  for (const half of [0, 1]) {
    const others = recordings.filter((recording, at) => halfOf(recording, at) !== half);
    const scorer = new WindowScorer(await fitForest(others, forest));
    for (const recording of recordings.filter((recording, at) => halfOf(recording, at) === half && !recording.kind)) {
      for (const examples of forest.versionsOf(recording)) {
        const verdicts = scorer.score(
          examples.map(({ protocol, features }) => ({ protocol, features: features as WindowFeatures })),
        );
        scores.push({ recording, verdicts, score: highest(verdicts) });
      }
    }
  }
  return scores;
}

function quietThreshold(ordinary: readonly HeldOutScore[], share: number): number {
  const scores = ordinary.map(({ score }) => score).sort((a, b) => b - a);
  return Math.floor(100 * (scores[Math.floor(share * scores.length)] ?? 0) + 1) / 100;
}

function chooseThreshold(scores: readonly HeldOutScore[], part = 1): number {
  // One-way traffic can be an attack's twin: a resolver whose questions are out of sight is a reflection's victim.
  const ordinary = scores.filter(({ recording }) => !recording.oneWay);
  const thresholds = [true, false].map((isReal) =>
    quietThreshold(
      ordinary.filter(({ recording }) => Boolean(recording.origin) === isReal),
      part * FALSE_ALARMS[isReal ? "real" : "generated"],
    ),
  );
  return Math.min(THRESHOLD_RANGE[1], Math.max(THRESHOLD_RANGE[0], ...thresholds));
}

function ofKinds(scores: readonly HeldOutScore[], isWanted: (kind: string) => boolean): HeldOutScore[] {
  return scores.map((held) => ({ ...held, score: highest(held.verdicts.filter(({ kind }) => isWanted(kind))) }));
}

/** Busy clients and monitors set the threshold. The kinds that they do not resemble get a lower one, at a quarter of the false alarms. */
function choosePacketThresholds(scores: readonly HeldOutScore[]) {
  const resembled = [...WEB_KINDS, "host-sweep"];
  const [high, rest] = [chooseThreshold(scores), ofKinds(scores, (kind) => !resembled.includes(kind))];
  return {
    threshold: Math.min(high, chooseThreshold(rest, 0.25)),
    thresholds: Object.fromEntries(resembled.map((kind) => [kind, high])),
  };
}

/**
 * Records show no requests, so busy clients come close to web attacks. Those kinds get half of the false alarms and a
 * threshold of their own, which would be needlessly high for the rest.
 */
function chooseRecordThresholds(scores: readonly HeldOutScore[]): Record<string, number> {
  const isWeb = (kind: string): boolean => WEB_KINDS.includes(kind);
  const [web, rest] = [true, false].map((wanted) => {
    const ofGroup = ofKinds(scores, (kind) => isWeb(kind) === wanted);
    return chooseThreshold(ofGroup, 0.5);
  });
  return Object.fromEntries(WINDOW_KINDS.map((kind) => [kind, isWeb(kind) ? web : rest]));
}

/** The forest for packets on all of `recordings`, with thresholds chosen from them alone. */
async function fitPacketForest(recordings: readonly Recording[]): Promise<Model> {
  const chosen = choosePacketThresholds(await heldOutScores(recordings, PACKET_FOREST));
  return withDetectorSettings(await fitForest(recordings, PACKET_FOREST), { name: NAME, ...chosen, rules: RULES });
}

/** Adds a forest and thresholds for flow records. They are apart, so that neither source costs the other accuracy. */
async function fitBothForests(recordings: readonly Recording[]): Promise<Model> {
  const packets = await fitPacketForest(recordings);
  const records = await fitForest(recordings, RECORD_FOREST);
  deepStrictEqual([records.columns, records.classes], [packets.columns, packets.classes]);
  const onlyInRecords = packets.columns.findIndex(({ name }) => name === "sampling_rate");
  const predictor = new RoutedPredictor(onlyInRecords, packets.predictor, records.predictor);
  const provenance = { ...packets.provenance, rows: packets.provenance.rows + records.provenance.rows };
  const recordThresholds = chooseRecordThresholds(await heldOutScores(recordings, RECORD_FOREST));
  return withDetectorSettings(
    { ...packets, predictor, provenance },
    { ...detectorSettings(packets), recordThresholds },
  );
}

/** The models of host windows, guessing and scans. Leaving out the forest for flow records saves a check half its time. */
export async function fitModels(recordings: readonly Recording[], { records = true } = {}): Promise<Model[]> {
  const windows = await (records ? fitBothForests : fitPacketForest)(recordings);
  return [windows, await fitRowModel("guessing", recordings), await fitRowModel("scans", recordings)];
}
