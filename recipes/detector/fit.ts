import { deepStrictEqual } from "node:assert";
import {
  ATTACK_KINDS,
  detectorSettings,
  HOST_WINDOWS_PROFILE,
  type Model,
  RoutedPredictor,
  type Table,
  trainModel,
  type Verdict,
  WINDOW_FEATURES,
  WindowScorer,
  withDetectorSettings,
} from "weir-ids";
import { type Example, NORMAL, type Recording } from "./examples.ts";

const NAME = "weir-hosts-1";
const SEED = 1;
const FOREST = { trees: 54, keep: 0.85, "min-leaf": 2 };
const CLASSES = [NORMAL, ...ATTACK_KINDS];
/** The share of unseen ordinary recordings, public and generated alike, that may reach the threshold. */
const FALSE_ALARM_SHARE = 0.005;
const THRESHOLD_RANGE = [0.5, 0.95];

function tableOf(examples: readonly Example[]): Table {
  const features = WINDOW_FEATURES.map((name) => ({
    type: "number" as const,
    name,
    values: Float32Array.from(examples.map(({ features }) => features[name])),
  }));
  const codes = Int32Array.from(examples, ({ label }) => CLASSES.indexOf(label));
  const source = "public captures and generated traffic";
  return {
    source,
    rows: examples.length,
    columns: [...features, { type: "text", name: "label", codes, levels: CLASSES }],
  };
}

/** One of the model's two forests. `versionsOf` gives a recording's windows as each source of that sort saw them. */
interface Forest {
  readonly settings: Record<string, number>;
  readonly versionsOf: (recording: Recording) => readonly (readonly Example[])[];
}

const PACKET_FOREST: Forest = { settings: FOREST, versionsOf: ({ examples }) => [examples] };
const RECORD_FOREST: Forest = {
  settings: { ...FOREST, trees: 19, "min-leaf": 6 },
  versionsOf: ({ exported }) => exported,
};

function fitForest(recordings: readonly Recording[], { settings, versionsOf }: Forest): Promise<Model> {
  return trainModel(tableOf(recordings.flatMap(versionsOf).flat()), {
    learner: "fused-forest",
    settings,
    seed: SEED,
    profile: HOST_WINDOWS_PROFILE,
    keep: WINDOW_FEATURES,
    rememberRows: false,
  });
}

interface HeldOutScore {
  readonly recording: Recording;
  /** The highest score among its attack windows, or among all if it has no attack. */
  readonly score: number;
  readonly verdicts: readonly Verdict[];
}

const highest = (verdicts: readonly Verdict[]): number => Math.max(0, ...verdicts.map(({ score }) => score));

/** Scores each half of the recordings by a forest trained on the other, with no publisher in both. */
async function heldOutScores(recordings: readonly Recording[], forest: Forest): Promise<HeldOutScore[]> {
  const publishers = [...new Set(recordings.map(({ publisher }) => publisher))].sort();
  // Scenarios take their behaviours in turn, so halves go by blocks that hold every behaviour.
  const halfOf = ({ publisher }: Recording, at: number): number =>
    (publisher ? publishers.indexOf(publisher) : at >> 5) % 2;
  const scores: HeldOutScore[] = [];
  for (const half of [0, 1]) {
    const others = recordings.filter((recording, at) => halfOf(recording, at) !== half);
    const scorer = new WindowScorer(await fitForest(others, forest));
    for (const recording of recordings.filter((recording, at) => halfOf(recording, at) === half)) {
      for (const examples of forest.versionsOf(recording)) {
        const windows = examples.filter(({ label }) => label === (recording.kind ?? NORMAL));
        if (recording.kind && windows.length === 0) continue;
        const verdicts = scorer.score(windows);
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

function chooseThreshold(scores: readonly HeldOutScore[], share = FALSE_ALARM_SHARE): number {
  // One-way traffic can be an attack's twin: a resolver whose questions are out of sight is a reflection's victim.
  const ordinary = scores.filter(({ recording }) => !recording.kind && !recording.oneWay);
  const thresholds = [true, false].map((isPublic) =>
    quietThreshold(
      ordinary.filter(({ recording }) => Boolean(recording.publisher) === isPublic),
      share,
    ),
  );
  return Math.min(THRESHOLD_RANGE[1], Math.max(THRESHOLD_RANGE[0], ...thresholds));
}

/**
 * Records show no requests, so busy clients come close to web attacks. Those kinds get half of the false alarms and a
 * threshold of their own, which would be needlessly high for the rest.
 */
function chooseRecordThresholds(scores: readonly HeldOutScore[]): Record<string, number> {
  const isWeb = (kind: string): boolean => kind === "http-flood" || kind === "slow-http";
  const [web, rest] = [true, false].map((wanted) => {
    const ofGroup = scores.map((held) => ({
      ...held,
      score: highest(held.verdicts.filter(({ kind }) => isWeb(kind) === wanted)),
    }));
    return chooseThreshold(ofGroup, FALSE_ALARM_SHARE / 2);
  });
  return Object.fromEntries(ATTACK_KINDS.map((kind) => [kind, isWeb(kind) ? web : rest]));
}

/** The forest for packets on all of `recordings`, with a threshold chosen from them alone. */
export async function fitPacketDetector(recordings: readonly Recording[]): Promise<Model> {
  const scores = await heldOutScores(recordings, PACKET_FOREST);
  const attackScores = Object.fromEntries(
    ATTACK_KINDS.map((kind) => [
      kind,
      scores.filter(({ recording }) => recording.kind === kind).map(({ score }) => Number(score.toFixed(2))),
    ]),
  );
  const settings = { name: NAME, threshold: chooseThreshold(scores), attackScores };
  return withDetectorSettings(await fitForest(recordings, PACKET_FOREST), settings);
}

/** Adds a forest and thresholds for flow records. They are apart, so that neither source costs the other accuracy. */
export async function fitDetector(recordings: readonly Recording[]): Promise<Model> {
  const packets = await fitPacketDetector(recordings);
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
